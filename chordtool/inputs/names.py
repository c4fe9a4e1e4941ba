"""Songs' names, which are their paths below the folder given, and pairing two collections by them."""

import os
import re
from collections.abc import Callable, Iterable

from chordtool.errors import ChordtoolError, InputError
from chordtool.paths import as_prefix
from chordtool.song import Song
from chordtool.store.source import source_of

# Not the tail of an id such as "Mr. Blue" or "take.2".
_EXTENSION = re.compile(r"(?<=[^/])\.\d?[A-Za-z][A-Za-z0-9]{0,8}(?=(?:#\d+)?\Z)")


def pair_songs(
    first: Iterable[Song], second: Iterable[Song], on_skip: Callable[[InputError], None]
) -> tuple[list[str], list[Song], list[Song]]:
    """The names that both have, sorted, and each one's songs of those names."""
    ours, theirs = by_name(first), by_name(second)
    names = sorted(ours.keys() & theirs.keys())
    if not names:
        examples = " and ".join(f"'{min(songs)}'" if songs else "nothing" for songs in (ours, theirs))
        raise ChordtoolError(f"the two collections share no song's name: they begin with {examples}")
    for name in sorted(ours.keys() ^ theirs.keys()):
        on_skip(InputError((ours.get(name) or theirs[name]).id, f"the other collection has no '{name}'"))
    return names, [ours[name] for name in names], [theirs[name] for name in names]


def by_name(songs: Iterable[Song]) -> dict[str, Song]:
    """A name is the path below the folder given, or else the ids' common folder, less the extension."""
    songs = list(songs)
    folders = [folder_of(song) for song in songs]
    common = common_folder([song.id for song, known in zip(songs, folders, strict=True) if not known])
    named: dict[str, Song] = {}
    for song, folder in zip(songs, folders, strict=True):
        name = without_extension(song.id.removeprefix(as_prefix(folder) if folder else common))
        if named.setdefault(name, song) is not song:
            raise ChordtoolError(f"two songs have the name '{name}': {named[name].id} and {song.id}")
    return named


def common_folder(ids: list[str]) -> str:
    """With its closing slash, or empty. Ids need not be paths, which `commonpath` would insist on."""
    shared = os.path.commonprefix(ids)  # noqa: RUF071
    return shared[: shared.rfind("/") + 1]


def folder_of(song: Song) -> str | None:
    """The folder that was given when the song's file was read."""
    source = source_of(song)
    return source.folder if source else None


def without_extension(path: str) -> str:
    return _EXTENSION.sub("", path)
