"""What fcc, qbn and anneal share: reading their collections, and the correlation report."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from chordtool.cli.arguments import Arguments
from chordtool.cli.inputs import chosen_options, inputs_argument, pool_arguments
from chordtool.cli.output import Skips, write_table
from chordtool.errors import UsageError
from chordtool.extract.options import ExtractOptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from chordtool.collection import Collection
    from chordtool.song import Song

REPORT_TEXT = """
TRUTH and EXTRACTED are two annotations of the same songs, each a folder, a song stream or a store.
Songs are paired by their path below the folder, less the extension. The report's columns:

  songs          How many are in both. The others are named, and the exit code is then 3.
  p              Spearman's correlation between the two annotations' results.
  adr            Average dynamic recall of EXTRACTED's order against TRUTH's.
  p_length_only  P if songs were ranked by their length alone.
  p_partial      P once the songs' lengths are regressed out.
  p_low, p_high  A 95% bootstrap interval for P, over songs.
"""


def read_input(arguments: Arguments, name: str, skips: Skips) -> "Iterator[Song]":
    """The arguments are checked at once, and the songs read when they are asked for."""
    inputs, pool = inputs_argument(arguments, name), pool_arguments(arguments)
    options = ExtractOptions(**chosen_options(arguments))

    def songs() -> "Iterator[Song]":
        from chordtool.cli.progress import Bar
        from chordtool.inputs.songs import read_songs

        with Bar() as bar:
            bar.skips = skips
            yield from read_songs(inputs, options, on_skip=bar.skip, progress=bar, **pool)

    return songs()


def read_paired(arguments: Arguments, skips: Skips) -> "tuple[Collection, Collection]":
    if arguments["TRUTH"] == arguments["EXTRACTED"] == "-":
        raise UsageError("only one of the two collections can be standard input")
    sides = [read_input(arguments, name, skips) for name in ("TRUTH", "EXTRACTED")]
    from chordtool.experiments.tasks import paired

    return paired(sides[0], sides[1], skips)


def write_report(report: Mapping[str, Any], as_json: bool) -> None:
    if sys.stdout.isatty() and not as_json:
        report = {key: "undefined" if value is None else round(value, 4) for key, value in report.items()}
    write_table(list(report), [report], as_json)
