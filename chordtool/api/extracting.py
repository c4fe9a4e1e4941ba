"""Reading songs, and writing them as files."""

import os
from collections.abc import Generator
from contextlib import closing
from typing import Any, Unpack

from chordtool.api.checks import Path, choice
from chordtool.api.reader import Input, Reader, ReadingOptions
from chordtool.harmony.alphabets import ALPHABETS
from chordtool.song import Song


def extract_songs(
    *inputs: Input, plot: Path | None = None, force: bool = False, **reading: Unpack[ReadingOptions]
) -> Generator[Song, None, None]:
    """The songs of files, folders, streams and stores, in order, as they are ready.

    `plot` is a folder for a PNG of each recording. A file there that differs is replaced only with `force`.
    """
    return _plotted(Reader(**reading), inputs, plot, force)


def extract_files(
    *inputs: Input,
    out: Path,
    format: str | None = None,
    plot: Path | None = None,
    force: bool = False,
    **reading: Unpack[ReadingOptions],
) -> None:
    """Writes a `lab` or `jams` file for each song in the folder `out`, replacing none without `force`."""
    kind, reader = choice("format", format, ("lab", "jams")) or "lab", Reader(**reading)

    from chordtool.api.destinations import Destinations
    from chordtool.formats.jams import format_jams
    from chordtool.formats.lab import format_lab

    files, entries = (
        Destinations(os.fspath(out), f".{kind}", force, reader.on_skip),
        reader.sorted_out(inputs),
    )
    for name in entries:
        if isinstance(name, str):
            files.protect(0 if name == "-" else name)
    with closing(_plotted(reader, entries, plot, force, wanted=files.admits)) as songs:
        for song in songs:
            files.write(song, (format_jams(song) if kind == "jams" else format_lab(song)).encode())
    files.finish()


def simplify(
    *inputs: Input, alphabet: str = "chordino", **reading: Unpack[ReadingOptions]
) -> Generator[Song, None, None]:
    """The songs with their chords reduced to `chordino`, `sevenths`, `triads` or `majmin`."""
    alphabet, reader = choice("alphabet", alphabet, ALPHABETS), Reader(**reading)

    from chordtool.store.source import simplified

    return (simplified(song, alphabet) for song in reader.songs(*inputs))


def _plotted(
    reader: Reader, inputs: Any, plot: Path | None, force: bool, **more: Any
) -> Generator[Song, None, None]:
    if plot is None:
        yield from reader.songs(*inputs, **more)
        return
    from chordtool.api.destinations import Destinations

    pictures = Destinations(os.fspath(plot), ".png", force, reader.on_skip)
    yield from reader.songs(*inputs, on_plot=pictures.write, **more)
    pictures.finish()
