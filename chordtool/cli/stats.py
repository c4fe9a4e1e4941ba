"""List a collection's commonest progressions, or what follows a given one.

Usage:
  chordtool stats [options] [--] STORE [PROGRESSION...]

Progressions are major, minor and diminished triads, as numerals in each song's key. Each song counts
once, and the rotations of a loop count as one progression. The columns are numerals (the given ones
first), songs, share (of all songs, or of those in which the given progression goes on) and example.
Chord names are read in the key of --key, or else in C major if they fit it.

Options:
  --length=N           Count progressions of N chords. It is 4, or one more than were given, by default.
  --top=N              Give at most N rows [default: 10].
{filters}{table}{library}\
  -h, --help           Show this text.

Examples:
  chordtool stats music.h5 --artist=beatles
  chordtool stats music.h5 "IV iv"
"""

from chordtool.api.searching import Statistic, stats
from chordtool.cli.arguments import (
    FILTER_OPTIONS,
    LIBRARY_OPTIONS,
    Arguments,
    filters,
    library_argument,
    numbers,
)
from chordtool.cli.tables import TABLE_OPTIONS, Table

__doc__ = __doc__.format(filters=FILTER_OPTIONS, table=TABLE_OPTIONS, library=LIBRARY_OPTIONS)


def run(arguments: Arguments) -> int:
    table, progression = Table(arguments, Statistic._fields), " ".join(arguments["PROGRESSION"]) or None
    rows = stats(
        library_argument(arguments), progression, **numbers(arguments, "length", "top"), **filters(arguments)
    )
    table.write(map(Statistic._asdict, rows))
    if not rows and table.is_for_a_person:
        print(
            "No song has this progression with more after it."
            if progression
            else "No song has so many chords."
        )
    return 0
