"""Jobs on one or two songs: printing a chart, and finding passages."""

import os
from collections.abc import Mapping
from typing import Any

from chordtool.api.checks import Path, SongLike, amount, checked_song, choice, whole_number
from chordtool.api.pictures import check_picture, save_picture
from chordtool.api.reader import warn
from chordtool.errors import ChordtoolError, OnSkip, OptionError
from chordtool.extract.options import ENGINES
from chordtool.library.library import Library
from chordtool.library.songs import song_named
from chordtool.search.passages.rows import Appearance, Passage
from chordtool.song import Song

Store = Path | Library

_MOST_SEMITONES = 11


def show(
    song: Path | SongLike,
    store: Store | None = None,
    *,
    numerals: bool = False,
    transpose: int = 0,
    capo: int = 0,
    format: str = "text",
    engine: str | None = None,
    on_skip: OnSkip = warn,
) -> str:
    """A chart of a song, as `text` or `chordpro`. Here and below, a song may be a file, an id or a title."""
    transpose = whole_number("transpose", transpose, -_MOST_SEMITONES - 1, _MOST_SEMITONES + 1)
    capo, kind = (
        whole_number("capo", capo, 0, _MOST_SEMITONES + 1),
        choice("format", format, ("text", "chordpro")),
    )
    if numerals and kind == "chordpro":
        raise OptionError("numerals cannot be written as ChordPro")
    library = None if store is None else as_library(store)
    whole = _whole(library, given_song(library, song, on_skip, engine=_engine(engine)))

    from chordtool.formats.charts.printing import PrintedChart

    chart = PrintedChart(whole, bool(numerals), transpose, capo)
    return chart.chordpro() if kind == "chordpro" else chart.text()


def compare(
    a: Path | SongLike,
    b: Path | SongLike,
    store: Store | None = None,
    *,
    max_expect: float | None = None,
    show: bool = False,
    plot: Path | None = None,
    engine: str | None = None,
    on_skip: OnSkip = warn,
) -> list[Passage]:
    """The passages that two songs share, in A's order. `plot` is a file for their dot plot."""
    max_expect, library = amount("max_expect", max_expect), None if store is None else as_library(store)
    if plot is not None:
        check_picture(os.fspath(plot))
    first, second = (given_song(library, song, on_skip, engine=_engine(engine)) for song in (a, b))
    is_drawn = bool(show) or plot is not None
    if library:
        passages = library.compare(first, second, max_expect, is_drawn)
    else:
        from chordtool.search.passages.compare import compare as compare_songs

        passages = compare_songs(_whole(None, first), _whole(None, second), None, max_expect, is_drawn)
    if plot is not None:
        from chordtool.search.passages.plots import dot_plot

        save_picture(dot_plot(_whole(library, first), _whole(library, second), passages), os.fspath(plot))
    return passages if show else [each._replace(alignment=None, times=None) for each in passages]


def scan(
    store: Store,
    song: Path | SongLike,
    *,
    max_expect: float | None = None,
    plot: Path | None = None,
    on_skip: OnSkip = warn,
) -> list[Appearance]:
    """The stored songs that are heard in a long recording, in order. `plot` is a file for a timeline."""
    max_expect, library = amount("max_expect", max_expect), as_library(store)
    if plot is not None:
        check_picture(os.fspath(plot))
    recording = given_song(library, song, on_skip)
    appearances = library.scan(recording, max_expect)
    if plot is not None:
        from chordtool.search.passages.plots import timeline

        save_picture(
            timeline(recording if isinstance(recording, str) else recording.id, appearances), os.fspath(plot)
        )
    return appearances


def as_library(store: Store) -> Library:
    return store if isinstance(store, Library) else Library(store)


def given_song(library: Library | None, song: Path | SongLike, on_skip: OnSkip, **options: Any) -> Song | str:
    """A song, or a stored song's id. The `options` for reading a file count only where there is no store."""
    if isinstance(song, Song | Mapping):
        return checked_song(song)
    return song_named(library, os.fspath(song), on_skip, **options)


def _engine(name: str | None) -> str:
    return choice("engine", name, ENGINES) or "auto"


def _whole(library: Library | None, song: Song | str) -> Song:
    found = song if isinstance(song, Song) else library and library.song(song)
    if not isinstance(found, Song):
        raise ChordtoolError(f"{song}: the store has no song with this id")
    return found
