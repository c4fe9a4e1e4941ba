"""Answers queries on one collection. What a kind of search derives from it is built at first use."""

import math

import numpy as np

from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.harmony.key_names import key_number
from chordtool.harmony.progression import parse_progression
from chordtool.limits import MAX_TOP
from chordtool.ragged import Ragged
from chordtool.search.derived import Derived
from chordtool.search.filters import Filters
from chordtool.search.hit import Hit
from chordtool.search.key_areas import key_areas
from chordtool.search.match import Match
from chordtool.search.plain import PlainSearch, encoding_of
from chordtool.search.query import Query, check_length
from chordtool.search.stats import Statistics
from chordtool.search.stats_query import Statistic, StatsQuery
from chordtool.search.tags import Tags
from chordtool.search.typed.ranking import ProgressionSearch, typed_song
from chordtool.search.versions.made_up import made_up_song
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import played_seconds, traced_seconds
from chordtool.song import Song, clock, section

_DEEPENING = 8  # times as many hits are sought, each time that the filters leave too few


class Searcher:
    """Safe to share between threads."""

    def __init__(self, songs: Collection) -> None:
        self.songs, self.tags = songs, Tags(songs)
        self._areas = Derived(lambda: key_areas(songs))
        self._progressions = ProgressionSearch(songs, self._areas.get)
        self._versions = Derived(lambda: VersionSearch(songs))
        self._statistics = Derived(lambda: Statistics(songs, self.areas))
        self._plain = Derived(lambda scoring: PlainSearch(songs, scoring))

    @property
    def versions(self) -> VersionSearch:
        return self._versions.get()

    @property
    def areas(self) -> Ragged:
        return self._areas.get()

    def warm(self) -> None:
        """Builds what the default rankings need, and loads their kernels."""
        for query in (Query("C G Am F"), Query("I bV #iv° N"), Query(song=made_up_song(0))):
            self.search(query)
        self.stats(StatsQuery(length=1))

    def search(self, query: Query) -> list[Hit]:
        """Some filters judge a hit and not its song, so the search goes deeper until enough hits pass."""
        allowed, depth, shifts, keys = self.allowed(query), query.top, query.shifts(), query.keys()
        while True:
            matches = self._matches(query, allowed, depth)
            good = [match for match in matches if query.admits(match.score, match.expect)]
            kept = [match for match in good if shifts[match.transpose]]
            areas = key_areas(self.songs.take([match.song.row for match in kept]))
            keyed = [(match, match.key(areas[at])) for at, match in enumerate(kept)]
            keyed = [(match, key) for match, key in keyed if (not query.key if key is None else keys[key])]
            if len(keyed) >= query.top or len(good) < depth or depth == MAX_TOP:
                return [
                    match.hit(rank, key, query.show)
                    for rank, (match, key) in enumerate(keyed[: query.top], 1)
                ]
            depth = min(_DEEPENING * depth, MAX_TOP)

    def stats(self, query: StatsQuery) -> list[Statistic]:
        return self._statistics.get().count(query, self.allowed(query))

    def allowed(self, filters: Filters) -> np.ndarray | None:
        """Which songs pass the filters. None if there are no filters."""
        masks = self.tags.masks(filters)
        if filters.key:
            found = np.flatnonzero(self.areas.values["key"] == key_number(filters.key))
            masks.append(np.zeros(len(self.songs), bool))
            masks[-1][np.searchsorted(self.areas.offsets, found, "right") - 1] = True
        return np.logical_and.reduce(masks) if masks else None

    def ranking(
        self, song: Song, top: int, scoring: Scoring | None = None, exhaustive: bool = False
    ) -> np.ndarray:
        """Just the rows of the songs that `search` would list for this one."""
        alone, own_row = Collection.of([song]), self.songs.find(song.id)
        if scoring:
            return self._plain_search(scoring).ranking(alone, own_row, scoring, top)
        return self.versions.ranking(alone, own_row, top, exhaustive)

    def stored(self, song_id: str) -> Song:
        row = self.songs.find(song_id)
        if row is None:
            raise ChordtoolError(f"{song_id}: the store has no song with this id")
        return self.songs.song(row)

    def _matches(self, query: Query, allowed: np.ndarray | None, top: int) -> list[Match]:
        if query.progression is not None:
            progression = parse_progression(query.progression)
            if not query.scoring:
                return self._progressions.search(progression, query, allowed, top)
            return self._plain_search(query.scoring).search(
                typed_song(progression.merged()), None, query.scoring, top, False, allowed
            )
        song = query.song or self.stored(query.like or "")
        alone, own_row = Collection.of([_asked_part(song, query)]), self.songs.find(song.id)
        if not played_seconds(alone) and (query.scoring or not traced_seconds(alone)):
            span = (
                f" there: it runs from {clock(song.chords[0][0])} to {clock(song.chords[-1][1])}"
                if query.has_section and song.chords
                else ""
            )
            raise ChordtoolError(f"{song.id}: it has no chords to search by{span}")
        if own_row is None and (tracks := self.songs.rows_of_file(song.id)):
            allowed = ~np.isin(np.arange(len(self.songs)), tracks) & (True if allowed is None else allowed)
        if query.scoring:
            return self._plain_search(query.scoring).search(alone, own_row, query.scoring, top, True, allowed)
        return self.versions.search(alone, own_row, top, query.exhaustive, allowed)

    def _plain_search(self, scoring: Scoring) -> PlainSearch:
        return self._plain.get(scoring, key=encoding_of(scoring))


def _asked_part(song: Song, query: Query) -> Song:
    if query.has_section:
        if not song.timed:
            raise ChordtoolError(f"{song.id}: a chord sheet has no times to take a section by")
        song = section(song, query.from_ or 0, math.inf if query.to is None else query.to)
    check_length(song)
    return song
