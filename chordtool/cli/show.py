"""Print a song as a chart to play from.

Usage:
  chordtool show [options] [--] SONG
  chordtool show [options] [--] STORE SONG

A SONG is a file, or with a STORE, an id or words of its title and artist. Chords are spelled in the
key. They are in bars where those are known, with / for a beat, and otherwise by time.

Options:
  --numerals           Write Roman numerals in place of chord names.
  --transpose=N        Move the song up N semitones, or down if N is negative [default: 0].
  --capo=N             Write the shapes to play with a capo on fret N [default: 0].
  --format=NAME        Write text or chordpro [default: text].
  --engine=NAME        For audio, with no store: chordino, native, or auto.
{library}\
  -h, --help           Show this text.

Examples:
  chordtool show song.mid --capo=2
  chordtool show music.h5 "let it be" --numerals
"""

from chordtool.api.songs import show
from chordtool.cli.arguments import LIBRARY_OPTIONS, Arguments, keywords, library_argument, numbers
from chordtool.cli.reporter import Reporter

__doc__ = __doc__.format(library=LIBRARY_OPTIONS)


def run(arguments: Arguments) -> int:
    options = keywords(arguments, "numerals", "format", "engine") | numbers(arguments, "transpose", "capo")
    library, reporter = library_argument(arguments) if arguments["STORE"] else None, Reporter()
    print(show(arguments["SONG"], library, **options, on_skip=reporter.skip), end="")
    return reporter.status
