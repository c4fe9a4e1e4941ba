"""Finding progressions, versions and copies."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from chordtool.api.arguments import (
    OnSkip,
    Path,
    ScoringLike,
    SongLike,
    check_least,
    checked_song,
    chosen_scoring,
    plain,
    warn,
)
from chordtool.daemon.library import Library
from chordtool.daemon.like import query_like
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.search.dupes import Member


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
    library = store if isinstance(store, Library) else Library(store)
    song = checked_song(like) if isinstance(like, Song | Mapping) else None
    name = None if like is None or isinstance(like, Song | Mapping) else os.fspath(like)
    chosen = None if scoring is None else chosen_scoring(scoring)
    asked = Query(progression, song, name, plain(top), chosen, plain(max_expect), exhaustive, show)
    return library.search(asked if name is None else query_like(library, asked, on_skip))


def dupes(
    store: Path, *, max_expect: float | None = None, scoring: ScoringLike | None = None
) -> "list[list[Member]]":
    """The groups of copies and versions."""
    check_least("max_expect", max_expect, 0)

    from chordtool.daemon.loaded import LoadedStore
    from chordtool.search.dupes import DEFAULT_MAX_EXPECT, find_groups

    chosen = None if scoring is None else chosen_scoring(scoring)
    searcher = LoadedStore(os.fspath(store)).searcher
    return find_groups(searcher, DEFAULT_MAX_EXPECT if max_expect is None else max_expect, chosen)
