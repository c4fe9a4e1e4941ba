"""Write a store's songs as they went in, one JSON object a line.

Usage:
  chordtool export [--] STORE

Options:
  -h, --help  Show this text.
"""

from chordtool.cli.arguments import Arguments


def run(arguments: Arguments) -> int:
    from chordtool.cli.progress import Bar
    from chordtool.cli.songs import write_songs
    from chordtool.store.file import read_store

    write_songs(read_store(arguments["STORE"]).songs, Bar())
    return 0
