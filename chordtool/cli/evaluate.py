"""Measure how well a store's ranking finds the versions of a song.

Usage:
  chordtool evaluate [options] [--] STORE CLASSES
  chordtool evaluate (-h | --help)

CLASSES is a table with the columns id and class. Songs of one class are
versions of each other, and an id may be just the end of a song's path. Each
song that has a version is a query, and is left out of its own hits.

Writes the measures averaged over queries, then over classes: mean_over, count,
first_tier, second_tier, top_10, top_20, mrr, map.

Options:
  --queries=INPUT      Ask with these songs rather than the store's own.
  --query-classes=FILE  Their classes, as a table like CLASSES.
  --exhaustive         Align every song, even in a very large store.
{table}\
  -h, --help           Show this text.
"""

from chordtool.api.experiments import evaluate
from chordtool.cli.arguments import Arguments, inputs_argument, keywords
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.cli.tables import TABLE_OPTIONS, Table

__doc__ = __doc__.format(table=TABLE_OPTIONS) + SCORING_OPTIONS


def run(arguments: Arguments) -> int:
    options = keywords(arguments, "query_classes", "exhaustive")
    options["scoring"] = scoring_argument(arguments)
    queries = None if arguments["--queries"] is None else inputs_argument(arguments, "--queries")
    with Reporter("song") as reporter:
        found = evaluate(
            arguments["STORE"], arguments["CLASSES"], queries=queries, **options, **reporter.callbacks
        )
    rows = [
        {"mean_over": name, "count": count}
        | {key: round(value, 4) for key, value in measures._asdict().items()}
        for name, count, measures in (
            ("queries", found.queries, found.over_queries),
            ("classes", found.classes, found.over_classes),
        )
    ]
    Table(arguments, list(rows[0])).write(rows)
    return reporter.status
