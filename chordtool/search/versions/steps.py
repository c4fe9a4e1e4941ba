"""Songs as steps of time, seen in three ways. Every symbol is 12 times some kind, plus a pitch class.

`steps` says which triad sounds and for how long it has: changes that fall together are far better
evidence of a version than chords that merely overlap. `colours_of` tells qualities apart, and
`basses_of` keeps the bass alone.
"""

from functools import lru_cache

import numpy as np

from chordtool.align.sequences import change_chords, changes, sample_chords, sampled
from chordtool.collection import Collection
from chordtool.harmony.alphabets import QUALITIES, simplify_chord
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import parse_label
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.match import Track
from chordtool.search.triads import TRIADS, triads_of

COARSE_MS, FINE_MS = 1000, 500
SHEET_CHORD_MS = 2000  # how long each change is taken to last where times are unknown
COLOURS = tuple(Chord(root, intervals) for intervals in QUALITIES.values() for root in range(12))
AGE_CLASSES = 5
_CLASS_OF_AGE = (0, 1, 2, 2, 3, 3, 3, 3, 4)


def paced(
    songs: Collection,
    symbol_of_label: np.ndarray,
    step_ms: int | np.ndarray,
    rows: np.ndarray | None,
    timed: bool,
) -> Ragged:
    """One symbol a step. Where one side of a comparison is a chord sheet, neither is `timed`."""
    if timed:
        return sampled(songs, symbol_of_label, step_ms, rows)
    sheet, repeats = changes(songs, symbol_of_label, rows), SHEET_CHORD_MS // int(np.max(step_ms))
    return Ragged(np.repeat(sheet.values, repeats), sheet.offsets * repeats)


def steps(
    songs: Collection, step_ms: int | np.ndarray, rows: np.ndarray | None = None, timed: bool = True
) -> Ragged:
    return aged(paced(songs, triads_of(songs.labels), step_ms, rows, timed))


def track(songs: Collection, row: int, step_ms: int, timed: bool) -> Track:
    triads = triads_of(songs.labels)
    if timed:
        chords = sample_chords(songs, triads, row, step_ms)
    else:
        chords = np.repeat(change_chords(songs, triads, row), SHEET_CHORD_MS // step_ms, axis=0)
    return Track(songs, row, steps(songs, step_ms, np.array([row]), timed)[0], chords)


@lru_cache(4)
def colours_of(labels: tuple[str, ...]) -> np.ndarray:
    """Each label's place in COLOURS, or -1."""
    place = {chord: index for index, chord in enumerate(COLOURS)}
    chords = (chord and simplify_chord(chord, "chordino") for chord in map(parse_label, labels))
    return np.array([place[chord._replace(bass=0)] if chord else -1 for chord in chords], np.int32)


@lru_cache(4)
def basses_of(labels: tuple[str, ...]) -> np.ndarray:
    return np.array([(c.root + c.bass) % 12 if c else -1 for c in map(parse_label, labels)], np.int32)


def aged(triads: Ragged) -> Ragged:
    """Adds 24 times its age class to each triad, in place."""
    _add_ages(triads.values, triads.offsets)
    return triads


def lowered(sequences: Ragged, semitones: np.ndarray) -> Ragged:
    """Moves each row down by its own interval, in place."""
    _lower(sequences.values, sequences.offsets, semitones)
    return sequences


@kernel
def _add_ages(values: np.ndarray, offsets: np.ndarray) -> None:
    classes = np.array(_CLASS_OF_AGE) * TRIADS
    for row in range(len(offsets) - 1):
        song = values[offsets[row] : offsets[row + 1]]
        age, last = 0, -1
        for at in range(len(song)):
            age = min(age + 1, len(classes) - 1) * (song[at] == last)
            last = int(song[at])
            song[at] += classes[age]


@kernel
def _lower(values: np.ndarray, offsets: np.ndarray, semitones: np.ndarray) -> None:
    for row in range(len(semitones)):
        song = values[offsets[row] : offsets[row + 1]]
        for at in range(len(song)):
            song[at] += 12 * (song[at] % 12 < semitones[row]) - semitones[row]
