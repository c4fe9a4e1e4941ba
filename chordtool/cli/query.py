"""Find a progression, or songs like another.

Usage:
  chordtool query [options] [--] STORE PROGRESSION...
  chordtool query [options] (--like=SONG | --batch) [--] STORE

A PROGRESSION is chord names, which are found in any key, or Roman numerals, which are degrees of each
song's own key. A ? is any one chord. Repeated chords and bar lines ask for those proportions.
With a scoring option, the chords are simply aligned in any key, numerals too.

Hits come best first. In a pipe their columns are rank, id, score, transpose (semitones from the query
up to the song), start and end (in seconds), and the chords that matched. With --like, expect follows:
how many hits this good unrelated songs would give. With --batch, expect and query follow.

Options:
  --like=SONG          Find versions of a song: a file, a stored song's id, words of its title and
                       artist, or - for a song on standard input. It is left out of its own hits.
  --from=TIME          With --like, search only by the section from this time, such as 1:00.
  --to=TIME            Likewise, up to this time.
  --batch              Answer each line of standard input: a progression, or a song as extract writes it.
  --top=N              Give at most N hits, once the filters have been applied [default: 10].
  --any-key            Find the shape of the numerals on any degree of the key.
  --max-shift=N        Keep the hits that are at most N semitones from the query.
  --min-score=X        Keep the hits that score at least X.
  --max-expect=X       For a song, keep the hits whose expect is at most X.
{filters}\
  --exhaustive         Align a song with every song, even in a very large store.
  --show               Draw each alignment, with the query above the song, marked | (the same chord),
                       ~ (a near one) or x (another).
  --format=NAME        With m3u, write a playlist that starts each song at its hit.
{table}{library}\
  -h, --help           Show this text.
{scoring}
Examples:
  chordtool query music.h5 "Am F C G"
  chordtool query music.h5 ii7 V7 Imaj7 --key=Bb --show
  chordtool query music.h5 --like demo.mp3 --max-expect=0.1
  chordtool extract new/ | chordtool query music.h5 --batch --top=1
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields

from docopt import DocoptExit

from chordtool.api.checks import choice
from chordtool.api.searching import answer_lines, checked_query, shortcomings, with_song_found
from chordtool.cli.alignments import drawing
from chordtool.cli.arguments import (
    FILTER_OPTIONS,
    LIBRARY_OPTIONS,
    Arguments,
    filters,
    keywords,
    library_argument,
    numbers,
)
from chordtool.cli.hits import hit_lines
from chordtool.cli.output import printable
from chordtool.cli.playlists import M3U_HEADER, write_playlist
from chordtool.cli.reporter import Reporter
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.cli.tables import TABLE_OPTIONS, Table
from chordtool.errors import UsageError
from chordtool.search.hit import Hit
from chordtool.search.query import Query

__doc__ = __doc__.format(
    scoring=SCORING_OPTIONS, filters=FILTER_OPTIONS, table=TABLE_OPTIONS, library=LIBRARY_OPTIONS
)

_COLUMNS = ("rank", "id", "score", "transpose", "start", "end", "chords")


def run(arguments: Arguments) -> int:
    is_batch, reporter = arguments["--batch"], Reporter()
    like = "-" if is_batch else arguments["--like"]
    options = numbers(arguments, "top", "max_expect", "max_shift", "min_score") | filters(arguments)
    options |= keywords(arguments, "exhaustive", "show", "any_key", "to") | {"from_": arguments["--from"]}
    progression = " ".join(arguments["PROGRESSION"]) if like is None else None
    query = checked_query(progression, like, scoring=scoring_argument(arguments), **options)
    usual = (*_COLUMNS, *["expect"] * (like is not None), *["query"] * is_batch)
    table = Table(arguments, usual, [field.name for field in fields(Hit) if field.name != "alignment"])
    is_playlist = choice("format", arguments["--format"], ("m3u",))
    if is_playlist and (table.as_json or table.is_picked or query.show):
        raise UsageError("a playlist takes none of --json, --columns and --show")
    if like == "-" and (not sys.stdin or sys.stdin.isatty()):
        raise DocoptExit("nothing to read: pipe the queries in")
    library = library_argument(arguments)

    def write(asked: Query, hits: Sequence[Hit], name: str | None) -> None:
        if is_playlist:
            write_playlist(hits)
        elif table.is_for_a_person:
            lines = [*shortcomings(library, asked, hits), *(hit_lines(hits) if hits else ())]
            print(*(lines if name is None else [f"{printable(name)}:", *lines, ""]), sep="\n")
        else:
            _write_rows(table, hits, {} if name is None else {"query": name})
        sys.stdout.flush()

    answers: Iterator[tuple[str | None, Query, list[Hit]]]
    if is_batch:
        answers = answer_lines(library, sys.stdin.buffer, "standard input", query, reporter.skip)
    else:
        query = with_song_found(library, query, reporter.skip)
        if (
            table.is_for_a_person
            and not is_playlist
            and query.like not in (None, like)
            and not os.path.exists(like)
        ):
            print(f"Songs like {printable(query.like or '')}:")
        answers = iter([(None, query, library.search(query))])
    if is_playlist:
        print(M3U_HEADER)
    for name, asked, found in answers:
        write(asked, found, name)
    return reporter.status


def _write_rows(table: Table, hits: Sequence[Hit], more: dict[str, str]) -> None:
    if table.as_json or sys.stdout.isatty() or not hits:
        table.write([hit.record() | more for hit in hits])
        return
    for hit in hits:
        table.write([hit.record() | more])
        for line in drawing(hit.alignment or (), hit.key):
            print(line)
