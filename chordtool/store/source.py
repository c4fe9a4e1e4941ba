"""The `source` of a song: which version of which file it was read from, and what the reading gave."""

import hashlib
import json
import os
import struct
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from chordtool import heartbeat
from chordtool.extract.albums import cue_sheet_of
from chordtool.extract.options import MIDI_METHODS, ExtractOptions
from chordtool.harmony.alphabets import simplify_song
from chordtool.paths import as_prefix, os_path
from chordtool.song import Song, Span, without_number

FINGERPRINT_BYTES = 16
_DEFAULTS = ExtractOptions()


class FileVersion(NamedTuple):
    """What the file system says of a file. Programs can put `mtime` back, but not `ctime`."""

    size: int
    mtime: float
    ctime: float
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileVersion":
        return cls(status.st_size, status.st_mtime, status.st_ctime, status.st_ino)

    @classmethod
    def at(cls, path: str, status: os.stat_result | None = None) -> "FileVersion":
        """For a path as the system spells it. An album's cue sheet counts as part of its audio file."""
        version = cls.of(status or os.stat(path))
        if cue := cue_sheet_of(path):
            with suppress(OSError):
                sheet = cls.of(os.stat(cue.path))
                mtime, ctime = max(version.mtime, sheet.mtime), max(version.ctime, sheet.ctime)
                return cls(version.size + sheet.size, mtime, ctime, version.inode)
        return version

    def same_as(self, other: "FileVersion") -> bool:
        """Leaves out the inode, which some drives number anew at each mount."""
        return self[:3] == other[:3]


class Checksums(NamedTuple):
    """CRC-32s of the parts of a song that a reader gives and a person may correct."""

    chords: int
    title: int
    artist: int
    key: int
    tempo: int
    bars: int

    @classmethod
    def of(cls, song: Song) -> "Checksums":
        return cls(
            chords_checksum(song.chords), *(_checksum(song.fields.get(name)) for name in cls._fields[1:])
        )

    @classmethod
    def unpack(cls, packed: bytes) -> "Checksums":
        return cls._make(CHECKSUMS.unpack(packed))

    def pack(self) -> bytes:
        return CHECKSUMS.pack(*self)


CHECKSUMS = struct.Struct(f">{len(Checksums._fields)}I")


def chords_checksum(chords: Sequence[Span]) -> int:
    """Of the labels, and of the times as a store keeps them."""
    times = [round(time * 1000) for start, end, _ in chords for time in (start, end)]
    labels = " ".join([label for _, _, label in chords])
    return zlib.crc32(labels.encode(), zlib.crc32(struct.pack(f"<{len(times)}q", *times)))


def _checksum(value: Any) -> int:
    """The same for 120 and 120.0, since programs that pass JSON on write either."""
    if value is None or isinstance(value, str):
        return zlib.crc32(ascii(value).encode())
    return zlib.crc32(ascii(json.loads(json.dumps(value), parse_int=float)).encode())


class Source(NamedTuple):
    path: str
    folder: str | None  # the one given; None for a file that was named outright
    version: FileVersion
    fingerprint: bytes | None
    options: ExtractOptions  # without the engine, which is a field of the song
    checksums: Checksums | None = None  # of the song as it was read; the first release recorded none

    def record(self) -> dict[str, Any]:
        fingerprint = self.fingerprint and self.fingerprint.hex()
        record = {"folder": self.folder, **self.version._asdict(), "fingerprint": fingerprint}
        options = vars(self.options).items()
        if chosen := {name: value for name, value in options if value != getattr(_DEFAULTS, name)}:
            record["options"] = chosen
        if self.checksums:
            record |= {"path": self.path, "checksums": self.checksums.pack().hex()}
        return record

    @classmethod
    def from_record(cls, record: Any, path: str) -> "Source | None":
        """None unless `record()` gave this for that path. A stream may use the field for something else."""
        try:
            size, inode = (int(record[name]) % 2**64 for name in ("size", "inode"))
            source = cls(
                path,
                record["folder"],
                FileVersion(size, float(record["mtime"]), float(record["ctime"]), inode),
                record["fingerprint"] and bytes.fromhex(record["fingerprint"]),
                _options(record["options"]) if "options" in record else _DEFAULTS,
                Checksums.unpack(bytes.fromhex(record["checksums"])) if "checksums" in record else None,
            )
            is_placed = path.startswith("/") and (
                source.folder is None or path.startswith(as_prefix(source.folder))
            )
            is_whole = source.fingerprint is None or len(source.fingerprint) == FINGERPRINT_BYTES
            is_exact = source.record() == {name: value for name, value in record.items() if name != "edited"}
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError, struct.error):
            return None
        return source if is_placed and is_whole and is_exact else None


def _options(record: Any) -> ExtractOptions:
    """Checked, since a store will read files with them. They may come from any stream."""
    options = ExtractOptions(**record)
    types = type(options.beats) is bool and isinstance(options.annotator, str | None)
    if not types or options.midi_method not in MIDI_METHODS or "engine" in record:
        raise ValueError(record)
    return options


def source_of(song: Song) -> Source | None:
    """What the song's `source` field claims, unless the song has since been given another id."""
    record = song.fields.get("source")
    if not record:
        return None
    source = Source.from_record(record, song.id)
    return (
        source
        or ("songs_in_file" in song.fields and Source.from_record(record, without_number(song.id)))
        or None
    )


def with_source(song: Song, source: Source) -> Song:
    """The song, declared to be just what was read from that source."""
    record = source._replace(checksums=Checksums.of(song)).record()
    return replace(song, fields={**song.fields, "source": record})


def without_source(song: Song) -> Song:
    return Song(
        song.id, song.chords, {name: value for name, value in song.fields.items() if name != "source"}
    )


def simplified(song: Song, alphabet: str | None) -> Song:
    """`simplify_song`, with the song's checksum kept in step, so that this is not taken for an edit."""
    if alphabet is None:
        return song
    simple, source = simplify_song(song, alphabet), source_of(song)
    if not (source and source.checksums) or source.checksums.chords != chords_checksum(song.chords):
        return simple
    checksums = source.checksums._replace(chords=chords_checksum(simple.chords))
    record = song.fields["source"] | {"checksums": checksums.pack().hex()}
    return replace(simple, fields={**simple.fields, "source": record})


def settled_version(path: str) -> FileVersion:
    """The file's version, once the clock has ticked, so that any later change will give another."""
    version = FileVersion.at(os_path(path))
    tick = 2.0 if version.ctime.is_integer() else 0.02
    age = time.time() - version.ctime
    if abs(age) < tick:
        time.sleep(tick - age)
    return version


def fingerprint_of(path: str, version: FileVersion) -> bytes | None:
    """A hash of every byte, since two takes can share their start and end. None if the file has changed."""
    digest, cue = hashlib.sha256(), cue_sheet_of(os_path(path))
    for part in [os_path(path), *([cue.path] if cue else [])]:
        with open(part, "rb", buffering=0) as file:
            while block := file.read(1 << 18):
                digest.update(block)
                heartbeat.send()
    is_same = version.same_as(FileVersion.at(os_path(path)))
    return digest.digest()[:FINGERPRINT_BYTES] if is_same else None
