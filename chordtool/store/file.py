"""The store as an HDF5 file. docs/store.md gives the layout."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.ragged import Ragged
from chordtool.song import TRACE_ALPHABET
from chordtool.store.atomic import locked, replacing
from chordtool.store.contents import FORMAT_VERSION, Store
from chordtool.store.origins import COLUMNS, Origins
from chordtool.store.settings import Settings
from chordtool.store.stamp import Stamp, is_store, store_stamp

FORMAT = b"chordtool store"
# For each ragged column of a Collection, the datasets of its values and of its offsets.
_RAGGED = {
    "ids": ("songs/id_bytes", "songs/id_offsets"),
    "fields": ("songs/field_bytes", "songs/field_offsets"),
    "codes": ("chords/code", "songs/chord_offsets"),
    "starts": ("chords/start_ms", "songs/chord_offsets"),
    "ends": ("chords/end_ms", "songs/chord_offsets"),
    "traces": ("traces/symbol", "songs/trace_offsets"),
    "bars": ("bars/start_ms", "songs/bar_offsets"),
}
_MUSIC = ("chords/", "traces/", "bars/")
_BLOCK = 1 << 18  # values checked at a time, while they are still in the processor's cache


def read_store(path: str, *, music: bool = True) -> Store:
    """The whole store, checked. Without `music`, its chords, traces and bars are checked but not kept."""
    with _opened(path) as (root, stamp):
        version, datasets = int(root.attrs["format_version"]), dict[str, np.ndarray]()

        def read(name: str) -> np.ndarray:
            if name not in datasets:
                datasets[name] = _read_checked(root[name], keep=music or not name.startswith(_MUSIC))
            return datasets[name]

        count = len(read("songs/timed"))
        if version == 1:
            datasets |= {"traces/symbol": np.empty(0, np.uint8), "bars/start_ms": np.empty(0, np.uint32)}
            datasets |= dict.fromkeys(
                ("songs/trace_offsets", "songs/bar_offsets"), np.zeros(count + 1, np.int64)
            )
            datasets |= {f"origins/{name}": column for name, column in Origins.blank(count).columns.items()}
        songs = Collection(
            timed=read("songs/timed").view(bool),
            labels=tuple(label.decode() for label in read("labels").tolist()),
            id_order=read("songs/id_order"),
            **{name: Ragged(read(values), read(offsets)) for name, (values, offsets) in _RAGGED.items()},
        )
        origins = Origins({name: read(f"origins/{name}") for name in COLUMNS})
        return Store(songs, origins, Settings.from_record(json.loads(read("settings")[0])), stamp, version)


def describe_store(path: str) -> dict[str, Any]:
    return read_store(path, music=False).describe()


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Keeps other writers waiting, so that the store can be read, changed and saved."""
    try:
        with locked(path):
            yield
    except OSError as error:
        raise ChordtoolError(f"{path}: cannot be written: {error.strerror or error}") from None


def save_store(path: str, store: Store) -> Store:
    """Replaces the file, within `writing`. Returns the store with its new stamp."""
    songs = store.songs
    datasets = {
        "settings": np.array([json.dumps(store.settings.record()).encode()]),
        "labels": np.array([label.encode() for label in songs.labels], bytes),
        "songs/id_order": songs.id_order,
        "songs/timed": songs.timed.view(np.uint8),
        **{f"origins/{name}": column for name, column in store.origins.columns.items()},
    }
    for name, (values, offsets) in _RAGGED.items():
        datasets |= {values: getattr(songs, name).values, offsets: getattr(songs, name).offsets}
    # HDF5 1.8's structures are the oldest that carry checksums of their own.
    with replacing(path) as file, h5py.File(file, "w", libver=("v108", "v108")) as root:
        root.attrs["format"] = np.bytes_(FORMAT)
        root.attrs["format_version"] = FORMAT_VERSION
        for name, column in datasets.items():
            root.create_dataset(name, data=column).attrs["crc32"] = np.uint32(zlib.crc32(column.data))
        root["traces/symbol"].attrs["alphabet"] = np.bytes_(TRACE_ALPHABET)
    return replace(store, stamp=store_stamp(path), format_version=FORMAT_VERSION)


def write_store(path: str, songs: Collection) -> None:
    """Makes these songs, whose ids differ, all that the store holds."""
    with writing(path):
        save_store(path, Store(songs, Origins.blank(len(songs))))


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
            if (version := int(root.attrs["format_version"])) not in range(1, FORMAT_VERSION + 1):
                raise ChordtoolError(
                    f"{path}: the store has format version {version}, and this chordtool reads up to "
                    f"{FORMAT_VERSION}: a newer one is needed"
                )
            yield root, store_stamp(file.fileno())
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise ChordtoolError(f"{path}: the store is damaged: {error}") from None


def _read_checked(dataset: h5py.Dataset, keep: bool) -> np.ndarray:
    if keep:
        values = np.empty(dataset.shape, dataset.dtype)
        if len(values):  # h5py 3.11 cannot read nothing.
            dataset.read_direct(values)
        checksum = zlib.crc32(values.data)
    else:
        values, checksum = np.empty(0, dataset.dtype), 0
        for start in range(0, len(dataset), _BLOCK):
            checksum = zlib.crc32(dataset[start : start + _BLOCK], checksum)
    if checksum != dataset.attrs["crc32"]:
        raise ValueError(f"wrong checksum for {dataset.name}")
    return values
