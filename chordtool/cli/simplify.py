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

from chordtool.cli.arguments import Arguments, choice
from chordtool.cli.inputs import inputs_argument
from chordtool.harmony.alphabets import ALPHABETS, simplify_song


def run(arguments: Arguments) -> int:
    alphabet, inputs = choice(arguments, "--alphabet", ALPHABETS), inputs_argument(arguments)
    from chordtool.cli.progress import Bar
    from chordtool.cli.songs import write_songs
    from chordtool.inputs.songs import read_songs

    with Bar() as bar:
        songs = read_songs(inputs, on_skip=bar.skip, null=arguments["--null"], progress=bar)
        write_songs((simplify_song(song, alphabet) for song in songs), bar)
    return bar.skips.status
