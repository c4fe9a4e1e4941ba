"""List the groups of copies and versions in a store.

Usage:
  chordtool dupes [options] [--] STORE
  chordtool dupes (-h | --help)

Writes a row for each song that is in a group: group (a number), id, and for its closest link to
another member: expect (0 for an exact copy), relation (copy, version or part) and linked_to. A song
that has parts of several others, such as a medley, is in a group with each, and joins none of them.
With a scoring option every pair is aligned, which is slow in a large store.

Options:
  --max-expect=X       Link two songs where chance would give a song fewer than X such hits.
                       Without it, 0.007.
{table}\
  -h, --help           Show this text.
"""

from chordtool.api.searching import dupes
from chordtool.cli.arguments import Arguments, numbers
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.cli.tables import TABLE_OPTIONS, Table

__doc__ = __doc__.format(table=TABLE_OPTIONS) + SCORING_OPTIONS


def run(arguments: Arguments) -> int:
    table = Table(arguments, ("group", "id", "expect", "relation", "linked_to"))
    options = numbers(arguments, "max_expect")
    options["scoring"] = scoring_argument(arguments)
    with Reporter("song") as reporter:
        groups = dupes(arguments["STORE"], **options, progress=reporter.progress)
    rows = ({"group": count, **member._asdict()} for count, group in enumerate(groups, 1) for member in group)
    table.write(rows)
    return 0
