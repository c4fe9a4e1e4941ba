"""Which song a name means: a stored song's id, a file, or words of a stored song's title and artist."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from chordtool.errors import ChordtoolError, InputError, OnSkip, UsageError
from chordtool.extract.options import ExtractOptions
from chordtool.library.library import Library
from chordtool.paths import absolute, id_of, resolved, respellings
from chordtool.song import Song, without_number


def song_named(library: Library | None, name: str, on_warning: OnSkip, **options: Any) -> Song | str:
    """The id under which it is stored, or else the song of its file, read with the store's options."""
    path = name if os.path.exists(name) else without_number(name)
    is_file = name == "-" or (os.path.exists(path) and not os.path.isdir(path))
    if library and not (is_file and os.path.isabs(name)) and library.song(name):
        return name
    stored = None
    if library:
        info = library.info()
        options = {**info["options"], "engine": info["engine"] or "auto"}
        stored = next(filter(None, map(library.song, _possible_ids(name, info["folders"]))), None)
    if stored and not (is_file and _may_have_changed(stored, path)):
        return stored.id
    if not is_file:
        return _only_match(library, name)
    song = _read_song(path, name.removeprefix(path), ExtractOptions(**options), on_warning)
    # So that it is left out of its own hits, by whichever path it was named.
    return replace(song, id=stored.id) if stored else song


def _only_match(library: Library | None, words: str) -> str:
    total, ids = library.named(words) if library else (0, [])
    if total > 1:
        more = [f"  and {total - len(ids):,} more"] * (total > len(ids))
        raise ChordtoolError(
            f"'{words}' could be {total:,} songs: give one's id, or more words",
            *(f"  {each}" for each in ids),
            *more,
        )
    if not total:
        kind = "neither a file, nor the id or title of a stored song" if library else "not a file"
        raise ChordtoolError(f"{words}: is {'a folder, not a song' if os.path.isdir(words) else kind}")
    return ids[0]


def _possible_ids(name: str, folders: list[str]) -> Iterator[str]:
    """The path as `extract` would write it, with links followed, and as seen from a linked folder."""
    yield from (id_of(name), absolute(name))
    yield (real := resolved(absolute(name)))
    yield from respellings(real, {folder: resolved(folder) for folder in folders})


def _may_have_changed(stored: Song, path: str) -> bool:
    from chordtool.store.source import FileVersion, source_of

    source = source_of(stored)
    return not (source and source.version.same_as(FileVersion.at(os.path.abspath(path))))


def _read_song(path: str, number: str, options: ExtractOptions, on_warning: OnSkip) -> Song:
    """`number` is empty, or such as `#2` for one of the file's songs. An album is otherwise taken whole."""
    from chordtool.extract.albums import whole_album
    from chordtool.inputs.reading import read_songs

    if path.endswith((".h5", ".hdf5")):
        raise UsageError(f"{path}: is a store, where a song is needed")
    complaints: list[InputError] = []
    with closing(read_songs([path], options, on_skip=complaints.append, jobs=1)) as found:
        songs = list(islice(found, 2))
        songs += found if songs and "songs_in_file" in songs[0].fields and path != "-" else []
    if not songs:
        raise complaints[0] if complaints else InputError(path, "holds no song")
    if number and not (songs := [song for song in songs if song.id.endswith(number)]):
        raise ChordtoolError(f"{path}: has no song {number}")
    if len(songs) > 1 and songs[0].trace and "songs_in_file" in songs[0].fields:
        songs = [whole_album(songs)]
    if len(songs) > 1:
        advice = (
            f"name one, as '{path}#1'"
            if "songs_in_file" in songs[0].fields
            else "query --batch takes a stream of them"
        )
        raise UsageError(f"{path}: holds more than one song: {advice}")
    for complaint in complaints:
        if not number or complaint.path == songs[0].id:
            on_warning(complaint)
    return songs[0]
