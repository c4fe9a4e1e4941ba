"""All songs' changes, laid out for aligning one typed progression with them."""

from functools import cached_property

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.ragged import Ragged
from chordtool.search.match import contenders
from chordtool.search.typed.degrees import degree_changes
from chordtool.search.typed.pattern import Pattern
from chordtool.search.typed.triples import Triples
from chordtool.search.typed.vocabulary import TRIAD_VOCABULARY, Vocabulary, label_symbols

_WORTH_FILTERING = 50_000  # songs


class Changes:
    """In one vocabulary. With `areas`, they are degrees of each song's key."""

    def __init__(self, songs: Collection, vocabulary: Vocabulary, areas: Ragged | None) -> None:
        # The kernel wants songs of like length side by side; laid out so, they also stream from memory.
        self._rows = np.argsort(np.minimum(songs.codes.lengths, 0xFFFF).astype(np.uint16), kind="stable")
        symbols = label_symbols(songs.labels, vocabulary)
        self.sequences = (
            changes(songs, symbols, self._rows)
            if areas is None
            else degree_changes(songs, symbols, areas, self._rows)
        )
        is_worth_it = len(songs) >= _WORTH_FILTERING and vocabulary == TRIAD_VOCABULARY
        self._triples = Triples(self.sequences) if is_worth_it else None

    @cached_property
    def places(self) -> np.ndarray:
        """Where each row's sequence is."""
        return np.argsort(self._rows)

    def best_aligned(
        self,
        pattern: Pattern,
        shifts: list[int],
        allowed: np.ndarray | None,
        top: int,
        whole_only: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and scores of the `top` best songs that are allowed, and of all that tie with the last.

        Every flaw costs at least a point for each triple that it breaks. So songs are aligned in order
        of the triples that they lack, until the rest cannot catch up.
        """
        missing = (
            self._triples.missing(pattern.symbols) if self._triples else np.zeros(len(self._rows), np.uint8)
        )
        query, costs = Ragged.of([np.arange(len(pattern.symbols))], np.uint16), pattern.costs_in(shifts)
        places, scores = np.empty((2, 0), np.int64)
        for lacking in range(1 if whole_only else int(missing.max(initial=0)) + 1):
            more = np.flatnonzero((missing == lacking) & (True if allowed is None else allowed[self._rows]))
            scores = np.append(scores, best_scores(query, self.sequences, costs, more))
            kept = np.flatnonzero(scores == pattern.best_score) if whole_only else contenders(scores, top)
            places, scores = np.append(places, more)[kept], scores[kept]
            if len(kept) >= top and scores.min() >= pattern.best_score - lacking:
                break
        return self._rows[places], scores
