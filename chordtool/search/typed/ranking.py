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
from chordtool.search.typed.whole import EXACT, OTHER_KEY, find_whole
from chordtool.song import Song

# The lowest score of each grade of `whole`, and how far above that it reaches.
_FLOORS, _BANDS = np.array([0, 10, 50, 60, 70, 80]), np.array([0, 10, 10, 10, 10, 20])
_MOST_FOR_A_PART = 50
# Within a band. They add up to less than 1, so that no song reaches the band above.
_SHARE_WEIGHT, _EXACTNESS_WEIGHT = 0.7, 0.29
_KEY_POWER = 4  # A song's share counts times this power of the chance that its key is right.
_VOCABULARIES_KEPT = 4


_Scored = dict[int, tuple[float, np.void | None]]  # by row: its score, and what was FOUND if it has the whole


class _Asked(NamedTuple):
    pattern: Pattern
    by_degree: bool
    shifts: np.ndarray
    keys: np.ndarray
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
        pattern = Pattern.of(progression, self._songs.labels)
        by_degree = progression.is_numerals and not query.any_key
        asked = _Asked(pattern, by_degree, np.array(query.shifts()), np.array(query.keys()), allowed, top)
        changes = self._changes.get(pattern.vocabulary, by_degree)
        if by_degree:  # In the song's key or its relative. Other keys are tried only to fill the list.
            shifts = [0, 9 if progression.is_minor else 3]
            best = self._wholes(
                asked, changes.best_aligned(pattern, shifts, allowed, top, whole_only=True)[0]
            )
            if _last_score(best, top) < _MOST_FOR_A_PART:
                best = _better(
                    best, self._parts(asked, [0], *changes.best_aligned(pattern, [0], allowed, top))
                )
            if _last_score(best, top) < _FLOORS[OTHER_KEY] + _BANDS[OTHER_KEY]:
                rows = self._changes.get(pattern.vocabulary, False).best_aligned(
                    pattern, [*range(12)], allowed, top, whole_only=True
                )[0]
                best = _better(best, self._wholes(asked, rows))
        else:
            shifts = np.flatnonzero(asked.shifts).tolist()
            rows, aligned = changes.best_aligned(pattern, shifts, allowed, top)
            best = self._wholes(asked, rows[aligned == pattern.best_score])
            if _last_score(best, top) < _MOST_FOR_A_PART:
                best = _better(best, self._parts(asked, shifts, rows, aligned))
        order = sorted(best, key=lambda row: (-best[row][0], self._songs.id_ranks[row]))[:top]
        typed = typed_track(pattern.progression)
        return [self._match(asked, typed, row, *best[row]) for row in order]

    def _wholes(self, asked: _Asked, rows: np.ndarray) -> _Scored:
        """The best of the rows that have the whole progression."""
        areas, rows = self._areas() if asked.by_degree or not asked.keys.all() else None, np.sort(rows)
        found = find_whole(asked.pattern, self._songs, rows, areas, asked.by_degree, asked.shifts, asked.keys)
        scores = _whole_scores(found)
        places = best_first(scores, self._songs.id_ranks[rows], asked.top)
        return {int(rows[place]): (float(scores[place]), found[place]) for place in places}

    def _parts(self, asked: _Asked, shifts: list[int], rows: np.ndarray, aligned: np.ndarray) -> _Scored:
        """The best of the rows by their alignments' scores, and then by their time on the typed chords."""
        pattern, songs = asked.pattern, self._songs
        if asked.by_degree:
            main = main_areas(self._areas(), songs, rows)
            shares = time_on_chords(pattern, songs, rows, main["key"].astype(np.int64) % 12)
            shares *= main["tonic_chance"] ** _KEY_POWER
        else:
            changes, positions = self._changes.get(pattern.vocabulary, False), np.arange(len(pattern.symbols))
            by_shift = transposed_scores(
                positions, changes.sequences, pattern.costs_in(shifts), changes.places[rows]
            )
            shares = time_on_chords(pattern, songs, rows, np.array(shifts)[by_shift.argmax(axis=0)])
        scores = np.round((aligned - 1 + _SHARE_WEIGHT * shares) * _MOST_FOR_A_PART / pattern.best_score, 3)
        places = best_first(scores, songs.id_ranks[rows], asked.top)
        return {int(rows[place]): (float(scores[place]), None) for place in places}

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


def typed_song(progression: Progression, **fields: str) -> Collection:
    """As a chord sheet, in which a wildcard is `X`."""
    labels = [chord_label(chord) if chord else "X" for chord in progression.chords]
    return Collection.of(
        [Song("", [(at, at + 1, label) for at, label in enumerate(labels)], {"timed": False, **fields})]
    )


def typed_track(progression: Progression) -> Track:
    positions = np.arange(len(progression.chords))
    return Track(
        typed_song(progression), 0, positions.astype(np.uint16), np.column_stack((positions, positions))
    )


def _last_score(best: _Scored, top: int) -> float:
    """That of the last of the `top` hits, or 0 if there are not so many."""
    return sorted(score for score, _ in best.values())[-top] if len(best) >= top else 0


def _better(first: _Scored, second: _Scored) -> _Scored:
    return first | {row: found for row, found in second.items() if found[0] > first.get(row, (0,))[0]}


def _whole_scores(found: np.ndarray) -> np.ndarray:
    grades, share = (
        found["grade"],
        np.minimum(found["share"] * found["key_chance"].astype(float) ** _KEY_POWER, 1),
    )
    within = np.where(grades == EXACT, share, _SHARE_WEIGHT * share + _EXACTNESS_WEIGHT * found["exactness"])
    return np.round(_FLOORS[grades] + _BANDS[grades] * within, 3)
