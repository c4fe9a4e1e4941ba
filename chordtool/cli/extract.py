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
  --force              Replace the files in those folders that differ. Without it they are left and named.
  -h, --help           Show this text.
"""

from contextlib import closing

from chordtool.api.extracting import extract_files, extract_songs
from chordtool.cli.arguments import EXTRACTION_OPTIONS, Arguments, inputs_argument, keywords, reading_options
from chordtool.cli.reporter import Reporter
from chordtool.errors import UsageError

__doc__ = __doc__.format(extraction=EXTRACTION_OPTIONS)


def run(arguments: Arguments) -> int:
    if arguments["--format"] and not arguments["--out"]:
        raise UsageError("--format needs --out=DIR, the folder to write the files in")
    inputs = inputs_argument(arguments)
    with Reporter() as reporter:
        options = reading_options(arguments) | reporter.callbacks
        options |= {"plot": arguments["--plot"] or None, "force": arguments["--force"]}
        if arguments["--out"]:
            extract_files(*inputs, **keywords(arguments, "out", "format"), **options)
        else:
            with closing(extract_songs(*inputs, **options)) as songs:
                reporter.write_songs(songs)
    return reporter.status
