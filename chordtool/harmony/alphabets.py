"""The smaller sets of chords that songs are simplified to."""

from functools import lru_cache
from typing import NamedTuple

from chordtool.harmony.chord import Chord
from chordtool.harmony.harte import SHORTHANDS, mask_of_degrees, write_harte
from chordtool.harmony.labels import parse_label, to_harte
from chordtool.harmony.spellings import written_root
from chordtool.limits import MAX_LABELS
from chordtool.song import Song


class Alphabet(NamedTuple):
    qualities: tuple[str, ...]  # in the order that settles a tie
    keeps_bass: bool


ALPHABETS = {
    "chordino": Alphabet(("maj", "min", "7", "min7", "maj7", "maj6", "min6", "dim", "aug", "hdim7"), True),
    "sevenths": Alphabet(("maj", "min", "7", "min7", "maj7"), False),
    "triads": Alphabet(("maj", "min", "dim", "aug"), False),
    "majmin": Alphabet(("maj", "min"), False),
}
QUALITIES = {name: mask_of_degrees(SHORTHANDS[name]) for name in ALPHABETS["chordino"].qualities}


def simplify_chord(chord: Chord, alphabet_name: str) -> Chord:
    quality, bass = _nearest(chord.intervals, chord.bass, alphabet_name)
    return Chord(chord.root, QUALITIES[quality], bass)


@lru_cache(MAX_LABELS)
def simplify_label(label: str, alphabet_name: str) -> str:
    """The root keeps its spelling; `N` and `X` stay."""
    label, chord = to_harte(label), parse_label(label)
    if chord is None:
        return label
    quality, bass = _nearest(chord.intervals, chord.bass, alphabet_name)
    return write_harte(written_root(label), SHORTHANDS[quality], bass)


def simplify_song(song: Song, alphabet_name: str) -> Song:
    chords = [(start, end, simplify_label(label, alphabet_name)) for start, end, label in song.chords]
    return Song(song.id, chords, {**song.fields, "alphabet": alphabet_name})


@lru_cache(MAX_LABELS)
def _nearest(intervals: int, bass: int, alphabet_name: str) -> tuple[str, int]:
    """The quality that shares the greatest part of its notes with the chord, each with its own bass."""
    alphabet = ALPHABETS[alphabet_name]
    notes = intervals | 1 << bass
    new_bass = bass if alphabet.keeps_bass else 0

    def similarity(quality: str) -> float:
        candidate = QUALITIES[quality] | 1 << new_bass
        return (notes & candidate).bit_count() / (notes | candidate).bit_count()

    return max(alphabet.qualities, key=similarity), new_bass
