"""List the passages that two songs share.

Usage:
  chordtool compare [options] [--] A B
  chordtool compare [options] [--] STORE A B

A and B are files, or with a STORE, also ids or words of a title and artist. Each part of A is in one
passage at most. The columns are a_start, a_end, b_start, b_end, transpose (semitones from A up to B),
tempo_ratio (B's tempo over A's) and expect (how often two unrelated songs would share as much).

Options:
  --max-expect=X       List the passages whose expect is at most X. Without it, 0.01.
  --show               Draw each passage's chords, with times. A's are moved to B's key.
  --plot=FILE          Draw the pair as a dot plot with the passages marked, as .png, .svg or .pdf.
  --engine=NAME        For audio, with no store: chordino, native, or auto.
{table}{library}\
  -h, --help           Show this text.
"""

import sys

from chordtool.api.songs import Passage, compare
from chordtool.cli.alignments import drawing
from chordtool.cli.arguments import LIBRARY_OPTIONS, Arguments, keywords, library_argument, numbers
from chordtool.cli.reporter import Reporter
from chordtool.cli.tables import TABLE_OPTIONS, Table

__doc__ = __doc__.format(table=TABLE_OPTIONS, library=LIBRARY_OPTIONS)

_DRAWN = ("alignment", "times")


def run(arguments: Arguments) -> int:
    table, reporter = Table(arguments, Passage._fields[: Passage._fields.index("key")], ["key"]), Reporter()
    options = keywords(arguments, "show", "plot", "engine") | numbers(arguments, "max_expect")
    library = library_argument(arguments) if arguments["STORE"] else None
    passages = compare(arguments["A"], arguments["B"], library, **options, on_skip=reporter.skip)
    rows = [
        {name: value for name, value in each._asdict().items() if value or name not in _DRAWN}
        for each in passages
    ]
    if not passages and table.is_for_a_person:
        print("The two songs share no more than chance would give.")
    elif table.as_json or not (passages and options["show"]):
        table.write(rows)
    else:
        for row, passage in zip(rows, passages, strict=True):
            table.write([row])
            lines = drawing(passage.alignment or (), passage.key, ("A", "B"), passage.times or ())
            print(*[""] * sys.stdout.isatty(), *lines, sep="\n")
    return reporter.status
