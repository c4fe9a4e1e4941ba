"""From a query to ranked versions: prefilter, shortlist, evidence, odds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.align.traceback import align
from chordtool.collection import Collection
from chordtool.search.match import Match, best_first
from chordtool.search.significance import two_figures
from chordtool.search.triads import triads_of
from chordtool.search.versions.evidence import Evidence, damped, gather
from chordtool.search.versions.model import Model, shipped_model
from chordtool.search.versions.panel import PANEL_SONGS, choose_panel, good_by_chance
from chordtool.search.versions.shortlist import SHORTLIST, shortlist
from chordtool.search.versions.sketches import Sketches
from chordtool.search.versions.steps import COARSE_MS, steps, track

_LEAST_KEPT, _SHARE_KEPT = 8000, 0.015  # by the prefilter, for a query of usual length
_USUAL_SECONDS, _EXCERPT_SECONDS, _WHOLE_SECONDS, _UNTIMED_SECONDS = 220, 30, 120, 4
_HUB_STEP_MS = 2000
_MADE_UP_EASE = 0.5  # in log-odds: a panel of made-up songs is this much easier to beat than a real one


class Ranking(NamedTuple):
    rows: np.ndarray
    odds: np.ndarray  # natural log of the odds against one unrelated song's doing as well
    transpose: np.ndarray  # -1 below the shortlist, where it was not measured
    step_ms: np.ndarray

    def take(self, places: np.ndarray) -> "Ranking":
        return Ranking(*(column[places] for column in self))


class VersionSearch:
    def __init__(self, songs: Collection, model: Model | None = None) -> None:
        self.songs = songs
        self.model = model or shipped_model()
        self._panel = choose_panel(songs)
        self._panel_steps = steps(self._panel, _HUB_STEP_MS)
        self._panel_hubness = self._measure_hubness(self._panel, np.arange(PANEL_SONGS))
        self._hubness = np.full(len(songs), np.nan)

    @cached_property
    def sketches(self) -> Sketches:
        return Sketches(self.songs)

    def search(self, query: Collection, own_row: int | None, top: int, exhaustive: bool) -> list[Match]:
        lists = self.shortlists(query, own_row, top, exhaustive)
        ranking = self.judge(query, np.concatenate(lists)).take(np.arange(min(top, sum(map(len, lists)))))
        scores = np.round(np.logaddexp(0, ranking.odds) / np.log(10), 3).tolist()
        expects = self.expects(ranking.odds, own_row)
        matches = []
        for place, row in enumerate(ranking.rows.tolist()):
            timed = has_times(query) and bool(self.songs.timed[row])
            ours = track(query, 0, COARSE_MS, timed)
            theirs = track(self.songs, row, int(ranking.step_ms[place]), timed)
            transpose = int(ranking.transpose[place])
            found = align(
                ours.symbols, theirs.symbols, self.model.lenient, None if transpose < 0 else transpose
            )
            if found.score:
                matches.append(Match(ours, theirs, self.model.lenient, found, scores[place], expects[place]))
        return matches

    def expects(self, odds: np.ndarray, own_row: int | None) -> list[float]:
        return two_figures((len(self.songs) - (own_row is not None)) * np.exp(-np.logaddexp(0, odds)))

    def ranking(self, query: Collection, own_row: int | None, top: int, exhaustive: bool) -> Ranking:
        """For `evaluate`, which wants a deep order and no odds: songs past the shortlist are not judged."""
        lists = self.shortlists(query, own_row, top, exhaustive)
        ranked = self.judge(query, np.concatenate([rows[:SHORTLIST] for rows in lists]))
        rest = np.concatenate([rows[SHORTLIST:] for rows in lists])
        below = (
            rest,
            *(np.full(len(rest), value) for value in (ranked.odds.min(initial=np.inf), -1, COARSE_MS)),
        )
        return Ranking(*(np.concatenate(parts)[:top] for parts in zip(ranked, below, strict=True)))

    def shortlists(
        self, query: Collection, own_row: int | None, top: int, exhaustive: bool
    ) -> list[np.ndarray]:
        """One of the songs that are compared in time, and one of those compared as chord sheets."""

        def among(rows: np.ndarray) -> list[np.ndarray]:
            rows = rows[rows != own_row]
            timed = self.songs.timed[rows] & has_times(query)
            return [
                shortlist(query, self.songs, rows[timed == kind], kind, self.model, top)
                for kind in (True, False)
            ]

        # A short query's sketch says less, but it is cheaper to align, so more songs are kept for it.
        shortness = max(1, _USUAL_SECONDS / max(_seconds(query), 1))
        kept = max(_LEAST_KEPT, _SHARE_KEPT * len(self.songs)) * shortness
        if exhaustive or 3 * kept > len(self.songs) or not has_times(query):
            return among(np.arange(len(self.songs)))
        found = np.concatenate(among(self._most_like(query, kept)))
        # A version that the query's sketch misses is often close to another version, such as the best so far.
        others = self._most_like(self.songs.take(found[:1]), kept / 4) if len(found) else found
        return among(np.union1d(found, others))

    def judge(self, query: Collection, rows: np.ndarray) -> Ranking:
        """The given songs, best first. A song's odds do not depend on the others given."""
        rows = rows[np.argsort(self.songs.id_ranks[rows])]
        ranking = Ranking(rows, np.zeros(len(rows)), *np.zeros((2, len(rows)), np.int64))
        timed = self.songs.timed[rows] & has_times(query)
        whole = float(np.interp(_seconds(query), (_EXCERPT_SECONDS, _WHOLE_SECONDS), (0, 1)))
        for places, blend in ((timed, {"song": whole, "excerpt": 1 - whole}), (~timed, {"sheet": 1.0})):
            if places.any():
                evidence = self.evidence(query, rows[places], places is timed)
                odds = sum(share * self._odds(evidence, kind) for kind, share in blend.items())
                found = np.round(odds, 6), evidence.transpose, evidence.step_ms
                for column, values in zip(ranking[1:], found, strict=True):
                    column[places] = values[PANEL_SONGS:]
        return ranking.take(np.argsort(-ranking.odds, kind="stable"))

    def evidence(self, query: Collection, rows: np.ndarray, timed: bool) -> Evidence:
        """For the panel, then the rows."""
        evidence = gather(query, Collection.join([self._panel, self.songs.take(rows)]), timed, self.model)
        evidence.measures["hubness"] = np.concatenate((self._panel_hubness, self._hubness_of(rows)))
        return evidence

    def _hubness_of(self, rows: np.ndarray) -> np.ndarray:
        """How much each song resembles everything. Measured when first wanted, so indexing pays nothing."""
        unknown = rows[np.isnan(self._hubness[rows])]
        for timed in (True, False):
            part = unknown[self.songs.timed[unknown] == timed]
            self._hubness[part] = self._measure_hubness(self.songs, part, timed)
        return self._hubness[rows]

    def _measure_hubness(self, songs: Collection, rows: np.ndarray, timed: bool = True) -> np.ndarray:
        theirs = steps(songs, _HUB_STEP_MS, rows, timed)
        return good_by_chance(damped(best_scores(theirs, self._panel_steps, self.model.lenient)))

    def _odds(self, evidence: Evidence, kind: str) -> np.ndarray:
        slope, intercept = self.model.scales[kind]
        made_up = self._panel.ids.lengths == 0
        return slope * evidence.lead(self.model.weights[kind]) + intercept - _MADE_UP_EASE * made_up.mean()

    def _most_like(self, song: Collection, count: float) -> np.ndarray:
        return np.sort(best_first(self.sketches.likeness(song) + 1, self.songs.id_ranks, int(count)))


def has_times(query: Collection) -> bool:
    """A few seconds are too little to sample."""
    return bool(query.timed[0]) and _seconds(query) >= _UNTIMED_SECONDS


def _seconds(query: Collection) -> float:
    sounding = triads_of(query.labels)[query.codes[0]] >= 0
    return float((query.ends[0] - query.starts[0])[sounding].sum() / 1000)
