"""Finding progressions, versions and copies."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from chordtool.api.checks import Path, SongLike, amount, checked_song, whole_number
from chordtool.api.named_scoring import ScoringLike, chosen_scoring
from chordtool.api.reader import warn
from chordtool.errors import ChordtoolError, InputError, OnSkip, OptionError
from chordtool.library.library import Library, StoreError
from chordtool.limits import MAX_TOP
from chordtool.progress import OnProgress, Progress
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.search.dupes.groups import Member


def query(
    store: Path | Library,
    progression: str | None = None,
    *,
    like: Path | SongLike | None = None,
    top: int = 10,
    scoring: ScoringLike | None = None,
    max_expect: float | None = None,
    exhaustive: bool = False,
    show: bool = False,
    on_skip: OnSkip = warn,
) -> list[Hit]:
    """The best hits for a progression, or for `like`: a file, the id of a stored song, or a song.

    Goes through the store's daemon if there is one. For many queries, pass a `Library` as the store.
    """
    asked = checked_query(progression, like, top, scoring, max_expect, exhaustive, show)
    return answer(store if isinstance(store, Library) else Library(store), asked, on_skip)


def checked_query(
    progression: str | None,
    like: Path | SongLike | None,
    top: int,
    scoring: ScoringLike | None,
    max_expect: float | None,
    exhaustive: bool,
    show: bool,
) -> Query:
    if like == "":
        raise OptionError("like takes a file or an id")
    song = checked_song(like) if isinstance(like, Song | Mapping) else None
    name = None if like is None or isinstance(like, Song | Mapping) else os.fspath(like)
    top, max_expect = whole_number("top", top, 1, MAX_TOP), amount("max_expect", max_expect)
    chosen = None if scoring is None else chosen_scoring(scoring)
    return Query(progression, song, name, top, chosen, max_expect, exhaustive, show)


def answer(library: Library, asked: Query, on_skip: OnSkip) -> list[Hit]:
    """As `Library.search`, but `like` may also name a file."""
    if asked.like is not None:
        from chordtool.library.like import query_like

        asked = query_like(library, asked, on_skip)
    return library.search(asked)


def answer_lines(
    library: Library, file: IO[bytes], origin: str, options: Query, on_skip: OnSkip
) -> Iterator[tuple[str, Query, list[Hit]]]:
    """The name, query and hits for each line, which is a progression or a song, with the other `options`."""
    from chordtool.formats.stream import filled_lines, is_record, parse_song

    library.info()  # A bad store is reported before any input is awaited.
    for number, line in filled_lines(file, origin, on_skip, "it holds no queries"):
        try:
            if is_record(line):
                song = parse_song(line, origin, number)
                name, asked = song.id, replace(options, like=None, song=song)
            else:
                name = line.decode(errors="surrogateescape").strip()
                asked = replace(options, like=None, progression=name, max_expect=None)
            yield name, asked, library.search(asked)
        except StoreError:
            raise
        except ChordtoolError as error:
            on_skip(error if isinstance(error, InputError) else InputError(origin, str(error), number))


def dupes(
    store: Path,
    *,
    max_expect: float | None = None,
    scoring: ScoringLike | None = None,
    progress: OnProgress | None = None,
) -> "list[list[Member]]":
    """The groups of copies and versions."""
    max_expect, chosen = (
        amount("max_expect", max_expect),
        None if scoring is None else chosen_scoring(scoring),
    )

    from chordtool.search.dupes.groups import DEFAULT_MAX_EXPECT, find_groups
    from chordtool.search.loaded import LoadedStore

    searcher = LoadedStore(os.fspath(store)).searcher
    return find_groups(
        searcher, DEFAULT_MAX_EXPECT if max_expect is None else max_expect, chosen, Progress(progress)
    )
