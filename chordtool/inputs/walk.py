"""The music files below a folder."""

import os
import stat
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from chordtool.errors import ReadError
from chordtool.extract.files import kind_of, read_error
from chordtool.inputs.source import Version, as_prefix

# What systems and network drives keep for themselves, hidden in all but name.
_SYSTEM_NAMES = frozenset(
    ("lost+found", "__MACOSX", "@eaDir", "#recycle", "#snapshot", "$RECYCLE.BIN", "System Volume Information")
)


class File(NamedTuple):
    path: str
    folder: str | None  # the one given; None if the file was named outright
    version: Version


class Folder(NamedTuple):
    path: str


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_NAMES


def walk(root: str) -> Iterator[File | ReadError]:
    """In sorted order. Links are followed, but no folder is entered twice."""
    real_root = as_prefix(os.path.realpath(root))
    entered: set[str] = set()
    stack: list[os.DirEntry[str] | str] = [root]
    while stack:
        entry = stack.pop()
        path = os.fspath(entry)
        try:
            if isinstance(entry, str) or _is_folder(entry):
                real = as_prefix(os.path.realpath(path))
                linked = not isinstance(entry, str) and entry.is_symlink()
                # A link into the tree leads to files that have better names; one above it, to a loop.
                if real in entered or (linked and (real.startswith(real_root) or real_root.startswith(real))):
                    continue
                entered.add(real)
                with os.scandir(path) as entries:
                    visible = [entry for entry in entries if not is_hidden(entry.name)]
                stack += sorted(visible, key=attrgetter("name"), reverse=True)
            elif kind_of(entry.name) and stat.S_ISREG((status := entry.stat()).st_mode):
                yield File(path, root, Version.of(status))
        except OSError as error:
            yield read_error(path, error)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
