"""The kinds of chord that a search tells apart. A symbol is 12 times a kind's number, plus the root.

Songs are heard as major and minor triads, so `Am Am7` is one chord, unless the search itself moves
between two forms of one triad. Those forms are then kinds of their own.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord, rotate
from chordtool.harmony.keys import triad_of
from chordtool.harmony.labels import parse_label

Vocabulary = tuple[Chord, ...]  # the kinds, on C. The first two are the major and minor triads

TRIAD_VOCABULARY: Vocabulary = (Chord(0, QUALITIES["maj"]), Chord(0, QUALITIES["min"]))
_LEAST_NOTES_RENAMED = 4


def forms_of_one_triad(chords: Sequence[Chord | None]) -> list[bool]:
    """For each typed chord, whether it has the same triad as one beside it."""
    joined = [bool(a and b and triad_of(a) == triad_of(b)) for a, b in pairwise(chords)]
    return [before or after for before, after in pairwise([False, *joined, False])]


def vocabulary_for(chords: Sequence[Chord | None]) -> Vocabulary:
    forms = {
        chord._replace(root=0)
        for chord, is_form in zip(chords, forms_of_one_triad(chords), strict=True)
        if chord and is_form
    }
    return (*TRIAD_VOCABULARY, *sorted(forms.difference(TRIAD_VOCABULARY)))


def has_notes(chord: Chord, wanted: Chord) -> bool:
    """Whether a chord has the root and notes of the wanted one, and its bass if that is not the root."""
    return (
        chord.root == wanted.root
        and chord.pitches & wanted.pitches == wanted.pitches
        and wanted.bass in (0, chord.bass)
    )


def symbol_of(chord: Chord, vocabulary: Vocabulary) -> int:
    """The fullest kind that the chord has; else one with the same notes, as Fm6 is Dm7b5; else its triad."""
    forms = list(enumerate(vocabulary))[len(TRIAD_VOCABULARY) :]
    held = [
        (kind.pitches.bit_count() + bool(kind.bass), kind.intervals == chord.intervals, number)
        for number, kind in forms
        if kind.is_minor == chord.is_minor and has_notes(chord, kind.transposed(chord.root))
    ]
    if held:
        return 12 * max(held)[-1] + chord.root
    for number, kind in forms if chord.pitches.bit_count() >= _LEAST_NOTES_RENAMED else ():
        for root in range(12):
            if not kind.bass and rotate(kind.pitches, root) == chord.pitches:
                return 12 * number + root
    return triad_of(chord)


@lru_cache(8)
def label_symbols(labels: tuple[str, ...], vocabulary: Vocabulary) -> np.ndarray:
    """-1 for `N` and `X`."""
    return np.array(
        [symbol_of(chord, vocabulary) if chord else -1 for chord in map(parse_label, labels)], np.int32
    )
