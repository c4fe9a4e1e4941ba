"""Ranks songs for a typed progression, as a musician would expect.

Songs that have all of it come first, by how truly they have it and for how long. Those with a part follow.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import transposed_scores
from chordtool.align.sequences import change_chords
from chordtool.align.traceback import Alignment, align
from chordtool.collection import Collection
from chordtool.harmony.labels import chord_label
from chordtool.harmony.progression import Progression
from chordtool.ragged import Ragged
from chordtool.search.derived import Derived
from chordtool.search.key_areas import areas_at, main_areas
from chordtool.search.match import Match, Track, best_first
from chordtool.search.query import Query
from chordtool.search.typed.changes import Changes
from chordtool.search.typed.degrees import time_on_chords
from chordtool.search.typed.pattern import Pattern
from chordtool.search.typed.vocabulary import label_symbols
from chordtool.search.typed.whole import EXACT, find_whole
from chordtool.song import Song

# The lowest score of each grade of `whole`, and how far above that it reaches.
_FLOORS, _BANDS = np.array([0, 10, 50, 60, 70, 80]), np.array([0, 10, 10, 10, 10, 20])
_MOST_FOR_A_PART = 50
# Within a band. They add up to less than 1, so that no song reaches the band above.
_SHARE_WEIGHT, _EXACTNESS_WEIGHT = 0.7, 0.29
_KEY_POWER = 4  # A song's share counts times this power of the chance that its key is right.
_VOCABULARIES_KEPT = 4


class _Asked(NamedTuple):
    pattern: Pattern
    by_degree: bool
    shifts: np.ndarray
    allowed: np.ndarray | None
    top: int


class ProgressionSearch:
    def __init__(self, songs: Collection, areas: Callable[[], Ragged]) -> None:
        """`areas` gives the songs' keys, when they are first needed."""
        self._songs, self._areas = songs, areas
        self._changes = Derived(
            lambda vocabulary, by_degree: Changes(songs, vocabulary, areas() if by_degree else None),
            _VOCABULARIES_KEPT,
        )

    def search(
        self, progression: Progression, query: Query, allowed: np.ndarray | None, top: int
    ) -> list[Match]:
        songs, pattern = self._songs, Pattern.of(progression, self._songs.labels)
        asked = _Asked(
            pattern, progression.is_numerals and not query.any_key, np.array(query.shifts()), allowed, top
        )
        rows = self._changes.get(pattern.vocabulary, False).best_aligned(
            pattern, pattern.costs, allowed, top, whole_only=True
        )[0]
        areas = self._areas() if asked.by_degree or query.key else None
        found = find_whole(pattern, songs, rows, areas, asked.by_degree, asked.shifts, np.array(query.keys()))
        scores = _whole_scores(found)
        places = best_first(scores, songs.id_ranks[rows], top)
        best = {int(rows[place]): (float(scores[place]), found[place]) for place in places}
        if len(places) < top or scores[places[-1]] < _MOST_FOR_A_PART:
            for row, score in self._parts(asked):
                best[row] = max(best.get(row, (0, None)), (score, None), key=lambda pair: pair[0])
        order = sorted(best, key=lambda row: (-best[row][0], songs.id_ranks[row]))[:top]
        typed = typed_track(pattern.progression)
        return [self._match(asked, typed, row, *best[row]) for row in order]

    def _parts(self, asked: _Asked) -> list[tuple[int, float]]:
        """The best rows by their alignments' scores, and then by their time on the typed chords."""
        pattern, songs, changes = (
            asked.pattern,
            self._songs,
            self._changes.get(asked.pattern.vocabulary, asked.by_degree),
        )
        shifts = np.array([0]) if asked.by_degree else np.flatnonzero(asked.shifts)
        costs = replace(pattern.costs, matrices=pattern.costs.matrices[shifts])
        rows, aligned = changes.best_aligned(pattern, costs, asked.allowed, asked.top)
        if asked.by_degree:
            main = main_areas(self._areas(), songs, rows)
            shares = (
                time_on_chords(pattern, songs, rows, main["key"].astype(np.int64) % 12)
                * main["tonic_chance"] ** _KEY_POWER
            )
        else:
            by_shift = transposed_scores(
                np.arange(len(pattern.symbols)), changes.sequences, costs, changes.places[rows]
            )
            shares = time_on_chords(pattern, songs, rows, shifts[by_shift.argmax(axis=0)])
        scores = np.round((aligned - 1 + _SHARE_WEIGHT * shares) * _MOST_FOR_A_PART / pattern.best_score, 3)
        places = best_first(scores, songs.id_ranks[rows], asked.top)
        return list(zip(rows[places].tolist(), scores[places].tolist(), strict=True))

    def _match(self, asked: _Asked, typed: Track, row: int, score: float, whole: np.void | None) -> Match:
        songs, pattern = self._songs, asked.pattern
        symbols = label_symbols(songs.labels, pattern.vocabulary)
        chords = change_chords(songs, symbols, row)
        song = Track(songs, row, symbols[songs.codes[row][chords[:, 0]]].astype(np.uint16), chords)
        if whole is not None:
            start, length = int(whole["start"]), len(typed.symbols)
            found = Alignment(
                pattern.best_score, int(whole["transpose"]), slice(0, length), slice(start, start + length)
            )
        elif asked.by_degree:
            changes = self._changes.get(pattern.vocabulary, True)
            found = align(typed.symbols, changes.sequences[changes.places[row]], pattern.costs, 0)
            key = areas_at(self._areas()[row], chords[(found.song.start + found.song.stop) // 2, 0])["key"]
            found = replace(found, transpose=int(key) % 12)
        else:
            tried = (
                align(typed.symbols, song.symbols, pattern.costs, shift)
                for shift in np.flatnonzero(asked.shifts).tolist()
            )
            found = max(tried, key=lambda alignment: alignment.score)
        return Match(typed, song, pattern.costs, found, score)


def typed_song(progression: Progression) -> Collection:
    """As a chord sheet, in which a wildcard is `X`."""
    labels = [chord_label(chord) if chord else "X" for chord in progression.chords]
    return Collection.of(
        [Song("", [(at, at + 1, label) for at, label in enumerate(labels)], {"timed": False})]
    )


def typed_track(progression: Progression) -> Track:
    positions = np.arange(len(progression.chords))
    return Track(
        typed_song(progression), 0, positions.astype(np.uint16), np.column_stack((positions, positions))
    )


def _whole_scores(found: np.ndarray) -> np.ndarray:
    grades, share = (
        found["grade"],
        np.minimum(found["share"] * found["key_chance"].astype(float) ** _KEY_POWER, 1),
    )
    within = np.where(grades == EXACT, share, _SHARE_WEIGHT * share + _EXACTNESS_WEIGHT * found["exactness"])
    return np.round(_FLOORS[grades] + _BANDS[grades] * within, 3)
