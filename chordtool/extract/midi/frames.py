"""Cuts a piece at every moment where a chord might begin."""

from typing import NamedTuple

import numpy as np

from chordtool.extract.midi.clock import Clock
from chordtool.extract.midi.notes import Notes
from chordtool.jit import kernel

TOGETHER = 0.06  # seconds within which notes count as one attack
CLOSEST = 0.16  # seconds; of two attacks closer than this, only the stronger can begin a chord
LONGEST_REST = 1.5  # seconds that a chord outlasts its notes
_SUBDIVISIONS = (1, 2, 3, 4)  # of a quarter note
OFF_GRID = 63  # the place of a cut that is on no eighth note


class Frames(NamedTuple):
    times: np.ndarray  # one more than there are frames
    places: np.ndarray  # eighth notes from the bar line to the frame's start, or OFF_GRID
    attacks: np.ndarray  # the strength of the notes struck at the frame's start
    of_notes: np.ndarray  # the frame in which each note starts


def cut_frames(notes: Notes, weights: np.ndarray, clock: Clock) -> Frames:
    """Cuts follow the notes, so their number does not depend on the file's resolution or its silences."""
    openers = _attack_openers(notes.starts)
    onsets = notes.starts[openers]
    strengths = np.add.reduceat(weights * np.minimum(notes.ends - notes.starts, 1), openers)
    quarters, in_bar, beat = clock.locate(onsets + TOGETHER)
    last_beats = quarters - in_bar % beat
    metrical = _keeps_time(clock.locate(onsets)[1], strengths)
    on_beat = metrical & (onsets - clock.seconds(last_beats) < TOGETHER)
    next_beats = clock.seconds(last_beats + beat) if metrical else np.full(len(onsets), np.inf)
    reach = np.maximum.accumulate(np.maximum.reduceat(notes.ends, openers))
    times, attacks = _cuts(onsets, strengths, on_beat, next_beats, reach)

    quarters, in_bar, _ = clock.locate(times[:-1] + TOGETHER)
    on_grid = times[:-1] - clock.seconds(quarters - in_bar % 0.5) < TOGETHER
    places = np.where(metrical & on_grid, np.minimum(2 * in_bar, OFF_GRID), OFF_GRID).astype(np.int64)
    return Frames(times, places, attacks, np.searchsorted(times, notes.starts, "right") - 1)


def follows_clock(notes: Notes, clock: Clock) -> bool:
    """Whether the file's beats are those of the music."""
    if not len(notes.starts):
        return False
    onsets = notes.starts[_attack_openers(notes.starts)]
    return _keeps_time(clock.locate(onsets)[1], np.ones(len(onsets)))


def _keeps_time(quarters: np.ndarray, strengths: np.ndarray) -> bool:
    """Whether attacks gather on the file's beats or their parts, as they do not in free playing."""
    phases = np.outer(_SUBDIVISIONS, 2 * np.pi * quarters).astype(np.float32)
    by_chance = 2 * np.linalg.norm(strengths)
    return bool((np.cos(phases) @ strengths).max() > by_chance)


@kernel
def _attack_openers(starts: np.ndarray) -> np.ndarray:
    openers = [0]
    for index in range(len(starts)):
        if starts[index] - starts[openers[-1]] > TOGETHER:
            openers.append(index)
    return np.array(openers)


@kernel
def _cuts(
    onsets: np.ndarray, strengths: np.ndarray, on_beat: np.ndarray, next_beats: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    times, attacks = np.empty(3 * len(onsets)), np.zeros(3 * len(onsets))
    count, after_rest = 0, True
    for index, onset in enumerate(onsets):
        following = onsets[index + 1] if index + 1 < len(onsets) else np.inf
        outdone = following - onset < CLOSEST and strengths[index + 1] > strengths[index]
        if index > 0 and onset - onsets[index - 1] < CLOSEST:
            outdone |= strengths[index - 1] >= strengths[index]
        if after_rest or on_beat[index] or not outdone:
            times[count], attacks[count] = onset, strengths[index]
            count += 1
        # A chord played just ahead of a beat can belong to that beat, though nothing is struck on it.
        if next_beats[index] + TOGETHER < min(following, reach[index]):
            times[count] = next_beats[index]
            count += 1
        after_rest = following - reach[index] > LONGEST_REST
        if after_rest:
            times[count] = reach[index]
            count += 1
    return times[:count], attacks[: count - 1]
