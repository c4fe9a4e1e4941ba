"""Finds the songs whose files have moved."""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from chordtool.extract.files import is_named_by_path, suffix_of
from chordtool.extract.titles import after_move
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.listing import Listing
from chordtool.indexing.losses import Losses, count_below
from chordtool.paths import innermost, os_path
from chordtool.song import Song
from chordtool.store.contents import StoredSong
from chordtool.store.origins import Origin, State
from chordtool.store.source import Checksums, Source

Content = tuple[bytes | None, str]


def content_of(source: Source) -> Content:
    """The name's ending is part of it, as it chooses the reader."""
    return source.fingerprint, suffix_of(source.path)


def find_moves(
    arrivals: Mapping[str, Source],
    known: Mapping[str, Origin],
    listing: Listing,
    catalogue: Catalogue,
    losses: Losses,
) -> dict[str, str]:
    """The old path of each moved file, by its new path.

    `arrivals` are files whose content is new to their paths, and `known` the songs that may have had it.
    """
    wanted = set(map(content_of, arrivals.values()))
    renamed = {(content_of(source), source.version.inode) for source in arrivals.values()}
    # Each departed song is found by its inode, or else by its name, or else by its content alone.
    departed: dict[tuple[Content, object], list[str]] = defaultdict(list)
    for path, origin in sorted(known.items(), key=lambda item: (item[1].is_edited, item[0] in listing.songs)):
        if origin.is_local and origin.source and (content := content_of(origin.source)) in wanted:
            inode, file = origin.source.version.inode, listing.files.get(path)
            if file and file.version.inode != inode and (content, inode) in renamed:  # Another has its place.
                departed[content, inode].append(path)
            elif not file and has_left(path, listing):
                for clue in (inode, os.path.basename(path), None):
                    departed[content, clue].append(path)
    new_paths: dict[str, str] = {}
    waiting = dict(arrivals)
    for choice in range(3):
        for path, source in list(waiting.items()):
            clue = (source.version.inode, os.path.basename(path), None)[choice]
            paths = departed[content_of(source), clue]
            while paths and path in waiting:
                if new_paths.setdefault(paths.pop(), path) == path:
                    del waiting[path]
    moves = _believed({new: old for old, new in new_paths.items()}, catalogue, losses)
    return _sparing_edits(moves, listing)


def moved(stored: StoredSong, source: Source) -> StoredSong:
    """A song under the name that its file now has. A title or artist that the path gave follows it."""
    song, origin = stored
    assert origin.source
    old_path, as_read = origin.source.path, origin.source.checksums
    song = Song(source.path + song.id.removeprefix(old_path), song.chords, song.fields)
    if as_read and is_named_by_path(song) and Checksums.of(song)[1:3] == as_read[1:3]:
        song = Song(song.id, song.chords, after_move(song.fields, old_path, source.path))
        now = Checksums.of(song)
        as_read = as_read._replace(title=now.title, artist=now.artist)
    # One of a file's songs stays an orphan if the file no longer has it.
    state = origin.state if origin.source.fingerprint != source.fingerprint else State.TRACKED
    kept = origin.source if state != State.TRACKED else source
    return StoredSong(
        song,
        origin._replace(
            source=kept._replace(path=source.path, folder=source.folder, checksums=as_read), state=state
        ),
    )


def has_left(path: str, listing: Listing) -> bool:
    """Whether a file that was not listed is gone from its path."""
    try:
        os.lstat(os_path(path))
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):
        return False
    # It can still be reached, through a link or in other letter case, but is listed by its new name.
    return listing.covers(path) and not innermost(listing.errors, path)


def _believed(moves: dict[str, str], catalogue: Catalogue, losses: Losses) -> dict[str, str]:
    """A few copies of songs on an absent drive are not that drive's library in a new place."""
    old_paths = sorted(moves.values())

    @cache
    def has_moved(folder: str) -> bool:
        return 2 * count_below(old_paths, folder) > catalogue.tracked_below(folder)

    obstacles = {old: losses.obstacle(os.path.dirname(old)) for old in old_paths}
    return {
        new: old for new, old in moves.items() if not (found := obstacles[old]) or has_moved(found.folder)
    }


def _sparing_edits(moves: dict[str, str], listing: Listing) -> dict[str, str]:
    """Less the moves onto a song that a person made or edited, unless that song moves on itself."""
    edited = {
        path for path in moves if (there := listing.songs.get(path)) and (there.is_edited or not there.source)
    }
    while blocked := (edited & moves.keys()) - set(moves.values()):
        moves = {new: old for new, old in moves.items() if new not in blocked}
    return moves
