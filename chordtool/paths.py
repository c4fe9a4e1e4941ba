"""Files' ids: absolute paths whose bytes are read as UTF-8, whatever the locale."""

import os
import stat
from collections.abc import Container, Mapping
from contextlib import suppress

from chordtool.errors import ChordtoolError


def id_of(path: str) -> str:
    """From a path as Python's file functions take and give it."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "surrogateescape")


def os_path(file_id: str) -> str:
    """The inverse of `id_of`."""
    return file_id if file_id.isascii() else os.fsdecode(file_id.encode("utf-8", "surrogateescape"))


def absolute(path: str) -> str:
    """A file's id. Links are kept as given, except before a `..`, whose meaning depends on them."""
    before, parent, after = f"/{path}/".rpartition("/../")
    if parent:
        path = os.path.join(os.path.realpath((before + parent)[1:]), after.lstrip("/"))
    return id_of(os.path.abspath(path))


def resolved(file_id: str) -> str:
    """The id with every link followed."""
    return id_of(os.path.realpath(os_path(file_id)))


def respellings(real: str, folders: Mapping[str, str]) -> list[str]:
    """The paths through these folders that lead to a resolved one. Folders map to their resolved paths."""
    return [
        os.path.normpath(os.path.join(folder, as_prefix(real).removeprefix(as_prefix(target))))
        for folder, target in folders.items()
        if as_prefix(real).startswith(as_prefix(target))
    ]


def file_status(file_id: str) -> os.stat_result | None:
    """None unless a regular file can be seen there."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(os_path(file_id))).st_mode):
            return status
    return None


def as_prefix(folder: str) -> str:
    """What the paths below a folder begin with."""
    return folder.rstrip("/") + "/"


def innermost(folders: Container[str], path: str) -> str | None:
    """The last of these folders on the way to the path, or the path itself."""
    while path not in folders:
        if path == (path := os.path.dirname(path)):
            return None
    return path


def is_same_file(first: str | int, second: str | int) -> bool:
    """Whether two paths or descriptors lead to one regular file."""
    with suppress(OSError, ValueError):
        return stat.S_ISREG((status := os.stat(first)).st_mode) and os.path.samestat(status, os.stat(second))
    return False


def refuse_own_output(file: str | int, name: str) -> None:
    """Refuses an input that standard output is written to, since reading it would never end."""
    if is_same_file(1, file):
        raise ChordtoolError(f"{name}: is both read and written by this command: write to another file")
