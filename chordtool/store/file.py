"""The store as an HDF5 file. docs/store.md gives the layout."""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import h5py
import numpy as np

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.alphabets import simplify_song
from chordtool.ragged import Ragged
from chordtool.song import Song
from chordtool.store.atomic import locked, replacing
from chordtool.store.settings import Settings
from chordtool.store.stamp import Stamp, is_store, store_stamp

FORMAT = b"chordtool store"
FORMAT_VERSION = 1
_CHORD_COLUMNS = ("chords/code", "chords/start_ms", "chords/end_ms")
_BLOCK = 1 << 18  # values checked at a time, while they are still in the processor's cache


@dataclass(frozen=True)
class Store:
    songs: Collection
    settings: Settings
    stamp: Stamp  # of the very file that was read

    @property
    def engine(self) -> str | None:
        return self.settings.engine

    @property
    def alphabet(self) -> str | None:
        return self.settings.alphabet

    @property
    def options(self) -> ExtractOptions:
        """How to read a file that is to be compared with these songs."""
        return replace(self.settings.options, engine=self.engine or "auto")

    def simplified(self, song: Song) -> Song:
        """A song from outside, in the alphabet of these songs."""
        return simplify_song(song, self.alphabet) if self.alphabet else song

    def describe(self) -> dict[str, Any]:
        """What `info` says."""
        settings = self.settings.record()
        failures = sorted(settings.pop("failures").items())
        return {
            "songs": len(self.songs),
            "chords": int(self.songs.codes.offsets[-1]),
            "labels": len(self.songs.labels),
            "format_version": FORMAT_VERSION,
            **settings,
            "folders": sorted(settings["folders"]),
            "failed": [{"path": path, "cause": why["cause"]} for path, why in failures if why["cause"]],
        }


def read_store(path: str, *, chords: bool = True) -> Store:
    """The whole store, checked. With `chords` false they are checked but not kept, nor to be used."""
    with _opened(path) as (root, stamp):

        def read(name: str) -> np.ndarray:
            return _read_checked(root[name], keep=chords or name not in _CHORD_COLUMNS)

        offsets = read("songs/chord_offsets")
        codes, starts, ends = (Ragged(read(name), offsets) for name in _CHORD_COLUMNS)
        songs = Collection(
            ids=Ragged(read("songs/id_bytes"), read("songs/id_offsets")),
            fields=Ragged(read("songs/field_bytes"), read("songs/field_offsets")),
            timed=read("songs/timed").view(bool),
            labels=tuple(label.decode() for label in read("labels").tolist()),
            codes=codes,
            starts=starts,
            ends=ends,
            id_order=read("songs/id_order"),
        )
        return Store(songs, Settings.from_record(json.loads(read("settings")[0])), stamp)


def describe_store(path: str) -> dict[str, Any]:
    return read_store(path, chords=False).describe()


def change_store(path: str, change: Callable[[Store], tuple[Collection, Settings]]) -> Stamp:
    """Applies `change` to the store as it is now, or to an empty one, while other writers wait."""
    try:
        with locked(path):
            songs, settings = change(read_store(path) if os.path.exists(path) else empty_store())
            with replacing(path) as file:
                _write(file, songs, settings)
            return store_stamp(path)
    except OSError as error:
        raise ChordtoolError(f"{path}: cannot be written: {error.strerror or error}") from None


def write_store(path: str, songs: Collection) -> None:
    """Makes these songs, whose ids differ, all that the store holds."""
    change_store(path, lambda _: (songs, Settings()))


def empty_store() -> Store:
    return Store(Collection.of([]), Settings(), ())


@contextmanager
def _opened(path: str) -> Iterator[tuple[h5py.File, Stamp]]:
    foreign = ChordtoolError(f"{path}: not a chordtool store")
    try:
        os.stat(path)
        if not is_store(path):
            raise foreign
    except OSError as error:
        raise ChordtoolError(f"{path}: {error.strerror}") from None
    try:
        # Through a file object, HDF5 takes no lock, and other threads run while it reads.
        with open(path, "rb") as file, h5py.File(file) as root:
            if not np.array_equal(root.attrs.get("format"), FORMAT):
                raise foreign
            if (version := int(root.attrs["format_version"])) != FORMAT_VERSION:
                raise ChordtoolError(
                    f"{path}: the store has format version {version}, and this chordtool reads "
                    f"{FORMAT_VERSION}: a newer one is needed"
                )
            yield root, store_stamp(file.fileno())
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise ChordtoolError(f"{path}: the store is damaged: {error}") from None


def _read_checked(dataset: h5py.Dataset, keep: bool) -> np.ndarray:
    if keep:
        values = np.empty(dataset.shape, dataset.dtype)
        dataset.read_direct(values)
        checksum = zlib.crc32(values.data)
    else:
        values, checksum = np.empty(0, dataset.dtype), 0
        for start in range(0, len(dataset), _BLOCK):
            checksum = zlib.crc32(dataset[start : start + _BLOCK], checksum)
    if checksum != dataset.attrs["crc32"]:
        raise ValueError(f"wrong checksum for {dataset.name}")
    return values


def _write(file: Any, songs: Collection, settings: Settings) -> None:
    columns = {
        "settings": np.array([json.dumps(settings.record()).encode()]),
        "labels": np.array([label.encode() for label in songs.labels], bytes),
        "songs/id_bytes": songs.ids.values,
        "songs/id_offsets": songs.ids.offsets,
        "songs/id_order": songs.id_order,
        "songs/field_bytes": songs.fields.values,
        "songs/field_offsets": songs.fields.offsets,
        "songs/timed": songs.timed.view(np.uint8),
        "songs/chord_offsets": songs.codes.offsets,
        **dict(
            zip(_CHORD_COLUMNS, (songs.codes.values, songs.starts.values, songs.ends.values), strict=True)
        ),
    }
    # HDF5 1.8's structures are the oldest that carry checksums of their own.
    with h5py.File(file, "w", libver=("v108", "v108")) as root:
        root.attrs["format"] = np.bytes_(FORMAT)
        root.attrs["format_version"] = FORMAT_VERSION
        for name, values in columns.items():
            root.create_dataset(name, data=values).attrs["crc32"] = np.uint32(zlib.crc32(values.data))
