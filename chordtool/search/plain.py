"""Ranks songs by one plain alignment, as a `Scoring` defines it."""

import numpy as np

from chordtool.align.encoding import Encoded, costs_of, encode, label_symbols, normalized
from chordtool.align.scores import Costs, best_scores
from chordtool.align.scoring import Scoring
from chordtool.align.sequences import TIMED_STEP_MS, change_chords, sample_numbers
from chordtool.collection import Collection
from chordtool.ragged import Ragged
from chordtool.search.match import Match, Track, best_first
from chordtool.search.significance import fitted_expect

_ENOUGH_TO_FIT = 50


def encoding_of(scoring: Scoring) -> tuple[str, str, bool]:
    """Scorings that agree in this can share a PlainSearch."""
    return scoring.alphabet, scoring.sequence, scoring.distance == "tps"


class PlainSearch:
    def __init__(self, songs: Collection, scoring: Scoring) -> None:
        self._songs = songs
        self._encoded = encode(songs, scoring)
        self._symbols = label_symbols(songs, scoring.alphabet)[0]

    def ranking(self, query: Collection, own_row: int | None, scoring: Scoring, top: int) -> np.ndarray:
        encoded = encode(query, scoring)
        scores = self._scores(encoded.sequences, costs_of(encoded, self._encoded, scoring), scoring, own_row)[
            0
        ]
        return best_first(scores, self._songs.id_ranks, top)

    def search(
        self,
        query: Collection,
        own_row: int | None,
        scoring: Scoring,
        top: int,
        with_expect: bool,
        allowed: np.ndarray | None,
    ) -> list[Match]:
        encoded = encode(query, scoring)
        costs = costs_of(encoded, self._encoded, scoring)
        scores = self._scores(encoded.sequences, costs, scoring, own_row)[0]
        rows = best_first(scores if allowed is None else scores * allowed, self._songs.id_ranks, top)
        expects: list[float | None] = [None] * len(rows)
        if with_expect and len(rows):
            chance = self._chance_scores(scores, encoded.sequences[0], costs, scoring, own_row)
            expects = [*fitted_expect(scores[rows], chance, len(scores) - (own_row is not None))]
        ours = _track(query, 0, encoded, label_symbols(query, scoring.alphabet)[0], scoring)
        return [
            Match.aligned(
                ours,
                _track(self._songs, row, self._encoded, self._symbols, scoring),
                costs,
                scores[row].item(),
                expect,
                int(encoded.key_shifts[0] - self._encoded.key_shifts[row]),
            )
            for row, expect in zip(rows.tolist(), expects, strict=True)
        ]

    def _scores(self, queries: Ragged, costs: Costs, scoring: Scoring, own_row: int | None) -> np.ndarray:
        songs = self._encoded.sequences
        scores = normalized(
            best_scores(queries, songs, costs), queries.lengths[:, None], songs.lengths, scoring
        )
        if own_row is not None:
            scores[:, own_row] = 0
        return scores

    def _chance_scores(
        self, scores: np.ndarray, query: np.ndarray, costs: Costs, scoring: Scoring, own_row: int | None
    ) -> np.ndarray:
        """The store's own scores or, if it has too few songs, its scores for shuffles of the query."""
        if len(scores) < _ENOUGH_TO_FIT:
            random = np.random.default_rng(0)
            runs = np.split(query, np.flatnonzero(np.diff(query)) + 1)
            shuffles = [
                np.concatenate([runs[i] for i in random.permutation(len(runs))])
                for _ in range(_ENOUGH_TO_FIT)
            ]
            scores = self._scores(Ragged.of(shuffles, np.uint16), costs, scoring, own_row)
        return scores[scores > 0]


def _track(songs: Collection, row: int, encoded: Encoded, symbols: np.ndarray, scoring: Scoring) -> Track:
    if scoring.sequence == "timed":
        numbers = sample_numbers(songs, symbols, row, TIMED_STEP_MS)
        return Track.sampled(songs, row, encoded.sequences[row], numbers, TIMED_STEP_MS)
    return Track(songs, row, encoded.sequences[row], change_chords(songs, symbols, row))
