"""One version of a store in memory. With a daemon or without, this is what answers `Questions`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chordtool.errors import OptionError, UsageError
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.harmony.progression import parse_progression
from chordtool.search.filters import is_amount
from chordtool.search.passages.compare import compare
from chordtool.search.passages.scan import scan
from chordtool.search.query import Query, requested_song
from chordtool.search.searcher import Searcher
from chordtool.search.stats_query import StatsQuery
from chordtool.search.typed.vocabulary import has_notes
from chordtool.song import Song
from chordtool.store.file import read_store

Record = dict[str, Any]

_MOST_NAMED = 20


class LoadedStore:
    """Each answer is from a request's JSON to the reply's."""

    def __init__(self, path: str) -> None:
        self.store = read_store(path)
        self.searcher = Searcher(self.store.songs)

    def query(self, body: Any) -> Record:
        query = Query.from_record(body)
        if query.song is not None:
            query = replace(query, song=self.store.simplified(query.song))
        return {"hits": [hit.record() for hit in self.searcher.search(query)]}

    def stats(self, body: Any) -> Record:
        return {"progressions": [row._asdict() for row in self.searcher.stats(StatsQuery.from_record(body))]}

    def scan(self, body: Any) -> Record:
        song, max_expect = self._song(_field(body, "song", str | dict)), _max_expect(body)
        return {"songs": [row._asdict() for row in scan(self.searcher.versions, song, max_expect)]}

    def compare(self, body: Any) -> Record:
        a, b = (self._song(_field(body, name, str | dict)) for name in "ab")
        found = compare(a, b, self.searcher.versions, _max_expect(body), body.get("show") is True)
        return {"passages": [passage._asdict() for passage in found]}

    def song(self, body: Any) -> Record:
        row = self.store.songs.find(_field(body, "id", str))
        return {"song": None if row is None else self.store.stored(row).exported().record()}

    def named(self, body: Any) -> Record:
        songs, rows = self.store.songs, self.searcher.tags.rows_named(_field(body, "words", str))
        first = sorted(rows, key=songs.id_ranks.__getitem__)[:_MOST_NAMED]
        return {"total": len(rows), "ids": [*map(songs.id, first)]}

    def absent(self, body: Any) -> Record:
        typed = dict.fromkeys(filter(None, parse_progression(_field(body, "progression", str)).chords))
        stored = {chord._replace(root=0) for chord in map(parse_label, self.store.songs.labels) if chord}
        absent = (
            chord for chord in typed if not any(has_notes(each, chord._replace(root=0)) for each in stored)
        )
        return {"chords": [*map(chord_label, absent)]}

    def info(self, body: Any = None) -> Record:
        return self.store.describe()

    def _song(self, given: Any) -> Song:
        return (
            self.searcher.stored(given)
            if isinstance(given, str)
            else self.store.simplified(requested_song(given))
        )


ANSWERS: dict[str, Callable[[LoadedStore, Any], Record]] = {
    name: getattr(LoadedStore, name)
    for name in ("info", "query", "stats", "scan", "compare", "song", "named", "absent")
}


def _field(body: Any, name: str, kind: Any) -> Any:
    if not isinstance(body, dict) or not isinstance(body.get(name), kind):
        raise UsageError(f"the request is a JSON object with the field '{name}'")
    return body[name]


def _max_expect(body: Record) -> float | None:
    if (value := body.get("max_expect")) is not None and not is_amount(value):
        raise OptionError("max-expect takes a number that is not negative")
    return value
