"""Which song a name means, when it may be a stored song's id or a file."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from chordtool.errors import ChordtoolError, InputError, UsageError
from chordtool.extract.options import ExtractOptions
from chordtool.library.library import Library
from chordtool.paths import absolute, id_of, resolved, respellings
from chordtool.search.query import Query
from chordtool.song import Song


def query_like(library: Library, query: Query, on_warning: Callable[[InputError], None]) -> Query:
    """Turns a `like` that names a file into the id under which that is stored, or else its song."""
    name = query.like
    assert name is not None
    is_file = name == "-" or (os.path.exists(name) and not os.path.isdir(name))
    if not (is_file and os.path.isabs(name)) and library.song(name):
        return query
    info = library.info()
    stored = next(filter(None, map(library.song, _possible_ids(name, info["folders"]))), None)
    if stored and not (is_file and _may_have_changed(stored, name)):
        return replace(query, like=stored.id)
    if not is_file:
        kind = "a folder, not a song" if os.path.isdir(name) else "neither a file nor an id in the store"
        raise ChordtoolError(f"{name}: is {kind}")
    song = _read_song(name, info, on_warning)
    if stored:  # So that it is left out of its own hits, by whichever path it was named.
        song = replace(song, id=stored.id)
    return replace(query, like=None, song=song)


def _possible_ids(name: str, folders: list[str]) -> Iterator[str]:
    """The path as `extract` would write it, with links followed, and as seen from a linked folder."""
    yield from (id_of(name), absolute(name))
    yield (real := resolved(absolute(name)))
    yield from respellings(real, {folder: resolved(folder) for folder in folders})


def _may_have_changed(stored: Song, path: str) -> bool:
    from chordtool.store.source import FileVersion, source_of

    source = source_of(stored)
    return not (source and source.version.same_as(FileVersion.at(os.path.abspath(path))))


def _read_song(name: str, info: dict[str, Any], on_warning: Callable[[InputError], None]) -> Song:
    from chordtool.inputs.reading import read_songs

    options = ExtractOptions(**info["options"], engine=info["engine"] or "auto")
    complaints: list[InputError] = []
    with closing(read_songs([name], options, on_skip=complaints.append, jobs=1)) as found:
        songs = list(islice(found, 2))
    if not songs:
        raise complaints[0] if complaints else InputError(name, "holds no song")
    if len(songs) > 1:
        raise UsageError(f"{name}: holds more than one song: --batch takes a stream of them")
    for complaint in complaints:
        on_warning(complaint)
    return songs[0]
