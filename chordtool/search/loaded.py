"""One version of a store in memory. With a daemon or without, this is what answers."""

from dataclasses import replace
from typing import Any

from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.song import Song
from chordtool.store.file import read_store


class LoadedStore:
    def __init__(self, path: str) -> None:
        self.store = read_store(path)
        self.searcher = Searcher(self.store.songs)

    def search(self, query: Query) -> list[Hit]:
        if query.song is not None:
            query = replace(query, song=self.store.simplified(query.song))
        return self.searcher.search(query)

    def song(self, song_id: str) -> Song | None:
        row = self.store.songs.find(song_id)
        return None if row is None else self.store.stored(row).exported()

    def info(self) -> dict[str, Any]:
        return self.store.describe()
