"""Correlate two annotations' answers to random queries.

Usage:
  chordtool qbn [options] [--] TRUTH EXTRACTED

The 100 queries are random progressions of 4, 8, 16 and 32 chords, repeated to the length of the
longest song. Figures are means over them. The scoring is freedman unless another is given.
"""

from chordtool.api.experiments import qbn
from chordtool.cli.arguments import EXTRACTION_OPTIONS, Arguments, numbers, reading_options
from chordtool.cli.correlating import REPORT_TEXT, collections_argument, write_report
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.cli.tables import TABLE_OPTIONS

__doc__ += f"""{REPORT_TEXT}
Options:
  --query-seed=N       Chooses the queries. [default: 0]
{TABLE_OPTIONS}{EXTRACTION_OPTIONS}\
  -h, --help           Show this text.
{SCORING_OPTIONS}"""


def run(arguments: Arguments) -> int:
    options = reading_options(arguments) | numbers(arguments, "query_seed")
    scoring = scoring_argument(arguments) or "freedman"
    truth, extracted = collections_argument(arguments)
    with Reporter() as reporter:
        report = qbn(truth, extracted, scoring=scoring, **options, **reporter.callbacks)
    write_report(report, arguments)
    return reporter.status
