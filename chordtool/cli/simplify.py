"""Reduce songs' chords to a smaller alphabet.

Usage:
  chordtool simplify [options] [--] [INPUT...]

An INPUT is a file, a folder, a song stream, a store, or - for standard input, which is the default.

Options:
  --alphabet=NAME  chordino: maj, min, 7, min7, maj7, maj6, min6, dim, aug and hdim7, with the bass.
                   sevenths: maj, min, 7, min7 and maj7.
                   triads: maj, min, dim and aug.
                   majmin: maj and min. [default: chordino]
  -0, --null       Paths on standard input end in NUL, as from find -print0.
  -h, --help       Show this text.
"""

from chordtool.api.extracting import simplify
from chordtool.cli.arguments import Arguments, inputs_argument, keywords
from chordtool.cli.reporter import Reporter


def run(arguments: Arguments) -> int:
    with Reporter() as reporter:
        options = keywords(arguments, "alphabet", "null") | reporter.callbacks
        reporter.write_songs(simplify(*inputs_argument(arguments), **options))
    return reporter.status
