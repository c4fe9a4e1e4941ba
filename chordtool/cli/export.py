"""Write a store's songs as they went in, one JSON object a line.

Usage:
  chordtool export [--] STORE

Options:
  -h, --help  Show this text.
"""

from chordtool.api.storing import export
from chordtool.cli.arguments import Arguments
from chordtool.cli.reporter import Reporter


def run(arguments: Arguments) -> int:
    Reporter().write_songs(export(arguments["STORE"]))
    return 0
