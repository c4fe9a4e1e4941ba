"""Cuts a piece at every moment where a chord might begin, and sums what sounds between the cuts."""

from typing import NamedTuple

import numpy as np

from chordtool.extract.midi.clock import Clock
from chordtool.extract.midi.notes import Notes
from chordtool.jit import kernel

TOGETHER = 0.06  # seconds within which notes count as one attack
CLOSEST = 0.16  # seconds; of two attacks closer than this, only the stronger can begin a chord
LONGEST_REST = 1.5  # seconds that a chord outlasts its notes
PEDAL_WEIGHT = 0.5  # of a note held by the pedal alone
BASS_TOP, BASS_FADE = 52.0, 4.0  # the pitch at which a lowest note is half a bass, and the fade's width
OFF_GRID = 64  # the place of a cut that is on no eighth note
_MOST_FRAMES = 256  # that one note counts in: beyond a minute or so it is a drone


class Frames(NamedTuple):
    times: np.ndarray  # one more than there are frames
    places: np.ndarray  # eighth notes from the bar line to the frame's start, or OFF_GRID
    attacks: np.ndarray  # the weight of the notes struck at the frame's start
    chroma: np.ndarray  # [frames, 12] weighted seconds
    bass: np.ndarray  # [frames, 12] the same for the lowest voice


def cut_frames(notes: Notes, weights: np.ndarray, clock: Clock) -> Frames:
    first = _attack_openers(notes.starts, TOGETHER)
    onsets = notes.starts[first]
    strengths = np.add.reduceat(weights * np.minimum(notes.ends - notes.starts, 1), first)
    # A chord played just ahead of a beat belongs to that beat, though nothing may be struck on it.
    quarters, in_bar, beat = clock.locate(onsets + TOGETHER)
    on_beat = onsets - clock.seconds(quarters - in_bar % beat) < TOGETHER
    next_beats = clock.seconds(quarters - in_bar % beat + beat)
    reach = np.maximum.reduceat(notes.ends, first)
    times, attacks = _cuts(onsets, strengths, on_beat, next_beats, reach, CLOSEST, LONGEST_REST, TOGETHER)

    quarters, in_bar, _ = clock.locate(times[:-1] + TOGETHER)
    on_grid = times[:-1] - clock.seconds(quarters - in_bar % 0.5) < TOGETHER
    places = np.where(on_grid, np.minimum(2 * in_bar, OFF_GRID), OFF_GRID).astype(np.int64)
    depths = 1 / (1 + np.exp((notes.pitches - BASS_TOP) / BASS_FADE))
    rising = np.argsort(notes.pitches.astype(np.int16), kind="stable")
    firsts = np.searchsorted(times, notes.starts, "right") - 1
    return Frames(
        times, places, attacks, *_sum_notes(notes, weights, depths, rising, firsts, times, PEDAL_WEIGHT)
    )


@kernel
def _attack_openers(starts: np.ndarray, together: float) -> np.ndarray:
    openers = [0]
    for index in range(len(starts)):
        if starts[index] - starts[openers[-1]] > together:
            openers.append(index)
    return np.array(openers)


@kernel
def _cuts(onsets, strengths, on_beat, next_beats, reach, closest, longest_rest, together):
    times, attacks = np.empty(3 * len(onsets) + 1), np.zeros(3 * len(onsets) + 1)
    count, sounding, after_rest = 0, 0.0, True
    for index, onset in enumerate(onsets):
        following = onsets[index + 1] if index + 1 < len(onsets) else np.inf
        outdone = following - onset < closest and strengths[index + 1] > strengths[index]
        outdone |= (
            index > 0 and onset - onsets[index - 1] < closest and strengths[index - 1] >= strengths[index]
        )
        if after_rest or on_beat[index] or not outdone:
            times[count], attacks[count] = onset, strengths[index]
            count += 1
        sounding = max(sounding, reach[index])
        if next_beats[index] + together < min(following, sounding):
            times[count] = next_beats[index]
            count += 1
        after_rest = following - sounding > longest_rest
        if after_rest:
            times[count] = sounding
            count += 1
    return times[:count], attacks[: count - 1]


@kernel
def _sum_notes(notes, weights, depths, rising, firsts, times, pedal_weight):
    chroma, bass = np.zeros((len(times) - 1, 12), np.float32), np.zeros((len(times) - 1, 12), np.float32)
    without_bass = times[1:] - times[:-1]
    for note in rising:
        pitch_class = notes.pitches[note] % 12
        for frame in range(firsts[note], min(firsts[note] + _MOST_FRAMES, len(chroma))):
            start = max(times[frame], notes.starts[note])
            heard = min(times[frame + 1], notes.ends[note]) - start
            if heard <= 0:
                break
            held = max(min(times[frame + 1], notes.releases[note]) - start, 0)
            chroma[frame, pitch_class] += weights[note] * (held + pedal_weight * (heard - held))
            lowest = min(heard, without_bass[frame])
            without_bass[frame] -= lowest
            bass[frame, pitch_class] += depths[note] * lowest
    return chroma, bass
