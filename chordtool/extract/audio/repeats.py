"""Finds where a song plays the same passage again. Its repeats share a chord but not their noise."""

import numpy as np

from chordtool.jit import kernel

_REPEATS = 6
_REACH = 24  # frames compared on each side, about 2 s
_SHARPNESS = 6.0  # A repeat weighs the correlation of the two passages, to about this power.


def find_repeats(chroma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the frames most like it in their surroundings, and their weights: [frames, repeats]."""
    shapes = chroma - chroma.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-3
    shapes = np.pad(shapes, ((_REACH + 1, _REACH), (0, 0)))
    places, likeness = _best_diagonals(shapes @ np.ascontiguousarray(shapes.T))
    return places, likeness ** np.float32(_SHARPNESS / 2)


def pooled(values: np.ndarray, repeats: tuple[np.ndarray, np.ndarray], own: float) -> np.ndarray:
    """The weighted mean of [frames, columns] over each frame's repeats, the frame itself weighing `own`."""
    places, weights = repeats
    total = own * values + (weights[:, None] @ values[places])[:, 0]
    return total / (own + weights.sum(axis=1, keepdims=True))


@kernel(fastmath=True)
def _best_diagonals(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = 2 * _REACH + 1
    frames = len(products) - width
    for row in range(1, len(products)):
        current, before = products[row, 1:], products[row - 1]
        for column in range(len(current)):
            current[column] += before[column]
    places = np.zeros((frames, _REPEATS), np.int64)
    likeness = np.zeros((frames, _REPEATS), np.float32)
    sums = np.empty(frames, np.float32)
    for frame in range(frames):
        after, before, best = products[frame + width, width:], products[frame], likeness[frame]
        for other in range(frames):
            sums[other] = after[other] - before[other]
        weakest = 0
        for other in range(1, frames - 1):
            value = sums[other]
            if (
                value > best[weakest]
                and sums[other - 1] <= value > sums[other + 1]
                and abs(other - frame) > _REACH
            ):
                best[weakest], places[frame, weakest] = value, other
                weakest = int(np.argmin(best))
    return places, likeness / np.float32(width)
