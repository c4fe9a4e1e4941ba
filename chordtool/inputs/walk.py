"""The music files below a folder."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from operator import attrgetter
from typing import NamedTuple

from chordtool.errors import InputError, ReadError
from chordtool.extract.albums import forget_cue_sheets
from chordtool.extract.files import kind_of, read_error
from chordtool.paths import as_prefix, id_of, os_path, resolved
from chordtool.store.source import FileVersion

# What systems and network drives keep for themselves, hidden in all but name.
_SYSTEM_NAMES = frozenset(
    ("lost+found", "__MACOSX", "@eaDir", "#recycle", "#snapshot", "$RECYCLE.BIN", "System Volume Information")
)
# Titles that begin with an ellipsis, and folders such as ".38 Special".
_ELLIPSIS, _DECIMAL = re.compile(r"\. ?\. ?\."), re.compile(r"\.\d+:? ")
_MOST_KINDS_NAMED = 8


class File(NamedTuple):
    path: str
    folder: str | None  # the one given; None if the file was named outright
    version: FileVersion
    real: str  # the path with every link followed

    @classmethod
    def named(cls, path: str, status: os.stat_result) -> "File":
        return cls(path, None, FileVersion.at(os_path(path), status), resolved(path))


class Folder(NamedTuple):
    path: str


def is_hidden(name: str) -> bool:
    if not name.startswith("."):
        return name in _SYSTEM_NAMES
    return not (_ELLIPSIS.match(name) or (_DECIMAL.match(name) and not kind_of(name)))


def walk(root: str) -> Iterator[File | ReadError]:
    """In sorted order. Links are followed, but no folder is entered twice."""
    real_root = as_prefix(resolved(root))
    entered = {real_root}

    def below(folder: str, real: str) -> Iterator[File | ReadError | tuple[str, str]]:
        """A folder's files, and its folders with their real paths."""
        try:
            with os.scandir(os_path(folder)) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            entries = []
            yield read_error(folder, error)
        if has_cue := any(entry.name.lower().endswith(".cue") for entry in entries):
            forget_cue_sheets()
        for entry in entries:
            name, path = id_of(entry.name), id_of(entry.path)
            try:
                if is_hidden(name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield path, f"{real}{name}/"
                elif entry.is_symlink() and os.path.isdir(entry):
                    # A link into the tree leads to files that have better names; one above it, to a loop.
                    target = as_prefix(resolved(path))
                    if not target.startswith(real_root) and not real_root.startswith(target):
                        yield path, target
                elif kind_of(name) and stat.S_ISREG((status := entry.stat()).st_mode):
                    yield File(
                        path,
                        root,
                        FileVersion.at(entry.path, status) if has_cue else FileVersion.of(status),
                        resolved(path) if entry.is_symlink() else real + name,
                    )
            except OSError as error:
                yield read_error(path, error)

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


def without_songs(folder: str) -> InputError | None:
    """What to say of a folder that gave no songs, unless it has no files."""
    suffixes = Counter[str]()
    for _, folders, names in os.walk(os_path(folder)):
        folders[:] = filterfalse(is_hidden, folders)
        suffixes.update(
            os.path.splitext(id_of(name))[1].lower() or "with no suffix"
            for name in filterfalse(is_hidden, names)
        )
    held = [
        f"{count:,} {suffix[:14]}"
        for suffix, count in sorted(suffixes.items(), key=lambda pair: (-pair[1], pair))
    ]
    listed = ", ".join(held[:_MOST_KINDS_NAMED]) + ", and others" * (len(held) > _MOST_KINDS_NAMED)
    return InputError(folder, f"none of its files gave a song: it holds {listed}") if held else None
