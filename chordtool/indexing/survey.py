"""Compares files with what a store knows: which are unchanged, known by another name, or to be read."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from chordtool.errors import InputError
from chordtool.extract.files import is_recording, options_that_matter, read_error, suffix_of
from chordtool.indexing.catalogue import Catalogue, Record
from chordtool.inputs.songs import Progress
from chordtool.inputs.source import Source, Version, as_prefix, fingerprint_of, settled_version
from chordtool.inputs.walk import File, Folder, is_hidden, walk
from chordtool.store.settings import Recipe, Settings

Content = tuple[str | None, str]
_ByContent = dict[Content, dict[tuple[Any, ...], Record]]


@dataclass(frozen=True)
class Rules:
    """What the user asked of a rescan."""

    options: Mapping[str, Any] = field(default_factory=dict)  # fields of ExtractOptions, but no engine
    engine: str | None = None  # that recordings must have been read by
    reextract: bool = False
    retry_failed: bool = False
    prune: bool = False


class Match(NamedTuple):
    """A file whose content has been read before, under this name or another."""

    path: str
    source: Source
    known: Record


class Survey:
    def __init__(self, catalogue: Catalogue, settings: Settings, rules: Rules) -> None:
        self._catalogue, self._settings, self._rules = catalogue, settings, rules
        self.default = self._with_options(Recipe(settings.options, settings.alphabet))
        self.roots: dict[str, Recipe] = {}  # the folders that were listed
        self.files: dict[str, File] = {}
        self.errors: dict[str, InputError] = {}
        self.records: dict[str, Record] = {}  # of all that was listed, or should have been
        self.matches: list[Match] = []
        self.to_read: list[File] = []

    def recipe(self, file: File) -> Recipe:
        return self.roots[file.folder] if file.folder else self._inherited(file.path)

    def look(self, entries: Iterable[File | Folder]) -> None:
        """A file in nested folders belongs to the innermost, and one named outright to none."""
        named = []
        for entry in entries:
            if isinstance(entry, File):
                self.files[entry.path] = entry
                named.append(entry.path)
                continue
            if entry.path not in self.roots:
                prefix = as_prefix(entry.path)
                inner = {path for path in self._settings.folders if path.startswith(prefix)}
                for root in sorted({entry.path, *inner} - self.roots.keys()):
                    self._list_folder(root)
        self.records |= self._catalogue.at(named)
        for path in sorted(self.records.keys() - self.files.keys()):
            self._seek_unlisted(self.records[path])

    def compare(self, progress: Progress) -> None:
        """Reads only the files that have a new version and the size of a known one."""
        changed = [file for file in self.files.values() if not self._is_unchanged(file)]
        if self._rules.reextract or not changed:
            self.to_read = changed
            return
        known = self._catalogue.of_sizes({file.version.size for file in changed})
        by_version = {record.source.version: record for record in known}
        by_content: _ByContent = defaultdict(dict)
        for record in known:  # One of each sort is enough, however many copies there are.
            sort = (record.source.options, str(record.engine), str(record.alphabet), bool(record.failure))
            by_content[content_of(record.path, record.source)].setdefault(sort, record)
        sizes = {version.size for version in by_version}
        progress.found(sum(file.version.size in sizes for file in changed))
        for file in changed:
            if file.version.size not in sizes:
                self.to_read.append(file)
                continue
            self._recognise(file, by_version, by_content)
            progress.done()

    def _list_folder(self, root: str) -> None:
        self.roots[root] = self._inherited(root)
        self.records |= self._catalogue.below(root)
        for found in walk(root):
            if isinstance(found, InputError):
                self.errors[found.path] = found
            elif (other := self.files.get(found.path)) is None or len(other.folder or found.path) < len(root):
                self.files[found.path] = found

    def _seek_unlisted(self, record: Record) -> None:
        """A walk passes over hidden files and strange names, but they may have been indexed outright."""
        if record.source.folder and not any(map(is_hidden, record.path.split("/"))):
            return
        try:
            if stat.S_ISREG((status := os.stat(record.path)).st_mode):
                root = innermost(self.roots, record.path)
                self.files[record.path] = File(record.path, root, Version.of(status))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            pass
        except OSError as error:
            self.errors[record.path] = read_error(record.path, error)

    def _inherited(self, path: str) -> Recipe:
        folder = innermost(self._settings.folders, path)
        return self._with_options(self._settings.folders[folder]) if folder else self.default

    def _with_options(self, recipe: Recipe) -> Recipe:
        return Recipe(replace(recipe.options, **self._rules.options), recipe.alphabet)

    def _is_unchanged(self, file: File) -> bool:
        own = self.records.get(file.path)
        return own is not None and own.source.version == file.version and self._serves(own, file)

    def _serves(self, record: Record, file: File) -> bool:
        """Whether reading the record's content as this file would give the same again."""
        rules, recipe = self._rules, self.recipe(file)
        if rules.reextract or (record.failure and (rules.retry_failed or not file.folder)):
            return False
        if not record.failure:
            if record.engine not in (None, rules.engine) and is_recording(file.path):
                return False
            if record.path != file.path and record.alphabet != recipe.alphabet:
                return False
        used, wanted = record.source.options, recipe.options
        return used == wanted or options_that_matter(file.path, used) == options_that_matter(
            file.path, wanted
        )

    def _recognise(self, file: File, by_version: dict[Version, Record], by_content: _ByContent) -> None:
        own, twin = self.records.get(file.path), by_version.get(file.version)
        if own and not twin and own.source.version.same_as(file.version) and self._serves(own, file):
            return  # Only the inode's number is new.
        source = Source(file.folder, file.version, None, self.recipe(file).options)
        source = source._replace(fingerprint=twin.source.fingerprint if twin else _fingerprint(file))
        content = content_of(file.path, source)
        candidates = [record for record in (own, twin) if record] + [*by_content.get(content, {}).values()]
        for record in candidates if source.fingerprint else ():
            if content_of(record.path, record.source) == content and self._serves(record, file):
                self.matches.append(Match(file.path, source, record))
                return
        self.to_read.append(file)


def content_of(path: str, source: Source) -> Content:
    """The name's ending is part of it, as it chooses the reader."""
    return source.fingerprint, suffix_of(path)


def innermost(folders: Mapping[str, Any], path: str) -> str | None:
    """The last of these folders on the way to the path, or the path itself."""
    while path not in folders:
        if path == (path := os.path.dirname(path)):
            return None
    return path


def _fingerprint(file: File) -> str | None:
    """None if the file is unreadable or changing, which extraction will then report."""
    try:
        settled_version(file.path)
        fingerprint = fingerprint_of(file.path)
        return fingerprint if file.version.same_as(Version.of(os.stat(file.path))) else None
    except OSError:
        return None
