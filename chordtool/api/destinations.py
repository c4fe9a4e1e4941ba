"""Writes a file for each song: never outside the output folder, and over another file only if forced."""

import errno
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, count
from pathlib import Path

from chordtool.errors import InputError, OnSkip
from chordtool.extract.files import kind_of, suffix_of
from chordtool.inputs.names import folder_of, without_extension
from chordtool.inputs.walk import File
from chordtool.paths import as_prefix, id_of, os_path, resolved
from chordtool.song import Song

_LONGEST_NAME = 230  # bytes, which leaves room for a number and an extension
_UNWRITABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_NAME_TROUBLE = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)
_OUTPUT_SUFFIXES = (".lab", ".jams")


class Destinations:
    def __init__(self, folder: str, suffix: str, force: bool, on_skip: OnSkip) -> None:
        os.makedirs(folder, exist_ok=True)
        self._folder, self._suffix = id_of(os.path.realpath(folder)), suffix
        self._force, self._on_skip = force, on_skip
        self._owners: dict[str, str] = {}
        self._inputs: set[tuple[int, int]] = set()
        self._replacements: dict[str, tuple[str, bytes]] = {}
        self._music_names = cache(_music_names)

    def admits(self, file: File) -> bool:
        """Whether a file is an input, rather than what an earlier run wrote."""
        if not file.folder:
            self.protect(os_path(file.path))
        if suffix_of(file.path) not in _OUTPUT_SUFFIXES or not file.real.startswith(as_prefix(self._folder)):
            return True
        if file.folder and not as_prefix(resolved(file.folder)).startswith(as_prefix(self._folder)):
            return False  # The output folder lies within the one given.
        stem = without_extension(file.real)
        if stem != self._placed(without_extension(_names(file.path, file.folder)[0])):
            return True
        folder, name = os.path.split(stem)
        return suffix_of(file.path) != self._suffix and name not in self._music_names(folder)

    def protect(self, file: str | int) -> None:
        """Marks an input, which is never replaced."""
        if identity := _identity(file):
            self._inputs.add(identity)

    def write(self, song: Song, content: bytes) -> None:
        """A replacement waits for `finish`, as the file may yet turn out to be an input."""
        with suppress(ValueError):
            self.protect(os_path(song.id))
        with self._skipping(song.id):
            path = self._claim(song)
            if not os.path.lexists(path):
                _create(path, content)
            elif not (os.path.isfile(path) and _holds(path, content)):
                if not self._force:
                    raise InputError(song.id, f"not written: {path} exists and differs: --force replaces it")
                self._replacements[path] = song.id, content

    def finish(self) -> None:
        for path, (song_id, content) in self._replacements.items():
            with self._skipping(song_id):
                if _identity(path) in self._inputs or os.path.isdir(path):
                    raise InputError(song_id, f"not written: {path} is an input or a folder")
                _create(path, content)

    @contextmanager
    def _skipping(self, song_id: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._on_skip(error)
        except OSError as error:
            if error.errno not in _NAME_TROUBLE:
                raise
            self._on_skip(InputError(song_id, f"not written: {error.filename}: {error.strerror}"))

    def _placed(self, name: str) -> str:
        parts = [_safe(part) for part in name.split("/") if part not in ("", ".", "..")]
        return os.path.join(self._folder, *parts or ["_"])

    def _claim(self, song: Song) -> str:
        """The song's path below the folder given, or else its file's name. If that is taken, a fuller one."""
        short, full = _names(song.id, folder_of(song))
        owner = self._owners.get(_folded(self._placed(without_extension(short))), "")
        fuller = short if os.path.dirname(owner) == os.path.dirname(song.id) else full
        for name, ending in chain(
            [(without_extension(short), ""), (fuller, "")], ((full, f" ({n})") for n in count(2))
        ):
            if self._owners.setdefault(_folded(stem := self._placed(name) + ending), song.id) == song.id:
                break
        parent = os.path.dirname(stem)
        if not as_prefix(resolved(parent)).startswith(as_prefix(self._folder)):
            raise InputError(song.id, f"not written: {parent} leads out of the output folder")
        os.makedirs(os_path(parent), exist_ok=True)
        return os_path(stem + self._suffix)


def _names(song_id: str, folder: str | None) -> tuple[str, str]:
    """A song's usual name and its fullest one."""
    full = song_id.removeprefix(as_prefix(folder)) if folder else song_id
    return os.path.basename(full) if os.path.isabs(full) else full, full


def _folded(path: str) -> str:
    """Some file systems take names that differ only in case or in Unicode form for one."""
    return unicodedata.normalize("NFC", path).casefold()


def _music_names(folder: str) -> set[str]:
    """The names that the outputs of a folder's other files can have, less the suffix."""
    names = [id_of(name) for name in os.listdir(os_path(folder)) if kind_of(name)]
    names = [name for name in names if suffix_of(name) not in _OUTPUT_SUFFIXES]
    return {*names, *map(without_extension, names)}


def _holds(path: str, content: bytes) -> bool:
    return os.path.getsize(path) == len(content) and Path(path).read_bytes() == content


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
    return id_of(os.fsdecode(os.fsencode(os_path(_UNWRITABLE.sub("_", part)))[:_LONGEST_NAME]))


def _identity(file: str | int) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    return None
