"""How alike two chords are, by three measures. docs/scoring.md defines them.

Each takes two lists of chords and gives a table, with a row for each chord of the first.
A key is given by the tonic of its major scale, which a minor key shares with its relative major.
"""

from collections.abc import Callable, Sequence

import numpy as np

from chordtool.harmony.chord import Chord, mask_of, rotate

MAJOR_SCALE = mask_of(0, 2, 4, 5, 7, 9, 11)
TPS_RANGE = 13
_CIRCLE_OF_FIFTHS = (5, 0, 7, 2, 9, 4, 11)
# By the interval between the roots, folded into 0 to 6 semitones.
_CONSONANCE = np.array([1.0, 0.1, 0.2, 0.55, 0.5, 0.6, 0.1])
_OTHER_MODE = 0.8


def harte_similarity(first: Sequence[Chord], second: Sequence[Chord]) -> np.ndarray:
    """The pitch classes that both chords have, as a share of those that either has."""
    ours, theirs = _crossed(lambda chord: chord.pitches, first, second)
    return np.bitwise_count(ours & theirs) / np.bitwise_count(ours | theirs)


def consonance_similarity(first: Sequence[Chord], second: Sequence[Chord]) -> np.ndarray:
    """The consonance of the interval between the roots, lessened where the modes differ."""
    interval = np.abs(np.subtract(*_crossed(lambda chord: chord.root, first, second)))
    same_mode = np.equal(*_crossed(lambda chord: chord.is_minor, first, second))
    return _CONSONANCE[np.minimum(interval, 12 - interval)] * np.where(same_mode, 1, _OTHER_MODE)


def tps_similarity(first: Sequence[Chord], second: Sequence[Chord], first_tonic: int = 0) -> np.ndarray:
    """From the mean of the distances in the first chords' key and in the second's, which is C major."""
    distance = (tps_distance(first, second, first_tonic) + tps_distance(first, second)) / 2
    return np.maximum(1 - distance / TPS_RANGE, 0)


def tps_distance(first: Sequence[Chord], second: Sequence[Chord], tonic: int = 0) -> np.ndarray:
    """Lerdahl's Tonal Pitch Space distance within one key."""
    return circle_steps(first, second, tonic) + space_difference(first, second, tonic, tonic)


def circle_steps(first: Sequence[Chord], second: Sequence[Chord], tonic: int = 0) -> np.ndarray:
    """Steps between the roots on the key's diatonic circle of fifths; 3 to or from a root outside it."""
    steps = np.where(np.eye(12), 0, 3)
    apart = np.abs(np.subtract.outer(range(7), range(7)))
    steps[np.ix_(_CIRCLE_OF_FIFTHS, _CIRCLE_OF_FIFTHS)] = np.minimum(apart, 7 - apart)
    return steps[_crossed(lambda chord: (chord.root - tonic) % 12, first, second)]


def space_difference(
    first: Sequence[Chord], second: Sequence[Chord], first_tonic: int = 0, second_tonic: int = 0
) -> np.ndarray:
    """Half the number of pitch classes that differ, over the four levels of the chords' basic spaces."""
    ours, theirs = _basic_spaces(first, first_tonic), _basic_spaces(second, second_tonic)
    return np.bitwise_count(ours[:, None] ^ theirs) / 2


def _basic_spaces(chords: Sequence[Chord], tonic: int) -> np.ndarray:
    """Each chord's levels side by side in one number: root, root and fifth, chord, scale and chord."""
    scale = rotate(MAJOR_SCALE, tonic)
    spaces = []
    for chord in chords:
        fifth = next((step for step in (7, 6, 8) if chord.intervals >> step & 1), 0)
        frame, pitches = mask_of(chord.root, chord.root + fifth), chord.pitches
        spaces.append(1 << chord.root | frame << 12 | pitches << 24 | (scale | pitches) << 36)
    return np.array(spaces, np.int64)


def _crossed(
    value: Callable[[Chord], int], first: Sequence[Chord], second: Sequence[Chord]
) -> tuple[np.ndarray, np.ndarray]:
    """The first chords' values as a column, and the second's as a row."""
    return np.fromiter(map(value, first), np.int16)[:, None], np.fromiter(map(value, second), np.int16)
