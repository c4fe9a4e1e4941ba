"""Songs to standard output."""

import sys
from collections.abc import Iterable

from chordtool.cli.output import write_json
from chordtool.cli.progress import Bar
from chordtool.formats.stream import format_song
from chordtool.song import Song


def write_songs(songs: Iterable[Song], bar: Bar) -> None:
    """Each is flushed, so that the next command has it even if this one is killed."""
    terminal = sys.stdout.isatty()
    for song in songs:
        if terminal:
            with bar.lifted():
                write_json(song.record())
        else:
            sys.stdout.buffer.write(format_song(song))
            sys.stdout.buffer.flush()
