"""Answers queries on one collection. What a kind of search derives from it is built at first use."""

from collections.abc import Callable, Hashable
from itertools import groupby
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.harmony.labels import chord_label
from chordtool.harmony.progression import parse_progression
from chordtool.search.hit import Hit
from chordtool.search.match import Match
from chordtool.search.plain import PlainSearch, encoding_of
from chordtool.search.progressions import ProgressionSearch
from chordtool.search.query import Query, check_length
from chordtool.search.versions.made_up import made_up_song
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import played_seconds, traced_seconds
from chordtool.song import Song

Derived = TypeVar("Derived")


class _Latest(Generic[Derived]):
    """Keeps the last thing built, and builds it once however many threads ask."""

    def __init__(self, build: Callable[..., Derived]) -> None:
        self._build = build
        self._lock = Lock()
        self._kept: dict[Hashable, Derived] = {}

    def get(self, *arguments: Any, key: Hashable = None) -> Derived:
        with self._lock:
            if key not in self._kept:
                self._kept.clear()
                self._kept[key] = self._build(*arguments)
            return self._kept[key]


class Searcher:
    """Safe to share between threads."""

    def __init__(self, songs: Collection) -> None:
        self.songs = songs
        self._progressions = _Latest(ProgressionSearch)
        self._versions = _Latest(VersionSearch)
        self._plain = _Latest(PlainSearch)

    @property
    def versions(self) -> VersionSearch:
        return self._versions.get(self.songs)

    def warm(self) -> None:
        """Builds what the default rankings need, and loads their kernels."""
        self.search(Query("C G Am F"))
        self.search(Query(song=made_up_song(0)))

    def search(self, query: Query) -> list[Hit]:
        matches = self._matches(query)
        if query.max_expect is not None:
            matches = [match for match in matches if (match.expect or 0) <= query.max_expect]
        return [match.hit(rank, query.show) for rank, match in enumerate(matches, 1)]

    def ranking(
        self, song: Song, top: int, scoring: Scoring | None = None, exhaustive: bool = False
    ) -> np.ndarray:
        """Just the rows of the songs that `search` would list for this one."""
        alone, own_row = _alone(song), self.songs.find(song.id)
        if scoring:
            return self._plain_search(scoring).ranking(alone, own_row, scoring, top)
        return self.versions.ranking(alone, own_row, top, exhaustive)

    def _matches(self, query: Query) -> list[Match]:
        if query.progression is not None:
            typed = _alone(_as_song(query.progression))
            if query.scoring:
                return self._plain_search(query.scoring).search(typed, None, query.scoring, query.top, False)
            return self._progressions.get(self.songs).search(typed, query.top)
        song = query.song or self._stored(query.like or "")
        alone, own_row = _alone(song), self.songs.find(song.id)
        if not played_seconds(alone) and (query.scoring or not traced_seconds(alone)):
            raise ChordtoolError(f"{song.id}: it has no chords to search by")
        if query.scoring:
            return self._plain_search(query.scoring).search(alone, own_row, query.scoring, query.top, True)
        return self.versions.search(alone, own_row, query.top, query.exhaustive)

    def _plain_search(self, scoring: Scoring) -> PlainSearch:
        return self._plain.get(self.songs, scoring, key=encoding_of(scoring))

    def _stored(self, song_id: str) -> Song:
        row = self.songs.find(song_id)
        if row is None:
            raise ChordtoolError(f"{song_id}: the store has no song with this id")
        song = self.songs.song(row)
        check_length(song)
        return song


def _alone(song: Song) -> Collection:
    return Collection.of([song])


def _as_song(progression: str) -> Song:
    chords = [chord for chord, _ in groupby(parse_progression(progression))]
    return Song("", [(i, i + 1, chord_label(chord)) for i, chord in enumerate(chords)], {"timed": False})
