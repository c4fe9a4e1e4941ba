"""The decoder's states: on each root, the `chordino` qualities with their inversions; then no chord."""

import numpy as np

from chordtool.harmony.alphabets import QUALITIES, simplify_chord
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import chord_label

_LOWEST_ROOT = 9  # Chroma starts at A.

SHAPES = [(mask, bass) for mask in QUALITIES.values() for bass in range(12) if mask >> bass & 1]
CHORDS = [Chord((_LOWEST_ROOT + step) % 12, *shape) for step in range(12) for shape in SHAPES]
LABELS = [*map(chord_label, CHORDS), "N"]
NO_CHORD = len(CHORDS)


def _grouped(keys: list[Chord]) -> np.ndarray:
    """Each state's group, numbered from 0. No chord is a group of its own."""
    number_of = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([*map(number_of.__getitem__, keys), len(number_of)])


_IN_ROOT_POSITION = [chord._replace(bass=0) for chord in CHORDS]
TRIAD_OF = _grouped([simplify_chord(chord, "triads") for chord in _IN_ROOT_POSITION])
QUALITY_OF = _grouped(_IN_ROOT_POSITION)
