"""List the groups of copies and versions in a store.

Usage:
  chordtool dupes [options] [--] STORE
  chordtool dupes (-h | --help)

Writes a row for each song that is in a group: group (a number), id, and expect
for its surest link to another member (0 for an exact copy). With a scoring
option every pair is aligned, which is slow in a large store.

Options:
  --max-expect=X  Link two songs where chance would give a song fewer than X
                  such hits. Without it, 0.002.
  --json          Write JSON Lines.
  -h --help       Show this text.
"""

from chordtool.cli.arguments import Arguments, number
from chordtool.cli.output import write_table
from chordtool.cli.scoring import SCORING_OPTIONS, scoring_argument
from chordtool.errors import UsageError

__doc__ += SCORING_OPTIONS


def run(arguments: Arguments) -> int:
    scoring, max_expect = scoring_argument(arguments), number(arguments, "--max-expect")
    if max_expect is not None and max_expect < 0:
        raise UsageError("--max-expect takes a number that is not negative")

    from chordtool.cli.progress import Bar
    from chordtool.search.dupes import DEFAULT_MAX_EXPECT, find_groups
    from chordtool.search.searcher import Searcher
    from chordtool.store.file import read_store

    searcher = Searcher(read_store(arguments["STORE"]).songs)
    with Bar("song") as bar:
        groups = find_groups(searcher, DEFAULT_MAX_EXPECT if max_expect is None else max_expect, scoring, bar)
    rows = ({"group": count, **member._asdict()} for count, group in enumerate(groups, 1) for member in group)
    write_table(("group", "id", "expect"), rows, arguments["--json"])
    return 0
