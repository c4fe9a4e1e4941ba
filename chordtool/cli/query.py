"""Find a progression, or songs like another.

Usage:
  chordtool query [options] [--] STORE PROGRESSION...
  chordtool query [options] (--like=SONG | --batch) [--] STORE

A PROGRESSION is chord names or Roman numerals, and is found in any key.

Hits come best first. In a pipe their columns are rank, id, score, transpose
(semitones from the query up to the song), start and end (in seconds), and the
chords that matched. With --like, expect follows: how many hits this good
unrelated songs would give. With --batch, expect and query follow.

Options:
  --like=SONG     Find versions of a song: a file, the id of a stored song, or -
                  for a song on standard input. It is left out of its own hits.
  --batch         Answer each line of standard input: a progression, or a song
                  as extract writes it.
  --top=N         Give at most N hits [default: 10].
  --max-expect=X  For a song, give only the hits whose expect is at most X.
  --exhaustive    Align a song with every song, even in a very large store.
  --show          Draw each alignment, with the query above the song, marked
                  | (the same chord), ~ (a near one) or x (another).
  --json          Write JSON Lines.
  --no-daemon     Search in this process, even if the store is being served.
  --socket=PATH   Look for the daemon here, and nowhere else.
  -h, --help      Show this text.
{scoring}
Examples:
  chordtool query music.h5 "Am F C G"
  chordtool query music.h5 ii7 V7 Imaj7 --show
  chordtool query music.h5 --like demo.mp3 --max-expect=0.1
  chordtool extract new/ | chordtool query music.h5 --batch --top=1
"""

import sys

from docopt import DocoptExit

from chordtool.api.searching import Library, answer, answer_lines, checked_query
from chordtool.cli.arguments import Arguments, keywords, numbers
from chordtool.cli.hits import write_hits
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument

__doc__ = __doc__.format(scoring=SCORING_OPTIONS)


def run(arguments: Arguments) -> int:
    like, as_json, reporter = (
        "-" if arguments["--batch"] else arguments["--like"],
        arguments["--json"],
        Reporter(),
    )
    options = numbers(arguments, "top", "max_expect") | keywords(arguments, "exhaustive", "show")
    progression = " ".join(arguments["PROGRESSION"]) if like is None else None
    query = checked_query(progression, like, scoring=scoring_argument(arguments), **options)
    if like == "-" and (not sys.stdin or sys.stdin.isatty()):
        raise DocoptExit("nothing to read: pipe the queries in")
    library = Library(arguments["STORE"], daemon=not arguments["--no-daemon"], socket=arguments["--socket"])
    if arguments["--batch"]:
        for name, asked, hits in answer_lines(
            library, sys.stdin.buffer, "standard input", query, reporter.skip
        ):
            write_hits(hits, asked, as_json, batch_name=name)
            sys.stdout.flush()
    else:
        write_hits(answer(library, query, reporter.skip), query, as_json)
    return reporter.status
