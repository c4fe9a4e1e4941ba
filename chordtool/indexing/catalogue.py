"""What one version of a store knows of files. Only the rows asked for are unpacked."""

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

    def has_trace(self, song_id: str) -> bool:
        row = self.row(song_id)
        return row is not None and bool(self.store.songs.traces.lengths[row])

    def at(self, ids: Iterable[str]) -> dict[str, Origin]:
        return self._origins([row for song_id in ids if (row := self.row(song_id)) is not None])

    def below(self, path: str) -> dict[str, Origin]:
        """The songs below a folder, or the one of a file."""
        return self._origins(self.store.songs.rows_starting(as_prefix(path))) | self.at([path])

    def where(self, chosen: np.ndarray) -> dict[str, Origin]:
        return self._origins(np.flatnonzero(chosen))

    def tracked_below(self, folder: str) -> int:
        states = self.store.origins["state"][self.store.songs.rows_starting(as_prefix(folder))]
        return int(np.count_nonzero(states == State.TRACKED))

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
            *map(self.store.songs.id, twins),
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
