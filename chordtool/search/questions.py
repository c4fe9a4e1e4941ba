"""What can be asked of a store, whether a daemon answers or this process does. Needs no numpy."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from chordtool.search.hit import Hit
from chordtool.search.passages.rows import Appearance, Passage
from chordtool.search.query import Query, song_request
from chordtool.search.stats_query import Statistic, StatsQuery
from chordtool.song import Song


class Named(NamedTuple):
    """The songs that some words pick out."""

    total: int
    ids: list[str]  # the first few


class Questions(ABC):
    """docs/daemon.md gives each question's JSON."""

    @abstractmethod
    def _ask(self, name: str, body: Any = None) -> Any: ...

    def search(self, query: Query) -> list[Hit]:
        return [Hit.from_record(hit) for hit in self._ask("query", query.record())["hits"]]

    def stats(self, query: StatsQuery) -> list[Statistic]:
        return [Statistic(**_with_tuples(row)) for row in self._ask("stats", query.record())["progressions"]]

    def scan(self, song: Song | str, max_expect: float | None = None) -> list[Appearance]:
        """Here and below, a string is a stored song's id."""
        rows = self._ask("scan", {"song": _given(song), "max_expect": max_expect})["songs"]
        return [Appearance(**row) for row in rows]

    def compare(
        self, a: Song | str, b: Song | str, max_expect: float | None = None, show: bool = False
    ) -> list[Passage]:
        rows = self._ask("compare", {"a": _given(a), "b": _given(b), "max_expect": max_expect, "show": show})
        return [Passage(**_with_tuples(row)) for row in rows["passages"]]

    def song(self, song_id: str) -> Song | None:
        record = self._ask("song", {"id": song_id})["song"]
        return record and Song(record.pop("id"), list(map(tuple, record.pop("chords"))), record)

    def named(self, words: str) -> Named:
        return Named(**self._ask("named", {"words": words}))

    def absent_chords(self, progression: str) -> list[str]:
        """The labels of those of its chords that no stored song has on any root."""
        return self._ask("absent", {"progression": progression})["chords"]

    def info(self) -> dict[str, Any]:
        return self._ask("info")


def _given(song: Song | str) -> Any:
    return song if isinstance(song, str) else song_request(song)


def _with_tuples(record: dict[str, Any]) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in record.items()}
