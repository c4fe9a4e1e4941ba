"""From a query to ranked versions: prefilter, shortlist, evidence, odds."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chordtool.collection import Collection
from chordtool.search.derived import Derived
from chordtool.search.match import Match, best_first
from chordtool.search.significance import two_figures
from chordtool.search.versions.evidence import gather
from chordtool.search.versions.model import shipped_models
from chordtool.search.versions.panel import Panel
from chordtool.search.versions.placing import placed
from chordtool.search.versions.shortlist import SHORTLIST, shortlist
from chordtool.search.versions.sketches import Sketches
from chordtool.search.versions.views import Comparison, View, comparisons

_LEAST_KEPT, _SHARE_KEPT = 8000, 0.015  # by the prefilter, for a query of usual length
_USUAL_SECONDS = 220
_VIEWS = 3
_WORTH_FILTERING = 3  # times as many songs as would be kept
_KEPT_AS_NEIGHBOURS = 0.25


class Judged(NamedTuple):
    """One song, measured against a query."""

    row: int
    log_odds: float  # against one unrelated song's doing as well
    comparison: Comparison
    transpose: int
    tempo: float


class VersionSearch:
    def __init__(self, songs: Collection, store: "VersionSearch | None" = None) -> None:
        """With a `store`, chance is measured on its panels, rather than on these songs'."""
        self.songs = songs
        self.panel: Callable[[View], Panel] = Derived(
            lambda view: store.panel(view).for_songs(songs) if store else Panel(songs, view), kept=_VIEWS
        ).get

    @cached_property
    def sketches(self) -> Sketches:
        return Sketches(self.songs)

    def search(
        self, query: Collection, own_row: int | None, top: int, exhaustive: bool, allowed: np.ndarray | None
    ) -> list[Match]:
        best = self.judge(self.shortlists(query, own_row, top, exhaustive, allowed))[:top]
        odds = np.array([song.log_odds for song in best])
        scores = np.round(np.logaddexp(0, odds) / np.log(10), 3).tolist()
        matches = (
            placed(song.comparison, self.songs, song.row, song.transpose, song.tempo, score, expect)
            for song, score, expect in zip(best, scores, self.expects(odds, own_row), strict=True)
        )
        return [match for match in matches if match.alignment.score]

    def ranking(self, query: Collection, own_row: int | None, top: int, exhaustive: bool) -> np.ndarray:
        """Just the rows, for the deep order that `evaluate` wants. Those past a shortlist are not judged."""
        lists = self.shortlists(query, own_row, top, exhaustive)
        judged = [
            song.row for song in self.judge((comparison, rows[:SHORTLIST]) for comparison, rows in lists)
        ]
        return np.concatenate([np.array(judged, np.int64), *(rows[SHORTLIST:] for _, rows in lists)])[:top]

    def expects(self, log_odds: np.ndarray, own_row: int | None) -> list[float]:
        return two_figures((len(self.songs) - (own_row is not None)) * np.exp(-np.logaddexp(0, log_odds)))

    def shortlists(
        self,
        query: Collection,
        own_row: int | None,
        top: int,
        exhaustive: bool,
        allowed: np.ndarray | None = None,
    ) -> list[tuple[Comparison, np.ndarray]]:
        """One for each view in which the query meets some songs."""
        every = np.arange(len(self.songs)) if allowed is None else np.flatnonzero(allowed)
        return [
            (comparison, self._shortlist(comparison, rows, max(top, SHORTLIST), exhaustive))
            for comparison, rows in comparisons(query, self.songs, every[every != own_row])
        ]

    def judge(self, lists: Iterable[tuple[Comparison, np.ndarray]]) -> list[Judged]:
        """The listed songs, best first. A song's odds do not depend on the others listed."""
        judged: list[Judged] = []
        for comparison, rows in lists:
            panel, model = self.panel(comparison.view), shipped_models()[comparison.kind]
            evidence = gather(comparison, panel, self.songs, rows)
            odds = model.log_odds(evidence.leads(model.weights), panel.made_up_share).round(6)
            columns = rows.tolist(), odds.tolist(), [comparison] * len(rows)
            judged += map(Judged, *columns, evidence.transpose.tolist(), evidence.tempo.tolist())
        return sorted(judged, key=lambda song: (-song.log_odds, self.songs.id_ranks[song.row]))

    def _shortlist(self, comparison: Comparison, rows: np.ndarray, top: int, exhaustive: bool) -> np.ndarray:
        # A short query's sketch says less, but it is cheaper to align, so more songs are kept for it.
        kept = max(_LEAST_KEPT, _SHARE_KEPT * len(rows)) * max(1, _USUAL_SECONDS / max(comparison.seconds, 1))
        sketchable = comparison.view.timed and comparison.trusts_chords
        if exhaustive or not sketchable or _WORTH_FILTERING * kept > len(rows):
            return shortlist(comparison, self.songs, rows, top)
        found = shortlist(comparison, self.songs, self._most_like(comparison.query, rows, kept), top)
        # A version that the query's sketch misses is often close to another version, such as the best so far.
        others = (
            self._most_like(self.songs.take(found[:1]), rows, _KEPT_AS_NEIGHBOURS * kept)
            if len(found)
            else found
        )
        return shortlist(comparison, self.songs, np.union1d(found, others), top)

    def _most_like(self, song: Collection, rows: np.ndarray, count: float) -> np.ndarray:
        likeness = self.sketches.likeness(song)[rows] + 1
        return np.sort(rows[best_first(likeness, self.songs.id_ranks[rows], int(count))])
