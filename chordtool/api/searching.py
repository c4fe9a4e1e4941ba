"""Finding progressions, versions and copies."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any, Unpack

from chordtool.api.checks import Path, SongLike, amount, checked_song, time_in_seconds, whole_number
from chordtool.api.named_scoring import ScoringLike, chosen_scoring
from chordtool.api.reader import warn
from chordtool.api.songs import Store, as_library, given_song
from chordtool.errors import ChordtoolError, InputError, OnSkip, OptionError
from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.progression import parse_progression
from chordtool.library.library import Library, StoreError
from chordtool.limits import MAX_TOP
from chordtool.progress import OnProgress, Progress
from chordtool.search.filters import FilterOptions
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.search.stats_query import Statistic, StatsQuery
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.search.dupes.groups import Member

_WHOLE_SCORE, _ALL_NOTES_SCORE = 60, 70  # of a typed progression
_CHANCE_EXPECT = 0.5


class QueryOptions(FilterOptions, total=False):
    any_key: bool
    max_shift: int | None
    min_score: float | None
    from_: float | str | None  # seconds, or a time such as "1:30"
    to: float | str | None


def query(
    store: Store,
    progression: str | None = None,
    *,
    like: Path | SongLike | None = None,
    top: int = 10,
    scoring: ScoringLike | None = None,
    max_expect: float | None = None,
    exhaustive: bool = False,
    show: bool = False,
    on_skip: OnSkip = warn,
    **options: Unpack[QueryOptions],
) -> list[Hit]:
    """The best hits for a progression, or for `like`: a file, a stored song's id or title, or a song.

    Goes through the store's daemon if there is one. For many queries, pass a `Library` as the store.
    """
    asked = checked_query(progression, like, top, scoring, max_expect, exhaustive, show, **options)
    library = as_library(store)
    return library.search(with_song_found(library, asked, on_skip))


def checked_query(
    progression: str | None,
    like: Path | SongLike | None,
    top: int,
    scoring: ScoringLike | None,
    max_expect: float | None,
    exhaustive: bool,
    show: bool,
    **options: Any,
) -> Query:
    if like == "":
        raise OptionError("like takes a file, an id or a title")
    song = checked_song(like) if isinstance(like, Song | Mapping) else None
    name = None if like is None or isinstance(like, Song | Mapping) else os.fspath(like)
    top, max_expect = whole_number("top", top, 1, MAX_TOP), amount("max_expect", max_expect)
    chosen = None if scoring is None else chosen_scoring(scoring)
    checks = {"max_shift": whole_number, "min_score": amount, "from_": time_in_seconds, "to": time_in_seconds}
    options |= {name: check(name.rstrip("_"), options.get(name)) for name, check in checks.items()}
    return Query(progression, song, name, top, chosen, max_expect, exhaustive, show, **options)


def with_song_found(library: Library, asked: Query, on_skip: OnSkip) -> Query:
    """A `like` that is a file or a title becomes a stored song's id, or else the file's song."""
    if asked.like is not None:
        song = given_song(library, asked.like, on_skip)
        asked = replace(asked, like=song) if isinstance(song, str) else replace(asked, like=None, song=song)
    return asked


def shortcomings(library: Library, asked: Query, hits: Sequence[Hit]) -> list[str]:
    """Sentences for a person, where the hits are not really what was asked for."""
    if asked.progression is None or asked.scoring:
        if not hits:
            limit = "" if asked.max_expect is None else f" with an expect of at most {asked.max_expect:g}"
            return [f"No song matches{limit}."]
        return ["No song is more like it than chance would give. These come nearest."] * (
            (hits[0].expect or 0) > _CHANCE_EXPECT
        )
    best = hits[0].score if hits else 0
    absent = library.absent_chords(asked.progression) if best < _ALL_NOTES_SCORE else []
    notes = [
        f"No song in this store has a chord like {', '.join(map(chart_name, absent))}, on any root."
    ] * bool(absent)
    if not hits:
        return [*notes, "No song matches."]
    if best < _WHOLE_SCORE:
        progression = parse_progression(asked.progression)
        how = " in its key" * (progression.is_numerals and not asked.any_key) + " with those lengths" * bool(
            progression.lengths
        )
        return [*notes, f"No song has the whole progression{how}. These come nearest."]
    return notes


def stats(
    store: Store,
    progression: str | None = None,
    *,
    length: int | None = None,
    top: int = 10,
    **filters: Unpack[FilterOptions],
) -> list[Statistic]:
    """The commonest progressions, or with one given, what follows it."""
    asked = StatsQuery(progression, whole_number("length", length), whole_number("top", top), **filters)
    return as_library(store).stats(asked)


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
                asked = replace(options, like=None, progression=name, max_expect=None, from_=None, to=None)
            yield name, asked, library.search(asked)
        except StoreError:
            raise
        except ChordtoolError as error:
            on_skip(error if isinstance(error, InputError) else InputError(origin, str(error), number))


def dupes(
    store: Store,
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

    searcher = LoadedStore(store.path if isinstance(store, Library) else os.fspath(store)).searcher
    return find_groups(
        searcher, DEFAULT_MAX_EXPECT if max_expect is None else max_expect, chosen, Progress(progress)
    )
