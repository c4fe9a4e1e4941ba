"""Turn audio, MIDI and annotations into songs, one JSON object a line, in the order given.

Usage:
  chordtool extract [options] [--] [INPUT...]

An INPUT is a file, a folder, a song stream, a store, or - for standard input, which is the default
and carries songs or paths. A file that cannot be read is named and skipped, and the exit code is 3.

Options:
{extraction}\
  --format=NAME        With --out: lab, which is the default, or jams.
  --out=DIR            Write a file for each song in DIR, named by its path below the folder given.
  --plot=DIR           Draw each recording's chroma and chords as a PNG in DIR.
  -h, --help           Show this text.
"""

from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from chordtool.cli.arguments import Arguments, choice
from chordtool.cli.inputs import EXTRACTION_OPTIONS, chosen_options, inputs_argument, pool_arguments
from chordtool.errors import InputError, UsageError
from chordtool.extract.options import ExtractOptions
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.cli.progress import Bar
    from chordtool.inputs.destinations import Destinations

__doc__ = __doc__.format(extraction=EXTRACTION_OPTIONS)


def run(arguments: Arguments) -> int:
    options, pool = ExtractOptions(**chosen_options(arguments)), pool_arguments(arguments)
    kind = choice(arguments, "--format", ("lab", "jams"))
    if kind and not arguments["--out"]:
        raise UsageError("--format needs --out=DIR, the folder to write the files in")
    inputs, kind = inputs_argument(arguments), kind or "lab"

    from chordtool.cli.progress import Bar
    from chordtool.cli.songs import write_songs
    from chordtool.extract.files import is_recording, suffix_of
    from chordtool.inputs.destinations import Destinations
    from chordtool.inputs.songs import read_songs
    from chordtool.inputs.walk import File

    out = Destinations(arguments["--out"], f".{kind}") if arguments["--out"] else None
    plots = Destinations(arguments["--plot"], ".png") if arguments["--plot"] else None

    def prepare(file: File) -> str | None:
        if out:
            out.protect(file.path)
        has_chroma = is_recording(file.path) or suffix_of(file.path) == ".csv"
        return plots.claim(file.path, file.folder) if plots and has_chroma else None

    with Bar() as bar:
        songs = read_songs(inputs, options, on_skip=bar.skip, plot=prepare, progress=bar, **pool)
        with closing(songs):
            if out:
                for name in inputs:
                    out.protect(0 if name == "-" else name)
                _write_files(songs, out, kind, bar)
            else:
                write_songs(songs, bar)
    return bar.skips.status


def _write_files(songs: Iterable[Song], out: "Destinations", kind: str, bar: "Bar") -> None:
    from chordtool.formats.jams import format_jams
    from chordtool.formats.lab import format_lab
    from chordtool.inputs.pairing import folder_of

    for song in songs:
        try:
            text = format_jams(song) if kind == "jams" else format_lab(song)
            out.write(song.id, folder_of(song), text.encode())
        except InputError as error:
            bar.skip(error)
    out.finish(bar.skip)
