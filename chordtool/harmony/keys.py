"""One key for a whole sequence, for the TPS distance and for text files. docs/scoring.md gives the method.

Keys and triads are numbered alike: the tonic or root, plus 12 if minor.
"""

from collections.abc import Sequence

import numpy as np

from chordtool.harmony.chord import Chord
from chordtool.harmony.key_names import key_label
from chordtool.harmony.labels import parse_label
from chordtool.song import Song

# What speaks for a major key (first row) and a minor one, fitted on Billboard:
# the major triads on each semitone above the tonic, the minor ones, and opening and closing on the tonic.
WEIGHTS = np.array([
    [36, -9, -15, -5, -2, 14, -2, 11, 11, 4, -10, -12, -3, -2, 6, 4, 10, 7, 2, -10, -3, 11, -10, -11, 29, 6],
    [-7, -19, -5, 3, 1, -1, -7, 13, 10, -5, 2, -6, 37, -7, -9, -5, -2, 8, -11, 3, -2, -2, -9, -1, 30, 10],
])  # fmt: skip


def triad_of(chord: Chord) -> int:
    return chord.root + 12 * chord.is_minor


def key_evidence(amounts: np.ndarray, first_roots: np.ndarray, last_roots: np.ndarray) -> np.ndarray:
    """Each song's 24 amounts of triads, then its first and last root as 12 flags each.

    The square root keeps one long chord from outvoting the rest. Whole numbers make the sums exact.
    """
    shares = amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1)
    flags = 25 * np.eye(12)
    return np.hstack([np.rint(100 * np.sqrt(shares)), flags[first_roots], flags[last_roots]])


def key_templates(weights: np.ndarray) -> np.ndarray:
    """The weights moved to every tonic: a column for each key, to multiply the evidence by."""
    rows = np.zeros((2, 4, 12))
    rows[:, :2], rows[:, 2:, 0] = weights[:, :24].reshape(2, 2, 12), weights[:, 24:]
    return np.array([np.roll(row, tonic, axis=1).ravel() for row in rows for tonic in range(12)]).T


_TEMPLATES = key_templates(WEIGHTS)
_SCORES_A_NAT = 400  # Evidence is in hundredths, and the weights were multiplied by 4.
# Ties go to the tonic nearest above the first root, so that transposing a song transposes its key.
_TIE_BREAKS = (np.arange(24) - np.arange(12)[:, None]) % 12 / 16


def find_keys(amounts: np.ndarray, first_roots: np.ndarray, last_roots: np.ndarray) -> np.ndarray:
    """The key of each song, from how much it has of each triad (songs x 24) and its outer roots."""
    scores = key_evidence(amounts, first_roots, last_roots) @ _TEMPLATES
    return np.argmax(scores - _TIE_BREAKS[first_roots], axis=1)


def timed_chords(song: Song) -> tuple[list[Chord], list[float]]:
    """The song's chords without N and X, and their durations in milliseconds."""
    spans = [(chord, end - start) for start, end, label in song.chords if (chord := parse_label(label))]
    return [chord for chord, _ in spans], [1000 * seconds for _, seconds in spans]


def summary(chords: Sequence[Chord], durations: Sequence[float]) -> tuple[np.ndarray, ...]:
    """One song, as the arguments of `find_keys`."""
    amounts = np.bincount([triad_of(chord) for chord in chords], durations, 24)
    return amounts[None], np.array([chords[0].root]), np.array([chords[-1].root])


def with_quick_key(song: Song) -> Song:
    """As `song_key.with_key`, but without loading the compiler, which takes far longer than reading text."""
    chords, durations = timed_chords(song)
    if "key" in song.fields or not chords:
        return song
    amounts, first, last = summary(chords, durations)
    key, scores = (
        int(find_keys(amounts, first, last)[0]),
        (key_evidence(amounts, first, last) @ _TEMPLATES)[0],
    )
    odds = np.exp((scores - scores.max()) / _SCORES_A_NAT)
    chance = round(float(odds[key % 12 :: 12].sum() / odds.sum()), 2)
    return Song(song.id, song.chords, {**song.fields, "key": key_label(key), "key_confidence": chance})
