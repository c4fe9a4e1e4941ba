"""What one version of a store knows of files. Only the rows asked for are unpacked."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from chordtool.collection import decode_id
from chordtool.inputs.walk import File
from chordtool.paths import as_prefix, file_status, innermost, resolved, respellings
from chordtool.store.contents import Store, StoredSong
from chordtool.store.origins import Origin, State
from chordtool.store.settings import Recipe

_FEW_LOOKUPS = 5_000  # Past this many, a dict of all ids repays its making.


class Catalogue:
    def __init__(self, store: Store) -> None:
        self.store, self.settings = store, store.settings
        self._lookups = 0
        self._resolved = cache(resolved)

    def row(self, song_id: str) -> int | None:
        self._lookups += 1
        return self.store.songs.find(song_id) if self._lookups < _FEW_LOOKUPS else self._rows.get(song_id)

    def song(self, song_id: str) -> StoredSong | None:
        row = self.row(song_id)
        return None if row is None else self.store.stored(row)

    def ids_of(self, path: str) -> list[str]:
        """Those of a file's songs: its path, or the path with numbers."""
        return [*map(self.store.songs.id, self._rows_of(path))]

    def songs_of(self, path: str) -> list[StoredSong]:
        return [*map(self.store.stored, self._rows_of(path))]

    def has_trace(self, song_id: str) -> bool:
        row = self.row(song_id)
        return row is not None and bool(self.store.songs.traces.lengths[row])

    def lacks_songs(self, path: str) -> bool:
        """Whether only some of the songs of a file are in the store."""
        rows = self._numbered.get(path, [])
        tracked = [row for row in rows if self.store.origins["state"][row] == State.TRACKED]
        return bool(tracked) and self.store.songs.fields_of(tracked[0]).get("songs_in_file") != len(tracked)

    def at(self, paths: Iterable[str]) -> dict[str, Origin]:
        """This and the next two give one origin for each file, however many songs it has."""
        return _by_file(self._origins([row for path in paths for row in self._rows_of(path)]))

    def below(self, path: str) -> dict[str, Origin]:
        """The files below a folder, or a file itself."""
        return _by_file(self._origins(self.store.songs.rows_starting(as_prefix(path)))) | self.at([path])

    def where(self, chosen: np.ndarray) -> dict[str, Origin]:
        files = _by_file(self.songs_where(chosen))
        return files | self.at(files.keys() & self._numbered.keys())

    def songs_where(self, chosen: np.ndarray) -> dict[str, Origin]:
        return self._origins(np.flatnonzero(chosen))

    def tracked_below(self, folder: str) -> int:
        """How many files."""
        rows = self.store.songs.rows_starting(as_prefix(folder))
        later = [row for of_file in self._numbered.values() for row in of_file[1:]]
        return int(
            np.count_nonzero((self.store.origins["state"][rows] == State.TRACKED) & ~np.isin(rows, later))
        )

    def recipe(self, path: str) -> Recipe:
        """That of the innermost remembered folder, or else the store's."""
        folder = innermost(self.settings.folders, path)
        return (
            self.settings.folders[folder] if folder else Recipe(self.settings.options, self.settings.alphabet)
        )

    def respellings(self, real: str, folders: Iterable[str]) -> list[str]:
        """The paths through these folders that lead to a path without links."""
        return respellings(real, {folder: self._resolved(folder) for folder in folders})

    def respelled(self, file: File) -> File:
        """A file that has no song at its path, under the name that the store has or would have for it."""
        if (name := self._other_name(file)) and (source := self.at([name])[name].source):
            return file._replace(path=name, folder=source.folder)
        if not innermost(self.settings.folders, file.path):
            for name in self.respellings(file.real, self.settings.folders):
                return file._replace(path=name, folder=file.folder and innermost(self.settings.folders, name))
        return file

    def _other_name(self, file: File) -> str | None:
        """The id of this very file's song, if that was indexed by another path."""
        inodes, rows = self._by_inode
        if not len(rows):
            return None
        inode = np.uint64(file.version.inode)
        twins = rows[inodes.searchsorted(inode) : inodes.searchsorted(inode, "right")]
        names = [
            *_by_file(self._origins(twins)),
            file.real,
            *self.respellings(file.real, self._linked_folders),
        ]
        for name, origin in self.at(set(names) - {file.path}).items():
            if origin.is_local and (status := file_status(name)):
                # Hard links are two files. A drive that is mounted twice has the same files at two paths.
                is_only_link = status.st_nlink == 1 and (status.st_ctime, status.st_ino) == file.version[2:]
                if is_only_link or resolved(name) == file.real:
                    return name
        return None

    def _origins(self, rows: "np.ndarray | list[int]") -> dict[str, Origin]:
        if not len(rows):
            return {}
        rows = np.sort(rows)
        ids = list(map(decode_id, self.store.songs.ids.take(rows).to_bytes()))
        return dict(zip(ids, self.store.origins.at(rows, ids), strict=True))

    def _rows_of(self, path: str) -> list[int]:
        row = self.row(path)
        return ([] if row is None else [row]) + self._numbered.get(path, [])

    @cached_property
    def _numbered(self) -> dict[str, list[int]]:
        """The rows of the songs that share a file, in order, by its path."""
        ids, found = self.store.songs.ids, defaultdict(list)
        rows = np.unique(np.searchsorted(ids.offsets, np.flatnonzero(ids.values == ord("#")), "right") - 1)
        for row, length in zip(rows.tolist(), self.store.origins["file_length"][rows].tolist(), strict=True):
            if 0 < length < len(song_id := self.store.songs.id(row)):
                found[song_id[:length]].append((int(song_id[length + 1 :]), row))
        return {path: [row for _, row in sorted(numbered)] for path, numbered in found.items()}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {decode_id(song_id): row for row, song_id in enumerate(self.store.songs.ids.to_bytes())}

    @cached_property
    def _linked_folders(self) -> list[str]:
        return [folder for folder in self.settings.folders if self._resolved(folder) != folder]

    @cached_property
    def _by_inode(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted inodes of the local songs' files, and their rows."""
        rows = np.flatnonzero(self.store.origins["state"] >= State.TRACKED)
        rows = rows[np.argsort(self.store.origins["inode"][rows])]
        return self.store.origins["inode"][rows], rows


def _by_file(origins: dict[str, Origin]) -> dict[str, Origin]:
    """A file counts as tracked, or as edited, if any of its songs is."""
    files: dict[str, Origin] = {}
    for song_id, origin in origins.items():
        path = origin.source.path if origin.source else song_id
        if other := files.get(path):
            origin = (other if other.state == State.TRACKED else origin)._replace(
                edited_chords=origin.edited_chords or other.edited_chords,
                edited_fields=origin.edited_fields or other.edited_fields,
            )
        files[path] = origin
    return files
