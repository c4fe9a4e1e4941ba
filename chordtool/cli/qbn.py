"""Correlate two annotations' answers to random queries.

Usage:
  chordtool qbn [options] [--] TRUTH EXTRACTED

The 100 queries are random progressions of 4, 8, 16 and 32 chords, repeated to the length of the
longest song. Figures are means over them. The scoring is freedman unless another is given.
"""

from chordtool.align.scoring import PRESETS
from chordtool.cli.arguments import Arguments, integer
from chordtool.cli.correlating import REPORT_TEXT, read_paired, write_report
from chordtool.cli.inputs import EXTRACTION_OPTIONS
from chordtool.cli.output import Skips
from chordtool.cli.scoring import SCORING_OPTIONS, scoring_argument

__doc__ += f"""{REPORT_TEXT}
Options:
  --query-seed=N       Chooses the queries. [default: 0]
  --json               Write JSON.
{EXTRACTION_OPTIONS}\
  -h, --help           Show this text.
{SCORING_OPTIONS}"""


def run(arguments: Arguments) -> int:
    scoring, skips = scoring_argument(arguments) or PRESETS["freedman"], Skips()
    query_seed = integer(arguments, "--query-seed")
    collections = read_paired(arguments, skips)
    from chordtool.experiments.tasks import Qbn

    write_report(Qbn(*collections, query_seed).report(scoring), arguments["--json"])
    return skips.status
