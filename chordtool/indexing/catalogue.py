"""What a store knows of files. Only the entries asked for are parsed, as there may be a million."""

import json
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import numpy as np

from chordtool.collection import Collection, decode_id
from chordtool.inputs.source import Source, as_prefix
from chordtool.store.file import Store
from chordtool.store.settings import Failure

_SIZE = re.compile(rb'"size": (\d{1,19})')


class Record(NamedTuple):
    """A file as it was last read: it gave a song, or else a failure."""

    path: str
    source: Source
    engine: Any = None
    alphabet: Any = None
    failure: Failure | None = None


def source_at(songs: Collection, row: int) -> Source | None:
    return Source.from_record(songs.fields_of(row).get("source"))


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._songs = store.songs
        self._failures = {
            path: Record(path, source, failure=failure)
            for path, failure in store.settings.failures.items()
            if (source := Source.from_record(failure.source))
        }

    def has_song(self, song_id: str) -> bool:
        return self._songs.find(song_id) is not None

    def at(self, paths: Iterable[str]) -> dict[str, Record]:
        paths = list(paths)
        rows = [row for path in paths if (row := self._songs.find(path)) is not None]
        return {path: self._failures[path] for path in paths if path in self._failures} | self._records(rows)

    def below(self, folder: str) -> dict[str, Record]:
        prefix = as_prefix(folder)
        failures = {path: record for path, record in self._failures.items() if path.startswith(prefix)}
        return failures | self._records(self._songs.rows_starting(prefix))

    def songs_below(self, folder: str) -> int:
        return len(self._songs.rows_starting(as_prefix(folder)))

    def of_sizes(self, sizes: Container[int]) -> list[Record]:
        fields = self._songs.fields
        places = [found.start() for found in _SIZE.finditer(fields.values.data) if int(found[1]) in sizes]
        records = self._failures | self._records(np.searchsorted(fields.offsets, places, "right") - 1)
        return [record for record in records.values() if record.source.version.size in sizes]

    def _records(self, rows: Any) -> dict[str, Record]:
        """Songs that came with no source have none: no rescan answers for them."""
        rows = np.unique(np.asarray(rows, np.int64))
        ids, texts = self._songs.ids.take(rows).to_bytes(), self._songs.fields.take(rows).to_bytes()
        records = {}
        for path, fields in zip(map(decode_id, ids), json.loads(b"[%b]" % b",".join(texts)), strict=True):
            if source := Source.from_record(fields.get("source")):
                records[path] = Record(path, source, fields.get("engine"), fields.get("alphabet"))
        return records
