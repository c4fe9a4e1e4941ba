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

from chordtool.api.searching import dupes
from chordtool.cli.arguments import Arguments, numbers
from chordtool.cli.output import write_table
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument

__doc__ += SCORING_OPTIONS


def run(arguments: Arguments) -> int:
    options = numbers(arguments, "max_expect")
    options["scoring"] = scoring_argument(arguments)
    with Reporter("song") as reporter:
        groups = dupes(arguments["STORE"], **options, progress=reporter.progress)
    rows = ({"group": count, **member._asdict()} for count, group in enumerate(groups, 1) for member in group)
    write_table(("group", "id", "expect"), rows, arguments["--json"])
    return 0
