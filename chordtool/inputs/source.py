"""The `source` of a song: which version of which file it was read from, and how."""

import hashlib
import os
import time
from typing import Any, NamedTuple

from chordtool.extract.options import MIDI_METHODS, ExtractOptions
from chordtool.extract.pulse import beat

_DEFAULTS = ExtractOptions()
_TEXT_OR_NONE = (str, type(None))


class Version(NamedTuple):
    """What the file system says of a file. Programs can put `mtime` back, but not `ctime`."""

    size: int
    mtime: float
    ctime: float
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Version":
        return cls(status.st_size, status.st_mtime, status.st_ctime, status.st_ino)

    def same_as(self, other: "Version") -> bool:
        """Leaves out the inode, which some drives number anew at each mount."""
        return self[:3] == other[:3]


class Source(NamedTuple):
    folder: str | None  # None for a file that was named outright
    version: Version
    fingerprint: str | None
    options: ExtractOptions  # without the engine, which is a field of the song

    def folder_of(self, song_id: str) -> str | None:
        """The folder, unless the song has since been given an id that is not below it."""
        folder = self.folder
        return folder if folder and folder[0] == "/" and song_id.startswith(as_prefix(folder)) else None

    def record(self) -> dict[str, Any]:
        chosen = {
            name: value for name, value in vars(self.options).items() if value != getattr(_DEFAULTS, name)
        }
        chosen.pop("engine", None)
        record = {"folder": self.folder, **self.version._asdict(), "fingerprint": self.fingerprint}
        return {**record, "options": chosen} if chosen else record

    @classmethod
    def from_record(cls, record: Any) -> "Source | None":
        """None if there is none, or if a stream uses the field for something of its own."""
        if not isinstance(record, dict):
            return None
        try:
            folder, fingerprint = record["folder"], record["fingerprint"]
            version = Version(
                int(record["size"]), float(record["mtime"]), float(record["ctime"]), int(record["inode"])
            )
            options = _options(record["options"]) if "options" in record else _DEFAULTS
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        if isinstance(folder, _TEXT_OR_NONE) and isinstance(fingerprint, _TEXT_OR_NONE):
            return cls(folder, version, fingerprint, options)
        return None


def _options(record: Any) -> ExtractOptions:
    """Checked, since a store will read files with them. They may come from any stream."""
    options = ExtractOptions(**record)
    types = type(options.beats) is bool and isinstance(options.annotator, _TEXT_OR_NONE)
    if not types or options.midi_method not in MIDI_METHODS or "engine" in record:
        raise ValueError(record)
    return options


def as_prefix(folder: str) -> str:
    """What the paths below a folder begin with."""
    return folder.rstrip("/") + "/"


def settled_version(path: str) -> Version:
    """The file's version, once the clock has ticked, so that any later change will give another."""
    version = Version.of(os.stat(path))
    tick = 2.0 if version.ctime.is_integer() else 0.02
    age = time.time() - version.ctime
    if abs(age) < tick:
        time.sleep(tick - age)
    return version


def fingerprint_of(path: str) -> str:
    """Of every byte: two takes of a song can share their length, their start and their end."""
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            digest.update(block)
            beat()
    return digest.hexdigest()[:32]
