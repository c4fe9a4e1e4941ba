"""How much each note says about the harmony."""

import numpy as np

from chordtool.extract.midi.notes import Notes
from chordtool.jit import kernel

LINE_WEIGHT = 0.4  # of a note that its part plays alone, against one in a chord
LOUDNESS_POWER = 0.5
HEIGHT = 0.02
SHORT = 0.05
BASS_WEIGHT = 1.0
THICK = 0.2


def note_weights(notes: Notes) -> np.ndarray:
    voices = _voices(notes.starts, notes.ends, notes.parts, np.argsort(notes.parts, kind="stable"))
    alone = np.where(notes.pitches < 50, BASS_WEIGHT, LINE_WEIGHT)
    lengths = notes.ends - notes.starts
    weights = (alone + (1 - alone) * np.clip(voices - 1, 0, 1)) * (notes.velocities / 100) ** LOUDNESS_POWER
    return (
        weights
        * np.exp(-HEIGHT * np.maximum(notes.pitches - 60, 0))
        * lengths
        / (lengths + SHORT)
        / voices**THICK
    )


@kernel
def _voices(starts: np.ndarray, ends: np.ndarray, parts: np.ndarray, by_part: np.ndarray) -> np.ndarray:
    """How many notes of its part sound during each note, on average, itself included."""
    voices = np.ones(len(starts))
    for place, note in enumerate(by_part):
        for other in by_part[place + 1 : place + 13]:
            shared = min(ends[note], ends[other]) - starts[other]
            if parts[other] != parts[note] or shared <= 0:
                break
            voices[note] += shared / (ends[note] - starts[note])
            voices[other] += shared / (ends[other] - starts[other])
    return voices
