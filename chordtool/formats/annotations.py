"""Chords that somebody wrote down, in a file of any supported kind."""

import os
from typing import Any

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.chordpro import looks_like_chordpro, read_chordpro
from chordtool.formats.table import read_table
from chordtool.formats.text import read_text
from chordtool.song import Song, Span

_CHORDPRO = frozenset({".cho", ".chopro", ".chordpro", ".chord", ".crd"})
_ANY_TEXT = frozenset({".txt", ".pro"})
SUFFIXES = frozenset({".lab", ".jams", ".csv", ".tsv"}) | _CHORDPRO | _ANY_TEXT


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
    except InputError as error:
        raise (NotMusicError(path, error.cause) if suffix in _ANY_TEXT else error) from None
    if suffix in _CHORDPRO or (suffix in _ANY_TEXT and looks_like_chordpro(text)):
        return read_chordpro(path, text)
    return read_table(path, text, surely_chords=suffix == ".lab"), {}
