"""What the indexer knows of each song, as typed columns beside the songs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from chordtool.collection import decode_id, encode_id
from chordtool.extract.files import kind_of
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.alphabets import ALPHABETS
from chordtool.song import Song
from chordtool.store.source import CHECKSUMS, FINGERPRINT_BYTES, Checksums, FileVersion, Source

# The fields that reading a file can give. Any other was added by a person.
READ_FIELDS = frozenset(
    (*Checksums._fields, "engine", "alphabet", "timed", "warning", "trace", "key_confidence", "songs_in_file")
)
COLUMNS = {
    "state": "u1",
    "edited_chords": "?",
    "edited_fields": "?",
    "engine": "S",
    "alphabet": "S",
    "own_recipe": "?",
    "file_length": "u4",
    "folder_length": "u4",
    "size": "u8",
    "mtime": "f8",
    "ctime": "f8",
    "inode": "u8",
    "fingerprint": f"V{FINGERPRINT_BYTES}",
    "checksums": f"V{CHECKSUMS.size}",
    "beats": "?",
    "midi_method": "S",
    "annotator": "S",
    "commit": "u4",
}
_NO_FINGERPRINT, _NO_CHECKSUMS = bytes(FINGERPRINT_BYTES), bytes(CHECKSUMS.size)
_NO_SOURCE = (0, 0, 0, 0.0, 0.0, 0, _NO_FINGERPRINT, _NO_CHECKSUMS, False, b"", b"")


class State(IntEnum):
    NO_FILE = 0
    IMPORTED = 1  # Its file has never been seen here, so no rescan removes it.
    TRACKED = 2
    ORPHANED = 3  # Its file is gone or unreadable, and it was kept for its edited chords.


class Origin(NamedTuple):
    source: Source | None = None
    state: State = State.NO_FILE
    edited_chords: bool = False
    edited_fields: bool = False
    engine: str | None = None
    alphabet: str | None = None
    own_recipe: bool = False  # It keeps its options and alphabet, rather than following its folder's.

    @classmethod
    def of(cls, song: Song, source: Source | None, state: State, own_recipe: bool = False) -> "Origin":
        """For a song on its way into a store, without its `source` field."""
        engine, alphabet = song.fields.get("engine"), song.fields.get("alphabet")
        edited_chords, edited_fields = False, bool(source) and not READ_FIELDS.issuperset(song.fields)
        if source and source.checksums:
            now = Checksums.of(song)
            edited_chords = now.chords != source.checksums.chords
            edited_fields |= now[1:] != source.checksums[1:]
        return cls(
            source,
            state,
            edited_chords,
            edited_fields,
            engine if engine in ("chordino", "native") and kind_of(song.id) != "midi" else None,
            alphabet if isinstance(alphabet, str) and alphabet in ALPHABETS else None,
            own_recipe,
        )

    @property
    def is_local(self) -> bool:
        """Whether its file has been seen on this machine."""
        return self.state >= State.TRACKED

    @property
    def is_edited(self) -> bool:
        return self.edited_chords or self.edited_fields


@dataclass(frozen=True, eq=False)
class Origins:
    """An `Origin` for each song. `commit` is the number of the commit that last wrote the song."""

    columns: dict[str, np.ndarray]

    @classmethod
    def of(cls, origins: Sequence[Origin]) -> "Origins":
        cells = list(zip(*map(_cells, origins), strict=True)) or [()] * len(COLUMNS)
        return cls(
            {name: np.array(column, COLUMNS[name]) for name, column in zip(COLUMNS, cells, strict=True)}
        )

    @classmethod
    def blank(cls, count: int) -> "Origins":
        return cls({name: np.zeros(count, kind) for name, kind in COLUMNS.items()})

    @classmethod
    def join(cls, parts: Sequence["Origins"], rows: np.ndarray) -> "Origins":
        """The `rows`, which count through all the parts."""
        return cls({name: np.concatenate([part[name] for part in parts])[rows] for name in COLUMNS})

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def at(self, rows: Any, ids: Sequence[str]) -> Iterator[Origin]:
        """Those of some rows, whose songs have these ids."""
        return map(_origin, ids, *(self[name][rows].tolist() for name in COLUMNS))


def _cells(origin: Origin) -> tuple[Any, ...]:
    source, state, edited_chords, edited_fields, engine, alphabet, own_recipe = origin
    file: tuple[Any, ...] = _NO_SOURCE
    if source:
        checksums, options = source.checksums, source.options
        file = (
            *(len(source.path), len(source.folder or ""), *source.version),
            *(source.fingerprint or _NO_FINGERPRINT, checksums.pack() if checksums else _NO_CHECKSUMS),
            *(options.beats, options.midi_method, encode_id(options.annotator or "")),
        )
    return state.value, edited_chords, edited_fields, engine or "", alphabet or "", own_recipe, *file, 0


def _origin(song_id: str, state: int, edited_chords: bool, edited_fields: bool, *cells: Any) -> Origin:
    engine, alphabet, own_recipe, file_length, folder_length, *version, fingerprint, checksums = cells[:-4]
    source = None
    if file_length:
        source = Source(
            song_id[:file_length],
            song_id[:folder_length] or None,
            FileVersion(*version),
            None if fingerprint == _NO_FINGERPRINT else fingerprint,
            _options(*cells[-4:-1]),
            None if checksums == _NO_CHECKSUMS else Checksums.unpack(checksums),
        )
    names = engine.decode() or None, alphabet.decode() or None
    return Origin(source, State(state), edited_chords, edited_fields, *names, own_recipe)


@cache
def _options(beats: bool, midi_method: bytes, annotator: bytes) -> ExtractOptions:
    return ExtractOptions("auto", midi_method.decode(), beats, decode_id(annotator) or None)
