"""Chords that somebody wrote down, in a file of any supported kind."""

import os
from collections.abc import Iterable

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.charts.ireal import holds_links, read_ireal
from chordtool.formats.charts.sheets import looks_like_sheet, read_sheets
from chordtool.formats.charts.songs import Chart, chart_song
from chordtool.formats.table import looks_like_table, read_table
from chordtool.formats.text import read_text
from chordtool.limits import MAX_CHORDS, MAX_FILE_CHORDS
from chordtool.song import Song

_SHEETS = frozenset({".cho", ".chopro", ".chordpro", ".chord", ".crd", ".onsong"})
_SCORES = frozenset({".musicxml", ".mxl", ".xml"})
_PAGES = frozenset({".html", ".htm"})
_TABLES = frozenset({".lab", ".csv", ".tsv"})
_ONLY_CHORDS = frozenset({".lab", ".jams"}) | _SHEETS
SUFFIXES = frozenset({".txt", ".pro"}) | _ONLY_CHORDS | _TABLES | _SCORES | _PAGES
_MOST_LINES = 10 * MAX_CHORDS


def read_annotations(path: str, annotator: str | None = None) -> list[Song]:
    """A file's songs, each with the file's path as its id.

    A file whose suffix does not promise chords, and which holds none, is a NotMusicError.
    """
    path, suffix = os.path.abspath(path), os.path.splitext(path)[1].lower()
    if suffix == ".jams":
        from chordtool.formats.jams import read_jams  # It alone needs msgspec.

        return [Song(path, *read_jams(path, annotator))]
    if suffix in _SCORES:
        from chordtool.formats.charts.musicxml import read_musicxml

        return _songs(path, [read_musicxml(path)])
    text = _text(path, suffix)
    if suffix not in _TABLES | _SHEETS and holds_links(text):
        return _songs(path, read_ireal(text))
    if suffix in _PAGES:
        raise NotMusicError(path, "is a web page without iReal Pro links")
    if suffix in _SHEETS or (
        suffix not in _TABLES
        and not _is_readme(path)
        and not looks_like_table(text)
        and looks_like_sheet(text)
    ):
        return _songs(path, read_sheets(path, text))
    return [Song(path, read_table(path, text, surely_chords=suffix == ".lab"))]


def read_annotation(path: str, annotator: str | None = None) -> Song:
    """For a file that holds one song."""
    song, *others = read_annotations(path, annotator)
    if others:
        raise InputError(path, "holds more than one song")
    return song


def _songs(path: str, charts: Iterable[Chart]) -> list[Song]:
    songs, chords = [], 0
    for chart in charts:
        if (song := chart_song(path, chart)).chords:
            songs.append(song)
        if (chords := chords + len(song.chords)) > MAX_FILE_CHORDS:
            raise InputError(path, f"its songs have more than {MAX_FILE_CHORDS:,} chords in all")
    if not songs:
        raise InputError(path, "has no chords")
    return songs


def _is_readme(path: str) -> bool:
    return os.path.basename(path).lower().startswith("readme")


def _text(path: str, suffix: str) -> str:
    try:
        text = read_text(path)
        if text.count("\n") > _MOST_LINES:
            raise InputError(path, f"has more than {_MOST_LINES:,} lines")
    except InputError as error:
        if suffix in _ONLY_CHORDS or _shows_chords(path):
            raise
        raise NotMusicError(path, error.cause) from None
    return text


def _shows_chords(path: str) -> bool:
    """Whether a file that was refused as text is a song, to be named, rather than somebody's notes."""
    with open(path, "rb") as file:
        head = file.read(2**16).replace(b"\0", b"").decode("ascii", "ignore")
    return looks_like_sheet(head) or looks_like_table(head) or holds_links(head)
