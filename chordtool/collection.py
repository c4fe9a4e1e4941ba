"""Many songs as flat arrays: what a store holds and a search reads."""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, islice
from operator import ne
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chordtool.errors import ChordtoolError
from chordtool.limits import MAX_LABELS, MAX_SECONDS
from chordtool.ragged import Ragged, offsets_of
from chordtool.song import Song, trace_field, without_number

_RAGGED = ("ids", "fields", "starts", "ends", "traces", "bars")  # and `codes`, which depends on the labels
_TOO_MANY_LABELS = f"more than {MAX_LABELS:,} different chord labels"


def encode_id(song_id: str) -> bytes:
    """Lossless for the escapes of names that are not UTF-8, and sorts as the text does."""
    return song_id.encode("utf-8", "surrogatepass")


def decode_id(encoded: bytes) -> str:
    return encoded.decode("utf-8", "surrogatepass")


@dataclass(frozen=True, eq=False)
class Collection:
    """One row a song, in the order added. `codes`, `starts` and `ends` share their offsets."""

    ids: Ragged  # uint8, see `encode_id`
    fields: Ragged  # uint8, a JSON object of the fields that have no column
    timed: np.ndarray  # bool
    labels: tuple[str, ...]
    codes: Ragged  # uint16, into `labels`
    starts: Ragged  # uint32, milliseconds
    ends: Ragged
    traces: Ragged  # uint8; empty for a song that has none
    bars: Ragged  # uint32, the milliseconds at which they start
    id_order: np.ndarray  # int64, the rows sorted by id

    @classmethod
    def of(cls, songs: Iterable[Song]) -> "Collection":
        builder = CollectionBuilder()
        for song in songs:
            builder.add(song)
        return builder.build()

    @classmethod
    def join(cls, parts: Sequence["Collection"]) -> "Collection":
        """All rows of all parts; equal ids are not merged."""
        order, _ = _in_id_order(parts)
        return cls._gather(parts, order)

    @classmethod
    def merge(
        cls, parts: Sequence["Collection"], without: Sequence[int] = ()
    ) -> tuple["Collection", np.ndarray]:
        """Each id's last song, less some rows of the first part, and the row that each had.

        Rows count through all the parts. Labels that fall out of use are dropped.
        """
        order, ids = _in_id_order(parts)
        is_last = np.ones(len(ids), bool)
        is_last[:-1] = np.fromiter(map(ne, ids, islice(ids, 1, None)), bool)
        del ids
        kept = order[is_last & ~np.isin(order, without)]
        merged = cls._gather(parts, kept)
        return merged if len(merged) == len(order) else merged._without_unused_labels(), np.sort(kept)

    @classmethod
    def _gather(cls, parts: Sequence["Collection"], order: np.ndarray) -> "Collection":
        """The rows in `order`, which counts through all the parts and is sorted by id."""
        labels = tuple(dict.fromkeys(label for part in parts for label in part.labels))
        if len(labels) > MAX_LABELS:
            raise ChordtoolError(_TOO_MANY_LABELS)
        bounds = offsets_of([len(part) for part in parts])
        kept = np.zeros(bounds[-1], bool)
        kept[order] = True
        rows = [np.flatnonzero(mask) for mask in np.split(kept, bounds[1:-1])]
        return cls(
            timed=np.concatenate([part.timed for part in parts])[kept],
            labels=labels,
            codes=Ragged.join([part._codes_into(labels) for part in parts], rows),
            id_order=(np.cumsum(kept) - 1)[order],
            **{name: Ragged.join([getattr(part, name) for part in parts], rows) for name in _RAGGED},
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Song]:
        return map(self.song, range(len(self)))

    def id(self, row: int) -> str:
        return decode_id(self.ids[row].tobytes())

    def fields_of(self, row: int) -> dict[str, Any]:
        return json.loads(self.fields[row].tobytes().decode())

    def song(self, row: int) -> Song:
        labels = map(self.labels.__getitem__, self.codes[row].tolist())
        starts, ends = (self.starts[row] / 1000).tolist(), (self.ends[row] / 1000).tolist()
        fields = self.fields_of(row)
        if len(trace := self.traces[row]):
            fields["trace"] = trace_field(trace.tobytes())
        if len(bars := self.bars[row]):
            fields["bars"] = (bars / 1000).tolist()
        return Song(self.id(row), list(zip(starts, ends, labels, strict=True)), fields)

    def bounds_ms(self, rows: np.ndarray) -> np.ndarray:
        """[2, rows]: where each song's first chord starts and its last one ends; 0 if it has none."""
        firsts, stops = self.codes.offsets[rows], self.codes.offsets[rows + 1]
        bounds, filled = np.zeros((2, len(rows)), np.int64), stops > firsts
        bounds[:, filled] = self.starts.values[firsts[filled]], self.ends.values[stops[filled] - 1]
        return bounds

    def find(self, song_id: str) -> int | None:
        """The row with this id."""
        position = bisect_left(self.id_order, song_id, key=self.id)
        if position < len(self) and self.id(self.id_order[position]) == song_id:
            return int(self.id_order[position])
        return None

    def rows_starting(self, prefix: str) -> np.ndarray:
        """The rows whose ids begin so, in id order."""

        def beginning(row: int) -> str:
            return self.id(row)[: len(prefix)]

        order = self.id_order
        return order[bisect_left(order, prefix, key=beginning) : bisect_right(order, prefix, key=beginning)]

    def rows_of_file(self, song_id: str) -> list[int]:
        """The row with this id, or those of the songs numbered after it, as an album's tracks are."""
        rows = [self.find(song_id), *self.rows_starting(f"{song_id}#").tolist()]
        return [
            row for row in rows if row is not None and song_id in (self.id(row), without_number(self.id(row)))
        ]

    @cached_property
    def id_ranks(self) -> np.ndarray:
        """Each row's place in id order: the tie-break that does not depend on insertion order."""
        ranks = np.empty_like(self.id_order)
        ranks[self.id_order] = np.arange(len(self))
        return ranks

    def take(self, rows: ArrayLike) -> "Collection":
        rows = np.asarray(rows, np.int64)
        return Collection(
            timed=self.timed[rows],
            labels=self.labels,
            id_order=np.argsort(self.id_ranks[rows], kind="stable"),
            **{name: getattr(self, name).take(rows) for name in (*_RAGGED, "codes")},
        )

    def section(self, row: int, start_ms: int, end_ms: int) -> "Collection":
        """One song's chords between two times, which keep counting from its start. Its trace stays whole."""
        starts, ends, start_ms = self.starts[row], self.ends[row], max(start_ms, 0)
        chosen = slice(int(np.searchsorted(ends, start_ms, "right")), int(np.searchsorted(starts, end_ms)))
        columns = {
            "codes": self.codes[row][chosen],
            "starts": np.maximum(starts[chosen], np.uint32(start_ms)),
            "ends": np.minimum(ends[chosen], np.uint32(end_ms)),
            **{name: getattr(self, name)[row] for name in ("ids", "fields", "traces", "bars")},
        }
        ragged = {name: Ragged(values, offsets_of([len(values)])) for name, values in columns.items()}
        return Collection(
            timed=self.timed[[row]], labels=self.labels, id_order=np.zeros(1, np.int64), **ragged
        )

    def _codes_into(self, labels: tuple[str, ...]) -> Ragged:
        if labels[: len(self.labels)] == self.labels:
            return self.codes
        code_of = {label: code for code, label in enumerate(labels)}
        recoded = np.array([code_of.get(label, 0) for label in self.labels], np.uint16)
        return Ragged(recoded[self.codes.values], self.codes.offsets)

    def _without_unused_labels(self) -> "Collection":
        used = np.zeros(len(self.labels), bool)
        used[self.codes.values] = True
        labels = tuple(compress(self.labels, used))
        return replace(self, labels=labels, codes=self._codes_into(labels))


