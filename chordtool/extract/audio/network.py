"""A small convolutional network from chroma to each state's score.

Every root sees the chroma from its own position through the same weights, so a transposed song gives
exactly the transposed answer. A trunk at a quarter of the frame rate brings in about 12 s on each side.
`forward` runs on numpy arrays and, for training, on PyTorch tensors.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from chordtool.extract.audio.repeats import pooled

STRIDE = 4
DILATIONS = (1, 2, 4, 8, 16, 1)
FEATURES = 6  # for each pitch class: bass and treble of the frame, of its repeats and of the whole song

_INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12


def features_of(chroma: np.ndarray, repeats: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """float32[frames, 12, FEATURES]"""
    sounding = max(np.count_nonzero(chroma.any(axis=1)), 1)
    overall = np.broadcast_to(2 * chroma.sum(axis=0) / sounding, chroma.shape)
    columns = np.concatenate([chroma, pooled(chroma, repeats, own=0.02), overall], axis=1, dtype=np.float32)
    return columns.reshape(-1, FEATURES, 12).transpose(0, 2, 1)


def _convolve(values: np.ndarray, weights: np.ndarray, bias: np.ndarray, dilation: int) -> np.ndarray:
    """Three taps along time, then a rectifier. The weights are [3 * inputs, outputs]."""
    earlier, present, later = (_dense(values, tap) for tap in np.split(weights, 3))
    present[:, dilation:] += earlier[:, :-dilation]
    present[:, :-dilation] += later[:, dilation:]
    present += bias
    return np.maximum(present, 0, out=present)


def _dense(values: Any, weights: Any) -> Any:
    return (values.reshape(-1, len(weights)) @ weights).reshape(*values.shape[:-1], -1)


def _from_each_root(values: Any, weights: Any) -> Any:
    """Mixes all pitch classes, by their interval above each root. The weights are [12 * inputs, outputs]."""
    batch, frames, _, inputs = values.shape
    circulant = weights.reshape(12, inputs, -1)[_INTERVALS].swapaxes(1, 2).reshape(12 * inputs, -1)
    return (values.reshape(batch * frames, -1) @ circulant).reshape(batch, frames, 12, -1)


def forward(
    weights: Mapping[str, Any], features: Any, convolve: Callable[..., Any] = _convolve
) -> tuple[Any, Any, Any]:
    """From [batch, frames, 12, FEATURES], frames being a multiple of STRIDE, to logits for each frame:
    of the chords [batch, frames, chords], of no chord [batch, frames], and of a change [batch, frames].
    """

    def layer(name: str, values: Any, dilation: int = 1) -> Any:
        return convolve(values, weights[name], weights[f"{name}_bias"], dilation)

    batch, frames = features.shape[:2]
    fine = layer("fine", _from_each_root(features, weights["input"]))
    grouped = fine.reshape(batch, frames // STRIDE, STRIDE, 12, -1)
    trunk = _dense(grouped.mean(2), weights["down"])
    for index, dilation in enumerate(DILATIONS):
        if index % 2 == 0:
            trunk = trunk + _from_each_root(
                _dense(trunk, weights[f"narrow{index}"]), weights[f"across{index}"]
            )
        trunk = trunk + _dense(layer(f"time{index}", trunk, dilation), weights[f"mix{index}"])
    head = layer("head", (grouped + _dense(trunk, weights["up"])[:, :, None]).reshape(fine.shape))
    chords = _dense(head, weights["chords"]) + weights["chords_bias"]
    others = _dense(head.mean(2), weights["others"]) + weights["others_bias"]
    return chords.reshape(batch, frames, -1), others[..., 0], others[..., 1]
