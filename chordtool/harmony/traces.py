"""A song's trace: its harmony as one symbol every half second. docs/ranking.md describes the alphabet.

A symbol is 12 times the number of a learned shape, plus the semitones by which the shape is moved up.
A profile is float32[24]: 12 bass and then 12 treble pitch classes, each from C.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chordtool.song import TRACE_STEP_MS, TRACE_SYMBOLS

SHAPES_FILE = Path(__file__).with_name("trace_shapes.txt")
SILENCE = TRACE_SYMBOLS - 1
SHAPES = SILENCE // 12
STEP_SECONDS = TRACE_STEP_MS / 1000
_HALF_WEIGHTS = np.array([[0.5], [1]], np.float32)  # bass and treble
# A key, a drone or a room's hum colours every step alike, so most of the mean around a step is taken off.
_CONTEXT_STEPS, _CONTEXT_SHARE = 15, 0.75


def trace_of(profiles: np.ndarray) -> bytes:
    """The nearest symbol to each of a song's [steps, 24] profiles, on any scale."""
    if not len(profiles):
        return b""
    symbols = np.argmax(normalized(profiles) @ symbol_profiles().T, axis=1)
    return np.where(profiles.any(axis=1), symbols, SILENCE).astype(np.uint8).tobytes()


def normalized(profiles: np.ndarray) -> np.ndarray:
    """A song's profiles at unit length, without their loudness and what they share with their context."""
    halves = profiles.reshape(-1, 2, 12).astype(np.float32)
    halves = unit_length(halves - halves.mean(axis=2, keepdims=True)) * _HALF_WEIGHTS
    steps = unit_length(halves.reshape(-1, 24))
    padded = np.pad(steps, ((_CONTEXT_STEPS // 2,) * 2, (0, 0)), "symmetric")
    context = sliding_window_view(padded, _CONTEXT_STEPS, axis=0).mean(axis=2)
    return unit_length(steps - _CONTEXT_SHARE * context)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + np.float32(1e-20))[..., None]


def in_every_rotation(shapes: np.ndarray) -> np.ndarray:
    """[12 * shapes, 24]: each shape moved up by 0 to 11 semitones."""
    halves = shapes.reshape(-1, 2, 12)
    return np.stack([np.roll(halves, semitones, axis=2) for semitones in range(12)], axis=1).reshape(-1, 24)


@cache
def symbol_profiles() -> np.ndarray:
    """[252, 24], of unit length: every symbol but silence."""
    return in_every_rotation(unit_length(np.loadtxt(SHAPES_FILE, np.float32)))
