"""Groups frames into spans and gives each a chord, so that fit less the cost of the cuts is greatest."""

import numpy as np

from chordtool.extract.midi.fits import fit_spans
from chordtool.extract.midi.templates import FAMILIES
from chordtool.jit import kernel

# A longer chord is several spans.
_MOST_FRAMES = 12
_MOST_SECONDS = 3
_BLOCK = 256  # first frames whose fits are held at once, in the processor's cache


@kernel(fastmath=True)
def best_spans(
    times: np.ndarray,
    chroma: np.ndarray,
    bass: np.ndarray,
    keys: np.ndarray,
    cut_costs: np.ndarray,
    move_gains: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The frames that open spans, and the spans' chord numbers, -1 for silence.

    `move_gains[a, b]` is gained by going from family a to family b.
    """
    count, families = len(chroma), len(move_gains)
    # For each cut and family: the best score of a path that ends there, and its last span's first frame.
    best = np.full((count + 1, families), -1e30, np.float32)
    opened = np.zeros((count + 1, families), np.int32)
    best[0] = 0
    fits = np.empty((_MOST_FRAMES, _BLOCK, families), np.float32)
    variants = np.zeros((count // _BLOCK + 1, _MOST_FRAMES, families, _BLOCK), np.uint8)
    entry = np.empty(families, np.float32)
    silent = chroma.sum(axis=1) == 0
    for first in range(count):
        block, span = divmod(first, _BLOCK)
        if span == 0:
            fit_spans(chroma[first:], bass[first:], keys[first : first + _BLOCK], fits, variants[block])
            best[first : first + _MOST_FRAMES] -= best[first].max()  # Near zero, 32 bits are exact enough.
        if silent[first]:
            best[first + 1], opened[first + 1] = best[first].max(), first
            continue
        _enter(best[first], move_gains, np.float32(cut_costs[first]), entry)
        for last in range(first, min(first + _MOST_FRAMES, count)):
            if silent[last] or times[last] - times[first] > _MOST_SECONDS:
                break
            seconds = np.float32(times[last + 1] - times[first])
            for family in range(families):
                score, so_far = (
                    entry[family] + seconds * fits[last - first, span, family],
                    best[last + 1, family],
                )
                opened[last + 1, family] = np.int32(first) if score > so_far else opened[last + 1, family]
                best[last + 1, family] = max(score, so_far)

    firsts, chords = np.empty(count, np.int64), np.empty(count, np.int64)
    place, stop, family = count, count, int(best[count].argmax())
    while stop > 0:
        first, place = opened[stop, family], place - 1
        variant = variants[first // _BLOCK, stop - first - 1, family, first % _BLOCK]
        firsts[place], chords[place] = first, -1 if silent[first] else family + FAMILIES * variant
        stop, family = first, int((best[first] + move_gains[:, family] * (not silent[first])).argmax())
    return firsts[place:], chords[place:]


@kernel(inline="always")
def _enter(scores: np.ndarray, move_gains: np.ndarray, cost: float, entry: np.ndarray) -> None:
    """The best score with which each family can open a span."""
    entry[:] = -1e30
    for before in range(len(scores)):
        score = scores[before] - cost
        for family in range(len(entry)):
            entry[family] = max(entry[family], score + move_gains[before, family])
