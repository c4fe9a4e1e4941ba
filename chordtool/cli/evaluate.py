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
  --queries=INPUT       Ask with these songs rather than the store's own.
  --query-classes=FILE  Their classes, as a table like CLASSES.
  --exhaustive          Align every song, even in a very large store.
  --json                Write JSON Lines.
  -h --help             Show this text.
"""

from chordtool.cli.arguments import Arguments
from chordtool.cli.inputs import inputs_argument
from chordtool.cli.output import write_table
from chordtool.cli.scoring import SCORING_OPTIONS, scoring_argument
from chordtool.errors import UsageError

__doc__ += SCORING_OPTIONS


def run(arguments: Arguments) -> int:
    scoring = scoring_argument(arguments)
    if (arguments["--queries"] is None) != (arguments["--query-classes"] is None):
        raise UsageError("--queries and --query-classes go together")
    inputs = None if arguments["--queries"] is None else inputs_argument(arguments, "--queries")

    from chordtool.cli.progress import Bar
    from chordtool.experiments.evaluation import evaluate_store
    from chordtool.formats.classes import read_classes
    from chordtool.inputs.songs import read_songs
    from chordtool.store.file import read_store

    classes = read_classes(arguments["CLASSES"])
    store = read_store(arguments["STORE"])
    queries = query_classes = None
    with Bar("song") as bar:
        if inputs:
            query_classes = read_classes(arguments["--query-classes"])
            queries = read_songs(inputs, store.options, on_skip=bar.skip, progress=bar)
        found = evaluate_store(
            store, classes, scoring, queries, query_classes, arguments["--exhaustive"], bar.skip, bar
        )
    rows = [
        {"mean_over": name, "count": count}
        | {key: round(value, 4) for key, value in measures._asdict().items()}
        for name, count, measures in (
            ("queries", found.queries, found.over_queries),
            ("classes", found.classes, found.over_classes),
        )
    ]
    write_table(list(rows[0]), rows, arguments["--json"])
    return bar.skips.status
