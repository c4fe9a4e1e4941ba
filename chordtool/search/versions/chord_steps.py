"""Chords as steps of time. Every symbol is 12 times some kind of chord, plus its root.

`triad_steps` says which triad sounds and for how long it has: changes that fall together are far better
evidence of a version than chords that merely overlap. `quality_steps` tells qualities and basses apart.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from chordtool.align.sequences import changes, sampled
from chordtool.collection import Collection
from chordtool.harmony.alphabets import QUALITIES, simplify_chord
from chordtool.harmony.chord import Chord
from chordtool.harmony.distances import harte_similarity
from chordtool.harmony.labels import parse_label
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.triads import TRIADS, triads_of

LOG_ODDS_FILE = Path(__file__).with_name("triad_log_odds.txt")
SHEET_CHORD_MS = 2000  # how long each change is taken to last where times are unknown
_CLASS_OF_AGE = (0, 1, 2, 2, 3, 3, 3, 3, 4)
TRIAD_KINDS = 2 * len(set(_CLASS_OF_AGE))
# The usual basses other than the root, in semitones above it. Any other counts as the root.
_INVERSIONS = {"maj": (2, 4, 7, 10), "min": (3, 7), "7": (4, 7), "min7": (7, 10)}
_KINDS = tuple(
    Chord(0, intervals, bass)
    for name, intervals in QUALITIES.items()
    for bass in (0, *_INVERSIONS.get(name, ()))
)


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


def triad_steps(songs: Collection, step_ms: int | np.ndarray, rows: np.ndarray, timed: bool = True) -> Ragged:
    return aged(paced(songs, triads_of(songs.labels), step_ms, rows, timed))


def quality_steps(
    songs: Collection, step_ms: int | np.ndarray, rows: np.ndarray, timed: bool = True
) -> Ragged:
    return paced(songs, _qualities_of(songs.labels), step_ms, rows, timed)


def triad_log_odds() -> np.ndarray:
    """[kind, kind, semitones]: how much likelier a pair of steps is in two versions than by chance."""
    return np.loadtxt(LOG_ODDS_FILE).reshape(TRIAD_KINDS, TRIAD_KINDS, 12)


def quality_agreement() -> np.ndarray:
    """[kind, kind, semitones], from 0 to 1: half for the notes that two chords share, half for the bass."""
    moved = [kind.transposed(semitones) for kind in _KINDS for semitones in range(12)]
    same_bass = np.equal.outer([kind.bass for kind in _KINDS], [(c.root + c.bass) % 12 for c in moved])
    agreement = (harte_similarity(_KINDS, moved) + same_bass) / 2
    return agreement.reshape(len(_KINDS), len(_KINDS), 12)


def aged(triads: Ragged) -> Ragged:
    """Adds 24 times its age class to each triad, in place."""
    _add_ages(triads.values, triads.offsets)
    return triads


@lru_cache(4)
def _qualities_of(labels: tuple[str, ...]) -> np.ndarray:
    """Each label's symbol, or -1."""
    symbols = np.full(len(labels), -1, np.int32)
    for code, chord in enumerate(map(parse_label, labels)):
        if chord and (simple := simplify_chord(chord, "chordino")):
            kind = simple._replace(root=0)
            symbols[code] = 12 * _KINDS.index(kind if kind in _KINDS else kind._replace(bass=0)) + chord.root
    return symbols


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
