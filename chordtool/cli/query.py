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
from typing import TYPE_CHECKING, Any

from docopt import DocoptExit

from chordtool.cli.arguments import Arguments, integer, number
from chordtool.cli.hits import write_hits
from chordtool.cli.output import Skips
from chordtool.cli.scoring import SCORING_OPTIONS, scoring_argument
from chordtool.errors import ChordtoolError, InputError, UsageError
from chordtool.limits import MAX_TOP
from chordtool.search.query import Query

if TYPE_CHECKING:
    from chordtool.daemon.library import Library

__doc__ = __doc__.format(scoring=SCORING_OPTIONS)

_STDIN = "standard input"


def run(arguments: Arguments) -> int:
    like, as_json, skips = arguments["--like"], arguments["--json"], Skips()
    options = {
        "top": integer(arguments, "--top", 1, MAX_TOP),
        "scoring": scoring_argument(arguments),
        "max_expect": number(arguments, "--max-expect"),
        "exhaustive": arguments["--exhaustive"],
        "show": arguments["--show"],
    }
    if (arguments["--batch"] or like == "-") and (not sys.stdin or sys.stdin.isatty()):
        raise DocoptExit("nothing to read: pipe the queries in")
    if like == "":
        raise UsageError("--like takes a file or an id")
    if arguments["PROGRESSION"]:
        query = Query(progression=" ".join(arguments["PROGRESSION"]), **options)
    else:
        query = Query(like=like or "-", **options)  # For a batch, this checks the options.

    from chordtool.daemon.library import Library

    library = Library(arguments["STORE"], daemon=not arguments["--no-daemon"], socket=arguments["--socket"])
    if arguments["--batch"]:
        _answer_lines(library, options, as_json, skips)
        return skips.status
    if like:
        from chordtool.daemon.like import query_like

        query = query_like(library, query, skips)
    write_hits(library.search(query), query, as_json)
    return skips.status


def _answer_lines(library: "Library", options: dict[str, Any], as_json: bool, skips: Skips) -> None:
    from chordtool.daemon.library import StoreError
    from chordtool.formats.stream import parse_song, read_lines

    library.info()  # A bad store is reported before any input is awaited.
    typed_options = {name: value for name, value in options.items() if name != "max_expect"}
    line_number = 0
    for line_number, line in read_lines(sys.stdin.buffer, _STDIN, skips):
        try:
            if line.lstrip().startswith(b"{"):
                song = parse_song(line, _STDIN, line_number)
                name, query = song.id, Query(song=song, **options)
            else:
                name = line.decode(errors="surrogateescape").strip()
                query = Query(progression=name, **typed_options)
            write_hits(library.search(query), query, as_json, batch_name=name)
            sys.stdout.flush()
        except StoreError:
            raise
        except InputError as error:
            skips(error)
        except ChordtoolError as error:
            skips(InputError(_STDIN, str(error), line_number))
    if not line_number and not skips.count:
        raise ChordtoolError(f"{_STDIN} is empty: it holds no queries")
