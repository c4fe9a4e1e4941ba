"""The files that a rescan covers, each under one name, beside what the store knows of them."""

from collections.abc import Iterable
from os.path import basename

from chordtool.errors import InputError
from chordtool.indexing.catalogue import Catalogue
from chordtool.inputs.walk import File, Folder, is_hidden, walk
from chordtool.paths import as_prefix, file_status, innermost, resolved
from chordtool.store.origins import Origin
from chordtool.store.source import Checksums


class Listing:
    """A file in nested folders belongs to the innermost, and one named outright to none."""

    def __init__(self, catalogue: Catalogue, targets: Iterable[File | Folder], update: bool) -> None:
        self._catalogue = catalogue
        self.roots: list[str] = []  # the folders that were listed
        self.files: dict[str, File] = {}
        self.named: set[str] = set()
        self.errors: dict[str, InputError] = {}
        self.songs: dict[str, Origin] = {}  # of all that was listed, or should have been
        self.duplicates: list[str] = []  # songs of files that have another song under another name
        for target in targets:
            if isinstance(target, Folder):
                self._add_folder(target.path)
            else:
                self.files[target.path] = target
                self.named.add(target.path)
        self.songs |= catalogue.at(self.named)
        self._add_unlisted(update)
        self.own_songs = self._find_own_songs()  # that claim a file which is not theirs
        for path in self.own_songs:
            del self.songs[path]
        self._merge_names()

    def covers(self, path: str) -> bool:
        return path in self.files or innermost(self.roots, path) is not None

    def _add_folder(self, given: str) -> None:
        catalogue = self._catalogue
        known = [*catalogue.settings.folders, *self.roots]
        if given not in known:
            names = catalogue.respellings(resolved(given), known)
            given = given if given in names or not names else names[0]
        inner = {path for path in catalogue.settings.folders if path.startswith(as_prefix(given))}
        for root in sorted({given, *inner}.difference(self.roots)):
            self.roots.append(root)
            self.songs |= catalogue.below(root)
            for found in walk(root):
                if isinstance(found, InputError):
                    self.errors[found.path] = found
                elif (other := self.files.get(found.path)) is None or len(other.folder or found.path) < len(
                    root
                ):
                    self.files[found.path] = found

    def _add_unlisted(self, update: bool) -> None:
        """Files that were once named outright, and that no walk finds. An update covers them all."""
        unlisted = {path: self.songs[path] for path in self.songs.keys() - self.files.keys()}
        if update:
            origins = self._catalogue.store.origins
            unlisted |= self._catalogue.where((origins["file_length"] > 0) & (origins["folder_length"] == 0))
        for path, origin in sorted(unlisted.items()):
            if path in self.files or not (origin.is_local and origin.source):
                continue
            is_passed_over = not origin.source.folder or any(map(is_hidden, path.split("/")))
            if is_passed_over and (status := file_status(path)):
                self.files[path] = File.named(path, status)._replace(folder=innermost(self.roots, path))
                self.songs[path] = origin

    def _find_own_songs(self) -> list[str]:
        """Format 1 kept the source of a record whose id was changed. Renaming a file changes its `ctime`."""
        unlisted = {
            path: origin.source.version
            for path in self.songs.keys() - self.files.keys()
            if (origin := self.songs[path]).source and not origin.source.checksums
        }
        names = {file.version: basename(path) for path, file in self.files.items()} if unlisted else {}
        renamed = (
            path for path, version in unlisted.items() if names.get(version) not in (None, basename(path))
        )
        return sorted(path for path in renamed if not file_status(path))

    def _has_edits(self, path: str, twin: str) -> bool:
        """A song of format 1 has no record of edits, so it has them if it differs from its twin."""
        origin = self.songs.get(path, Origin())
        if origin.is_edited or not origin.source or origin.source.checksums:
            return origin.is_edited
        songs = filter(None, map(self._catalogue.song, (path, twin)))
        return len({Checksums.of(stored.song) for stored in songs}) > 1

    def _merge_names(self) -> None:
        """Keeps one name for each file: the one that has a song, or else the one without links."""

        def standing(file: File) -> tuple[bool, ...]:
            origin = self.songs.get(file.path)
            return bool(origin and origin.is_edited), bool(origin), file.path == file.real

        chosen: dict[str, File] = {}
        for file in list(self.files.values()):
            if (other := chosen.setdefault(file.real, file)) is not file:
                chosen[file.real], spare = (
                    (file, other) if standing(file) > standing(other) else (other, file)
                )
                if not self._has_edits(spare.path, chosen[file.real].path):
                    del self.files[spare.path]
                    self.duplicates += [spare.path] if self.songs.get(spare.path, Origin()).is_local else []
        for file in chosen.values():
            known = file if file.path in self.songs else self._catalogue.respelled(file)
            # If the other name was covered and not listed, the file has moved and left a link behind.
            if known.path != file.path and not self.covers(known.path):
                self.songs |= self._catalogue.at([known.path])
                self.files[known.path] = known
                del self.files[file.path]
                self.named |= {known.path} if file.path in self.named else set()
