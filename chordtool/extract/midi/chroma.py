"""Sums the notes of each frame by pitch class: all of them, and the bass line."""

import numpy as np

from chordtool.extract.midi.frames import Frames
from chordtool.extract.midi.notes import Notes
from chordtool.jit import kernel

LOUDNESS_POWER = 0.7
HEIGHT = 0.015  # the weight lost for each semitone above middle C, where melodies lie
DECAY = 0.4  # the weight lost as a note is held: it is 1 / (1 + DECAY * seconds)
BASS_TOP, BASS_FADE = 48, 4  # the pitch at which the lowest note is half a bass, and the fade's width
_MOST_FRAMES = 256  # that one note counts in, which keeps drones from taking quadratic time


def note_weights(notes: Notes) -> np.ndarray:
    return notes.loudness**LOUDNESS_POWER * np.exp(-HEIGHT * np.maximum(notes.pitches - 60, 0))


def bass_depths(notes: Notes) -> np.ndarray:
    """From 1 for a note that is surely in the bass to 0 for one far above it."""
    return 1 / (1 + np.exp((notes.pitches - BASS_TOP) / BASS_FADE))


def frame_chroma(
    notes: Notes, frames: Frames, weights: np.ndarray, trust: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted seconds of all notes and of the lowest, each [frames, 12] from C."""
    rising = np.argsort(notes.pitches, kind="stable")
    return _sum_notes(notes, frames, weights * trust, bass_depths(notes) * trust, rising)


@kernel
def _sum_notes(
    notes: Notes, frames: Frames, weights: np.ndarray, depths: np.ndarray, rising: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    times, count = frames.times, len(frames.places)
    chroma, bass = np.zeros((count, 12), np.float32), np.zeros((count, 12), np.float32)
    without_bass = times[1:] - times[:-1]
    for note in rising:
        pitch_class, first = notes.pitches[note] % 12, frames.of_notes[note]
        for frame in range(first, min(first + _MOST_FRAMES, count)):
            start = max(times[frame], notes.starts[note])
            sounding = min(times[frame + 1], notes.ends[note]) - start
            if sounding <= 0:
                break
            age = start + sounding / 2 - notes.starts[note]
            chroma[frame, pitch_class] += weights[note] * sounding / (1 + DECAY * age)
            lowest = min(sounding, without_bass[frame])
            without_bass[frame] -= lowest
            bass[frame, pitch_class] += depths[note] * lowest
    return chroma, bass
