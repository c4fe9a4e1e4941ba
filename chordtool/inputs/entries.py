"""What each INPUT is: a file to extract, a folder, or songs."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

from chordtool.errors import ChordtoolError, InputError, OnSkip, ReadError
from chordtool.extract.files import kind_of, read_error, suffix_of
from chordtool.formats.stream import filled_lines, is_record, parse_song, read_lines
from chordtool.inputs.walk import File, Folder
from chordtool.paths import absolute, os_path, refuse_own_output
from chordtool.song import Song
from chordtool.store.stamp import SIGNATURE

STANDARD_INPUT = "standard input"
_LONGEST_PATH = 4096


class Stream(NamedTuple):
    songs: Iterator[Song]


class Stored(NamedTuple):
    path: str


Entry = File | Folder | Stream | Stored | InputError
NameOrSongs = str | Iterable[Song]


def entries_of(inputs: Iterable[NameOrSongs], on_skip: OnSkip, null: bool = False) -> Iterator[Entry]:
    """Lazily, so that a pipe is followed as it is written. Use up a stream before taking the next entry.

    `null` says that NULs separate the paths in a pipe.
    """
    for given in inputs:
        yield from _named(given, on_skip, null) if isinstance(given, str) else [Stream(iter(given))]


def _named(name: str, on_skip: OnSkip, null: bool) -> Iterator[Entry]:
    if name == "-":
        yield from _piped(standard_input(), STANDARD_INPUT, on_skip, null)
        return
    if not name or "\0" in name:
        yield InputError(repr(name), "is not a file's name")
        return
    path = absolute(name)
    try:
        status = os.stat(os_path(path))
        if stat.S_ISDIR(status.st_mode):
            yield Folder(path)
        elif stat.S_ISREG(status.st_mode):
            yield _regular(File.named(path, status), on_skip)
        elif stat.S_ISFIFO(status.st_mode) and not kind_of(path):  # As the shell's <(...) gives.
            yield from _piped(os_path(path), path, on_skip, null)
        else:
            yield InputError(path, "is not a regular file")
    except OSError as error:
        yield read_error(path, error)


def standard_input() -> int:
    if sys.stdin is None:
        raise ChordtoolError(f"{STANDARD_INPUT} is closed")
    return sys.stdin.fileno()


def _regular(file: File, on_skip: OnSkip) -> Entry:
    if kind_of(file.path) in ("audio", "midi") or suffix_of(file.path) == ".jams":
        return file
    with open(os_path(file.path), "rb") as opened:
        start = opened.read(1024)
    if start.startswith(SIGNATURE):
        return Stored(os_path(file.path))
    if not start.strip() and not kind_of(file.path):
        return InputError(file.path, "is empty")
    if is_record(start) or file.path.lower().endswith((".jsonl", ".ndjson", ".json")):
        return Stream(_file_songs(file.path, on_skip))
    return file


def _file_songs(path: str, on_skip: OnSkip) -> Iterator[Song]:
    with open(os_path(path), "rb") as file:
        refuse_own_output(file.fileno(), path)
        yield from _parsed(read_lines(file, path, on_skip), path, on_skip)


def _parsed(lines: Iterable[tuple[int, bytes]], origin: str, on_skip: OnSkip) -> Iterator[Song]:
    for place, (number, line) in enumerate(lines):
        if place == 0 and line.strip() in (b"{", b"["):
            on_skip(
                InputError(origin, "is indented JSON: a stream has a song a line, as jq -c writes", number)
            )
            return
        try:
            yield parse_song(line, origin, number)
        except InputError as error:
            on_skip(error)


def piped_lines(file: IO[bytes], origin: str, on_skip: OnSkip, null: bool) -> Iterator[tuple[int, bytes]]:
    return filled_lines(file, origin, on_skip, "no songs and no paths came", b"\0" if null else b"\n")


def _piped(pipe: str | int, origin: str, on_skip: OnSkip, null: bool) -> Iterator[Entry]:
    """The first song or real path settles which the pipe carries, so a damaged song never opens a file."""
    # Not sys.stdin's own buffer: Python aborts if it exits while a thread waits on that.
    with open(pipe, "rb", closefd=isinstance(pipe, str)) as file:
        lines = piped_lines(file, origin, on_skip, null)
        has_paths = False
        for number, line in lines:
            if not has_paths and is_record(line) and not os.path.lexists(line):
                yield Stream(_parsed(chain([(number, line)], lines), origin, on_skip))
                return
            if b"\0" in line:
                raise ChordtoolError(
                    f"{origin} holds NUL bytes: give -0 if they separate paths, and give music by its path"
                )
            name = os.fsdecode(line)
            if has_paths or os.path.lexists(name):
                has_paths = True
                yield from _named("./-" if name == "-" else name, on_skip, null)
            elif len(name) < _LONGEST_PATH and not name.endswith("}"):
                yield ReadError(absolute(name), "no such file or folder")
            else:
                yield InputError(origin, "is neither a whole song nor a path", number)