class CollectionBuilder:
    """Packs checked songs as they arrive, so that a long stream is never held as Python objects."""

    def __init__(self) -> None:
        self._ids: list[bytes] = []
        self._fields: list[bytes] = []
        self._traces: list[bytes] = []
        self._bars: list[bytes] = []
        self._timed: list[bool] = []
        self._lengths: list[int] = []
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes, self._starts, self._ends = array("H"), array("I"), array("I")

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, song: Song) -> None:
        """Whole or not at all, even on Ctrl-C, so that the songs before it can still be saved."""
        songs, chords, labels = len(self._ids), len(self._codes), len(self._code_of)
        try:
            self._append(song)
        except BaseException:
            del self._ids[songs:], self._fields[songs:], self._timed[songs:], self._lengths[songs:]
            del self._traces[songs:], self._bars[songs:]
            del self._codes[chords:], self._starts[chords:], self._ends[chords:]
            self._code_of = defaultdict(count(labels).__next__, islice(self._code_of.items(), labels))
            raise

    def _append(self, song: Song) -> None:
        starts, ends, labels = zip(*song.chords, strict=True) if song.chords else ((), (), ())
        codes = list(map(self._code_of.__getitem__, labels))
        if len(self._code_of) > MAX_LABELS:
            raise ChordtoolError(_TOO_MANY_LABELS)
        seconds = np.frombuffer(pack(f"{2 * len(codes)}d", *starts, *ends))
        times = np.rint(seconds * 1000).astype(np.uint32).tobytes()
        self._codes.fromlist(codes)
        self._starts.frombytes(times[: len(times) // 2])
        self._ends.frombytes(times[len(times) // 2 :])
        self._lengths.append(len(codes))
        self._timed.append(song.timed)
        columns = {"trace": song.trace, "bars": _packed_bars(song.fields.get("bars"))}
        self._traces.append(columns["trace"])
        self._bars.append(columns["bars"])
        others = {name: value for name, value in song.fields.items() if not columns.get(name)}
        self._fields.append(json.dumps(others).encode())
        self._ids.append(encode_id(song.id))

    def build(self) -> Collection:
        """The arrays are handed over, not copied: use a new builder afterwards."""
        offsets = offsets_of(self._lengths)
        return Collection(
            Ragged.of_bytes(self._ids),
            Ragged.of_bytes(self._fields),
            np.array(self._timed, bool),
            tuple(self._code_of),
            Ragged(np.asarray(self._codes), offsets),
            Ragged(np.asarray(self._starts), offsets),
            Ragged(np.asarray(self._ends), offsets),
            Ragged.of_bytes(self._traces),
            Ragged.of_bytes(self._bars, np.uint32),
            np.array(sorted(range(len(self)), key=self._ids.__getitem__), np.int64),
        )


def _packed_bars(bars: Any) -> bytes:
    """As uint32 milliseconds. Empty for a value that these would not give back exactly."""
    if not isinstance(bars, list) or not all(
        type(bar) in (int, float) and 0 <= bar <= MAX_SECONDS for bar in bars
    ):
        return b""
    starts = np.rint(np.array(bars, float) * 1000).astype(np.uint32)
    return starts.tobytes() if (starts / 1000).tolist() == bars else b""


def _in_id_order(parts: Sequence[Collection]) -> tuple[np.ndarray, list[bytes]]:
    """The rows of all parts sorted by id, and their ids. Each part is in order, so the sort only merges."""
    ids = [song_id for part in parts for song_id in part.ids.to_bytes()]
    firsts = offsets_of([len(part) for part in parts])
    runs = np.concatenate([part.id_order + first for part, first in zip(parts, firsts, strict=False)])
    order = sorted(runs.tolist(), key=ids.__getitem__)
    return np.array(order, np.int64), [ids[row] for row in order]
