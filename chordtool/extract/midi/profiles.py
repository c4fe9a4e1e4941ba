"""A piece's notes as the profiles from which its trace is made."""

import math

import numpy as np

from chordtool.extract.midi.chroma import DECAY, bass_depths, note_weights
from chordtool.extract.midi.notes import Notes
from chordtool.extract.midi.piece import Piece
from chordtool.harmony.traces import STEP_SECONDS
from chordtool.jit import kernel

_MOST_STEPS = 256  # that one note counts in, which keeps drones from taking quadratic time


def note_profiles(piece: Piece) -> np.ndarray:
    """[steps, 24]: weighted seconds of each pitch class. Its depth divides a note between the halves."""
    profiles = np.zeros((max(math.ceil(piece.duration / STEP_SECONDS), 1), 24), np.float32)
    _add_notes(piece.notes, note_weights(piece.notes), bass_depths(piece.notes), profiles)
    return profiles


@kernel
def _add_notes(notes: Notes, weights: np.ndarray, depths: np.ndarray, profiles: np.ndarray) -> None:
    for note in range(len(weights)):
        pitch_class, first = notes.pitches[note] % 12, int(notes.starts[note] / STEP_SECONDS)
        for step in range(first, min(first + _MOST_STEPS, len(profiles))):
            start = max(step * STEP_SECONDS, notes.starts[note])
            sounding = min((step + 1) * STEP_SECONDS, notes.ends[note]) - start
            if sounding <= 0:
                break
            amount = weights[note] * sounding / (1 + DECAY * (start + sounding / 2 - notes.starts[note]))
            profiles[step, pitch_class] += amount * depths[note]
            profiles[step, 12 + pitch_class] += amount * (1 - depths[note])
