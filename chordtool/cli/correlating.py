"""What fcc, qbn and anneal share: their two collections, and the correlation report."""

import sys
from collections.abc import Mapping
from typing import Any

from chordtool.cli.arguments import Arguments, inputs_argument
from chordtool.cli.tables import Table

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


def collections_argument(arguments: Arguments) -> tuple[str, str]:
    return inputs_argument(arguments, "TRUTH")[0], inputs_argument(arguments, "EXTRACTED")[0]


def write_report(report: Mapping[str, Any], arguments: Arguments) -> None:
    if sys.stdout.isatty() and not arguments["--json"]:
        report = {key: "undefined" if value is None else round(value, 4) for key, value in report.items()}
    Table(arguments, list(report)).write([report])
