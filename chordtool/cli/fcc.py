"""Score all pairs of songs, or correlate two annotations of them.

Usage:
  chordtool fcc [options] [--] INPUT
  chordtool fcc [options] [--] TRUTH EXTRACTED

With one INPUT (a folder, a song stream, a store, or - for standard input), writes id_a, id_b and score
for every pair, in order of id. With two, scores all pairs in each and reports how well they agree.
The scoring is freedman unless another is given. With a scheduler, the cluster also does the scoring.
"""

import json
import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import Any

from chordtool.api.experiments import fcc, fcc_rows
from chordtool.cli.arguments import EXTRACTION_OPTIONS, Arguments, inputs_argument, reading_options
from chordtool.cli.correlating import REPORT_TEXT, collections_argument, write_report
from chordtool.cli.output import printable
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.cli.tables import TABLE_OPTIONS, Table

__doc__ += f"""{REPORT_TEXT}
Options:
{TABLE_OPTIONS}{EXTRACTION_OPTIONS}\
  -h, --help           Show this text.
{SCORING_OPTIONS}"""

_PAIR_COLUMNS = ("id_a", "id_b", "score")


def run(arguments: Arguments) -> int:
    scoring, reporter = scoring_argument(arguments) or "freedman", Reporter()
    options = reading_options(arguments) | reporter.callbacks
    if arguments["INPUT"] is None:
        truth, extracted = collections_argument(arguments)
        with reporter:
            report = fcc(truth, extracted, scoring=scoring, **options)
        write_report(report, arguments)
    else:
        table = Table(arguments, _PAIR_COLUMNS)
        with reporter:
            ids, rows = fcc_rows(inputs_argument(arguments), scoring=scoring, **options)
        if table.is_picked or arguments["--header"]:
            pairs = zip(combinations(ids, 2), (score for row in rows for score in row.tolist()), strict=True)
            table.write(dict(zip(_PAIR_COLUMNS, (*pair, score), strict=True)) for pair, score in pairs)
        else:
            _write_pairs(ids, rows, table.as_json)
    return reporter.status


def _write_pairs(ids: list[str], rows: Iterable[Any], as_json: bool) -> None:
    """The table that `Table` would give, but streamed, with each id and score formatted only once."""
    ending = "}\n" if as_json else "\n"
    if as_json:
        texts = list(map(json.dumps, ids))
        firsts = [f'{{"id_a": {text}, "id_b": ' for text in texts]
        seconds = [f'{text}, "score": ' for text in texts]
    elif sys.stdout.isatty() and len(ids) > 1:
        texts = ["id_a", "id_b", *map(printable, ids)]
        width = max(map(len, texts)) + 2
        print(f"{'id_a':{width}}{'id_b':{width}}score")
        firsts = seconds = [text.ljust(width) for text in texts[2:]]
    else:
        firsts = seconds = [printable(text, pipe=True) + "\t" for text in ids]
    cell = lru_cache(2**16)(lambda score: f"{score}{ending}")
    for row, scores in enumerate(rows):
        parts = [firsts[row]] * (3 * len(scores))
        parts[1::3], parts[2::3] = seconds[row + 1 :], map(cell, scores.tolist())
        sys.stdout.write("".join(parts))
