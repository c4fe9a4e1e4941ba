"""Chords as the Roman numerals of a key, written so that a query reads them back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.chord import Chord
from chordtool.harmony.harte import degree_number
from chordtool.harmony.key_names import degree_of
from chordtool.harmony.labels import chord_label
from chordtool.harmony.numerals import STEPS

# The suffixes that differ from a chord name's, once the numeral's case has given the third.
_SUFFIXES = {"6": "add6", "dim": "°", "dim7": "°7", "7b5": "ø7", "aug": "+", "Maj7": "M7"}
# What is left of a suffix beside the figures of an inversion, which follow by the number of notes.
_INVERTIBLE = {"": "", "°": "°", "+": "+", "7": "", "maj7": "M", "M7": "M", "°7": "°", "ø7": "ø"}
_FIGURES = {3: ("6", "64"), 4: ("65", "43", "42")}


def numerals_of(chords: Sequence[Chord], tonic: int, minor: bool) -> list[str]:
    """In a minor key III, VI and VII are the minor scale's, unless a chord could then not be written."""
    in_c = [chord.transposed(-tonic) for chord in chords]
    minor_scale = minor and not any(chord.is_minor and chord.root in (3, 8, 10) for chord in in_c)
    return [_numeral(chord, minor, minor_scale) for chord in in_c]


@lru_cache(4096)
def _numeral(chord: Chord, minor: bool, minor_scale: bool) -> str:
    degree = degree_of(chord.root, minor, chord.is_diminished or (chord.is_minor and chord.root == 6))
    step, accidental = STEPS[degree_number(degree) - 1], degree.rstrip("1234567")
    step = step.lower() if chord.is_minor else step
    suffix = chart_name(chord_label(chord._replace(root=0, bass=0)))[1:]
    suffix = re.sub("^m(?!aj)", "", suffix)
    suffix = suffix if suffix == "7b5" and not chord.is_minor else _SUFFIXES.get(suffix, suffix)
    notes = [note for note in range(12) if chord.intervals >> note & 1]
    # An inversion gets its figures. Any other bass has no usual numeral, and is left out.
    if chord.bass and chord.bass in notes and suffix in _INVERTIBLE:
        suffix = _INVERTIBLE[suffix] + _FIGURES[len(notes)][notes.index(chord.bass) - 1]
    if minor_scale and step in ("III", "VI", "VII"):
        accidental = "" if accidental else "♮"
    return accidental + step + suffix
