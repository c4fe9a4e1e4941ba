"""A typed progression as the tables by which songs are matched with it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import Costs
from chordtool.harmony.chord import Chord, rotate
from chordtool.harmony.labels import parse_label
from chordtool.harmony.progression import Progression
from chordtool.search.triads import in_every_key, triad_scores
from chordtool.search.typed.vocabulary import Vocabulary, forms_of_one_triad, symbol_of, vocabulary_for

SAME, NEAR, OTHER, WILD, GAP = 4, 1, -2, 1, 2  # what a chord scores in an alignment, and a skipped one costs
HAS_TRIAD, HAS_NOTES, IS_SAME = 1, 2, 3  # how truly a song's chord is a typed one
_TRIAD_SCORES = in_every_key(triad_scores(SAME, NEAR, OTHER))


class Pattern(NamedTuple):
    progression: Progression  # with no chord twice in a row
    vocabulary: Vocabulary
    symbols: np.ndarray  # -1 for a wildcard
    costs: Costs  # whose query symbols are the positions in the progression
    agreement: np.ndarray  # [semitones up, position, label]: 0, or HAS_TRIAD and above

    @classmethod
    def of(cls, progression: Progression, labels: tuple[str, ...]) -> "Pattern":
        progression = progression.merged()
        chords, vocabulary = progression.chords, vocabulary_for(progression.chords)
        symbols = np.array([symbol_of(chord, vocabulary) if chord else -1 for chord in chords])
        costs = Costs(_scores(symbols, forms_of_one_triad(chords), vocabulary), GAP, GAP)
        agreement = np.stack([_agreement(chord, labels) for chord in chords], axis=1)
        return cls(progression, vocabulary, symbols, costs, agreement)

    def costs_in(self, shifts: list[int]) -> Costs:
        return Costs(self.costs.matrices[shifts], GAP, GAP)

    @property
    def best_score(self) -> int:
        return int(np.where(self.symbols < 0, WILD, SAME).sum())


def _scores(symbols: np.ndarray, are_forms: list[bool], vocabulary: Vocabulary) -> np.ndarray:
    """[semitones up, position, symbol]. Where the form of a triad is the point, another form is only near."""
    triads = np.array([12 * kind.is_minor + root for kind in vocabulary for root in range(12)])
    scores = _TRIAD_SCORES[:, triads[symbols]][:, :, triads]
    is_other_kind = np.not_equal.outer(symbols // 12, np.arange(len(triads)) // 12)
    scores[(scores == SAME) & is_other_kind & np.array(are_forms)[:, None]] = NEAR
    scores[:, symbols < 0] = WILD
    return np.ascontiguousarray(scores)


def _agreement(chord: Chord | None, labels: tuple[str, ...]) -> np.ndarray:
    """[semitones up, label]"""
    roots, basses, pitches, minors = _label_table(labels)
    if chord is None:
        return np.full((12, len(roots)), IS_SAME, np.uint8)
    notes = np.array([[rotate(chord.pitches, shift)] for shift in range(12)])
    has_root, has_bass = roots == (chord.root + np.arange(12)[:, None]) % 12, basses == chord.bass
    has_notes = has_root & (pitches & notes == notes) & (has_bass | (chord.bass == 0))
    degrees = [has_notes & (pitches == notes) & has_bass, has_notes, has_root & (minors == chord.is_minor)]
    return np.select(degrees, [IS_SAME, HAS_NOTES, HAS_TRIAD]).astype(np.uint8)


@lru_cache(8)
def _label_table(labels: tuple[str, ...]) -> np.ndarray:
    rows = [(c.root, c.bass, c.pitches, c.is_minor) if c else (-1, 0, 0, 0) for c in map(parse_label, labels)]
    return np.array(rows, np.int64).reshape(-1, 4).T.copy()
