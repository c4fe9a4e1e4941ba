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
    entered = {real_root}

    def below(folder: str, real: str) -> Iterator[File | ReadError | tuple[str, str]]:
        """A folder's files, and its folders with their real paths."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            entries = []
            yield read_error(folder, error)
        for entry in entries:
            try:
                if is_hidden(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield entry.path, f"{real}{entry.name}/"
                elif entry.is_symlink() and os.path.isdir(entry):
                    # A link into the tree leads to files that have better names; one above it, to a loop.
                    target = as_prefix(os.path.realpath(entry))
                    if not target.startswith(real_root) and not real_root.startswith(target):
                        yield entry.path, target
                elif kind_of(entry.name) and stat.S_ISREG((status := entry.stat()).st_mode):
                    yield File(entry.path, root, Version.of(status))
            except OSError as error:
                yield read_error(entry.path, error)

    stack = [below(root, real_root)]  # Not recursion, which a deep tree would exhaust.
    while stack:
        for found in stack[-1]:
            if isinstance(found, (File, ReadError)):
                yield found
            elif found[1] not in entered:
                entered.add(found[1])
                stack.append(below(*found))
                break
        else:
            stack.pop()
