"""Traces at any step of time, and how their symbols score against each other."""

from functools import cache

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.traces import SHAPES, SILENCE, symbol_profiles
from chordtool.jit import kernel
from chordtool.ragged import Ragged, offsets_of
from chordtool.song import TRACE_STEP_MS
from chordtool.threads import map_ranges

_SONGS_A_PIECE = 4096


def trace_steps(songs: Collection, step_ms: int | np.ndarray, rows: np.ndarray) -> Ragged:
    """One symbol a step, which each row may have of its own."""
    steps = np.full(len(rows), step_ms, np.int64)
    firsts, stops = _step_range(songs, steps, rows)
    offsets = offsets_of(stops - firsts)
    values, traces, blends = np.empty(offsets[-1], np.uint16), songs.traces, _blends()

    def fill(start: int, stop: int) -> None:
        picked = (column[start:stop] for column in (rows, steps, firsts))
        _resample(traces.offsets, traces.values, blends, *picked, offsets[start : stop + 1], values)

    map_ranges(fill, len(rows), _SONGS_A_PIECE)
    return Ragged(values, offsets)


def trace_step_numbers(songs: Collection, row: int, step_ms: int) -> np.ndarray:
    firsts, stops = _step_range(songs, step_ms, np.array([row]))
    return np.arange(firsts[0], stops[0])


def _step_range(songs: Collection, step_ms: int | np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """The numbers of each song's first step, and of the one after its last.

    A trace starts at 0 s, but counts only from the song's first chord to its last, `N` included.
    """
    starts, ends = songs.bounds_ms(rows)
    ends = np.minimum(ends, TRACE_STEP_MS * (songs.traces.offsets[rows + 1] - songs.traces.offsets[rows]))
    return tuple((time + step_ms // 2) // step_ms for time in (starts, np.maximum(starts, ends)))


def shape_cosines() -> np.ndarray:
    """[shape, shape, semitones up to the second]. The last shape is silence, which resembles nothing."""
    profiles, cosines = symbol_profiles(), np.zeros((SHAPES + 1, SHAPES + 1, 12))
    cosines[:SHAPES, :SHAPES] = (profiles[::12] @ profiles.T).reshape(SHAPES, SHAPES, 12)
    return cosines.round(4)


@cache
def _blends() -> np.ndarray:
    """[a, b]: the symbol nearest to the sum of two. A sound outweighs silence."""
    profiles = symbol_profiles()
    cosines = np.round(profiles @ profiles.T, 4)
    on_c = (cosines[::12, None] + cosines[None]).argmax(axis=2)  # So that ties fall alike in every key.
    a, b = np.ogrid[:SILENCE, :SILENCE]
    found = on_c[a // 12, b // 12 * 12 + (b - a) % 12]
    table = np.empty((SILENCE + 1, SILENCE + 1), np.uint8)
    table[:SILENCE, :SILENCE] = found // 12 * 12 + (found + a) % 12
    table[SILENCE] = table[:, SILENCE] = np.arange(SILENCE + 1)
    return table


@kernel
def _resample(
    trace_offsets: np.ndarray,
    traces: np.ndarray,
    blends: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    firsts: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
) -> None:
    """Each step blends the symbols at a quarter and at three quarters of it."""
    for index, row in enumerate(rows):
        trace = traces[trace_offsets[row] : trace_offsets[row + 1]]
        song, stride = values[offsets[index] : offsets[index + 1]], steps[index] / TRACE_STEP_MS
        for at in range(len(song)):
            time = (firsts[index] + at) * stride
            early, late = int(time + stride / 4), min(int(time + 3 * stride / 4), len(trace) - 1)
            song[at] = blends[trace[early], trace[late]]
