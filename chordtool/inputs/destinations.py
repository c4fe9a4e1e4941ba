"""Writing a file for each song, never outside the output folder and never over an input."""

import errno
import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count

from chordtool.errors import InputError
from chordtool.inputs.pairing import without_extension
from chordtool.inputs.source import as_prefix

_LONGEST_NAME = 230  # bytes, which leaves room for a number and an extension
_UNWRITABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_NAME_TROUBLE = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)


class Destinations:
    def __init__(self, folder: str, suffix: str) -> None:
        os.makedirs(folder, exist_ok=True)
        self._folder, self._suffix = os.path.realpath(folder), suffix
        self._owners: dict[str, str] = {}
        self._inputs: set[tuple[int, int]] = set()
        self._replacements: dict[str, tuple[str, bytes]] = {}

    def claim(self, song_id: str, folder: str | None) -> str:
        """The song's path below the folder given, or else its file's name. If taken, a fuller one."""
        full = song_id.removeprefix(as_prefix(folder)) if folder else song_id
        short = without_extension(os.path.basename(full) if os.path.isabs(full) else full)
        for ending, name in chain([("", short), ("", full)], ((f" ({n})", full) for n in count(2))):
            parts = [_safe(part) for part in name.split("/") if part not in ("", ".", "..")]
            path = os.path.join(self._folder, *parts or ["_"]) + ending + self._suffix
            # Some file systems take names that differ only in case or in Unicode form for one.
            if self._owners.setdefault(unicodedata.normalize("NFC", path).casefold(), song_id) == song_id:
                break
        parent = os.path.dirname(path)
        if not as_prefix(os.path.realpath(parent)).startswith(as_prefix(self._folder)):
            raise InputError(song_id, f"not written: {parent} leads out of the output folder")
        os.makedirs(parent, exist_ok=True)
        return path

    def protect(self, file: str | int) -> None:
        """This is an input, if it is a file at all."""
        if identity := _identity(file):
            self._inputs.add(identity)

    def write(self, song_id: str, folder: str | None, content: bytes) -> None:
        """A file that exists waits for `finish`, as it may yet turn out to be an input."""
        self.protect(song_id)
        try:
            path = self.claim(song_id, folder)
            if os.path.lexists(path):
                self._replacements[path] = song_id, content
            else:
                _create(path, content)
        except OSError as error:
            if error.errno not in _NAME_TROUBLE:
                raise
            raise InputError(song_id, f"not written: {error.filename}: {error.strerror}") from None

    def finish(self, on_skip: Callable[[InputError], None]) -> None:
        for path, (song_id, content) in self._replacements.items():
            if _identity(path) in self._inputs or os.path.isdir(path):
                on_skip(InputError(song_id, f"not written: {path} is an input or a folder"))
            else:
                _create(path, content)


def _create(path: str, content: bytes) -> None:
    """Whole or not at all: half a .lab reads as a whole song. A link is replaced, not written through."""
    temporary = os.path.join(os.path.dirname(path), f".chordtool.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(content)
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _safe(part: str) -> str:
    return os.fsdecode(os.fsencode(_UNWRITABLE.sub("_", part))[:_LONGEST_NAME])


def _identity(file: str | int) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    return None
