from fractions import Fraction
from functools import cache

import mir_eval
import pytest

from chordtool.harmony.alphabets import simplify_chord, simplify_label, simplify_song
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.song import Song

QUALITIES = {
    "chordino": "maj min 7 min7 maj7 maj6 min6 dim aug hdim7",
    "sevenths": "maj min 7 min7 maj7",
    "triads": "maj min dim aug",
    "majmin": "maj min",
}


@cache
def notes(label):
    return set(mir_eval.chord.encode(label, reduce_extended_chords=True)[1].nonzero()[0])


def reference(label, alphabet):
    root, _, _, bass = mir_eval.chord.split(label)
    slash = f"/{bass}" if alphabet == "chordino" and bass != "1" else ""
    candidates = [f"{root}:{quality}{slash}" for quality in QUALITIES[alphabet].split()]
    return max(
        candidates,
        key=lambda other: Fraction(len(notes(label) & notes(other)), len(notes(label) | notes(other))),
    )


@pytest.mark.parametrize("alphabet", QUALITIES)
def test_every_set_of_notes_against_a_plain_reference(alphabet):
    for intervals in range(4096):
        chord = Chord(intervals % 11, intervals, intervals % 13 % 12)
        simple = simplify_label(chord_label(chord), alphabet)
        assert parse_label(simple) == parse_label(reference(chord_label(chord), alphabet))
        assert parse_label(simple) == simplify_chord(chord, alphabet)
        assert simplify_label(simple, alphabet) == simple


@pytest.mark.parametrize(
    ("label", "simplified"),
    [
        ("Db:maj9/3", "Db:maj7/3 Db:maj7 Db:maj Db:maj"),
        ("F#m7b5", "F#:hdim7 F#:min7 F#:dim F#:min"),
        ("C:sus4", "C:maj C:maj C:maj C:maj"),
        ("C:maj/b7", "C:maj/b7 C:7 C:maj C:maj"),
        ("N", "N N N N"),
        ("X", "X X X X"),
    ],
)
def test_known_answers(label, simplified):
    assert [simplify_label(label, alphabet) for alphabet in QUALITIES] == simplified.split()


def test_a_song_keeps_its_times_and_fields():
    song = Song("a", [(0.0, 1.0, "C:7"), (2.0, 3.0, "C:maj7")], {"mine": [1]})
    assert simplify_song(song, "majmin") == Song(
        "a", [(0.0, 1.0, "C:maj"), (2.0, 3.0, "C:maj")], {"mine": [1], "alphabet": "majmin"}
    )
