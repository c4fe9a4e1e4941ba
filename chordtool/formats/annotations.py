"""Chords that somebody wrote down, in a file of any supported kind."""

import os
from typing import Any

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.chordpro import looks_like_chordpro, read_chordpro
from chordtool.formats.table import looks_like_table, read_table
from chordtool.formats.text import read_text
from chordtool.limits import MAX_CHORDS
from chordtool.song import Song, Span

_CHORDPRO = frozenset({".cho", ".chopro", ".chordpro", ".chord", ".crd"})
_ONLY_CHORDS = frozenset({".lab", ".jams"}) | _CHORDPRO
_TABLES = frozenset({".lab", ".csv", ".tsv"})
SUFFIXES = frozenset({".txt", ".pro"}) | _ONLY_CHORDS | _TABLES
_MOST_LINES = 10 * MAX_CHORDS


def read_annotation(path: str, annotator: str | None = None) -> Song:
    """A file whose suffix does not promise chords, and which holds none, is a NotMusicError."""
    return Song(os.path.abspath(path), *_read(path, annotator))


def _read(path: str, annotator: str | None) -> tuple[list[Span], dict[str, Any]]:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".jams":
        from chordtool.formats.jams import read_jams  # It alone needs msgspec.

        return read_jams(path, annotator)
    try:
        text = read_text(path)
        if text.count("\n") > _MOST_LINES:
            raise InputError(path, f"has more than {_MOST_LINES:,} lines")
    except InputError as error:
        if suffix in _ONLY_CHORDS or _shows_chords(path):
            raise
        raise NotMusicError(path, error.cause) from None
    if suffix in _CHORDPRO or (suffix not in _TABLES and looks_like_chordpro(text)):
        return read_chordpro(path, text)
    return read_table(path, text, surely_chords=suffix == ".lab"), {}


def _shows_chords(path: str) -> bool:
    """Whether a file that was refused as text is a song, to be named, rather than somebody's notes."""
    with open(path, "rb") as file:
        head = file.read(2**16).replace(b"\0", b"").decode("ascii", "ignore")
    return looks_like_chordpro(head) or looks_like_table(head)
