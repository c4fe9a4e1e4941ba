"""Compares listed files with a store: which are unchanged, which are known by content, which are new."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from chordtool.extract.files import is_recording, kind_of, options_that_matter
from chordtool.extract.options import ExtractOptions
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.listing import Listing
from chordtool.indexing.losses import Losses
from chordtool.indexing.moves import Content, content_of, find_moves
from chordtool.indexing.plan import Request
from chordtool.inputs.walk import File
from chordtool.progress import Progress
from chordtool.store.origins import Origin, State
from chordtool.store.settings import Failure, Recipe
from chordtool.store.source import FileVersion, Source, fingerprint_of, settled_version


class Verdict(NamedTuple):
    """What is to be done about a file that is not simply unchanged."""

    file: File
    recipe: Recipe
    previous: str | None = None  # the id of the song that it has, or had before it moved
    source: Source | None = None  # as it is now, if its content is that of `previous`, a copy or a failure
    copy_of: str | None = None  # an unedited song with this content
    failure: Failure | None = None  # that this content gave before
    must_read: bool = False
    trace_only: bool = False  # The reading is for its trace, and the song is otherwise left alone.


class FileComparison:
    """Opens only the files that have a new version and the size of a known one."""

    def __init__(
        self, listing: Listing, catalogue: Catalogue, losses: Losses, request: Request, progress: Progress
    ) -> None:
        self._listing, self._catalogue, self._request = listing, catalogue, request
        self._failures = catalogue.settings.failures
        self._recipes: dict[str, Recipe] = {}
        changed = [file for file in listing.files.values() if not self._is_unchanged(file)]
        sizes = np.array([file.version.size for file in changed], np.uint64)
        self._known = catalogue.where(np.isin(catalogue.store.origins["size"], sizes)) | {
            file.path: listing.songs[file.path] for file in changed if file.path in listing.songs
        }
        for path in listing.own_songs:
            self._known.pop(path, None)
        sources = self._identify(changed, progress)
        arrivals = {path: source for path, source in sources.items() if not self._has_content(path, source)}
        self.moves = find_moves(arrivals, self._known, listing, catalogue, losses)  # new path: old path
        self._vacated = set(self.moves.values())
        self._originals: dict[Content, dict[object, str]] = defaultdict(dict)
        for path, origin in self._known.items():  # One of each sort is enough, however many copies there are.
            if (
                origin.source
                and origin.source.checksums
                and not (origin.is_edited or catalogue.lacks_songs(path))
            ):
                self._originals[content_of(origin.source)][
                    origin.source.options, origin.engine, origin.alphabet
                ] = path
        self._failed = {content_of(failure.source): failure for failure in self._failures.values()}
        self.verdicts = [self._verdict(file, sources.get(file.path)) for file in changed]

    def folder_recipe(self, file: File) -> Recipe:
        place = file.folder or file.path
        if place not in self._recipes:
            self._recipes[place] = self._catalogue.recipe(place).changed(self._request.choices)
        return self._recipes[place]

    def recipe(self, file: File, origin: Origin | None) -> Recipe:
        if origin and origin.source and (origin.own_recipe or not file.folder):
            return Recipe(origin.source.options, origin.alphabet).changed(self._request.choices)
        return self.folder_recipe(file)

    def _is_unchanged(self, file: File) -> bool:
        origin, failure = self._listing.songs.get(file.path), self._failures.get(file.path)
        if failure:
            is_same = failure.source.version.same_as(file.version)
            return is_same and self._would_fail_again(failure, file, self.recipe(file, origin))
        if not (origin and origin.source and origin.state == State.TRACKED):
            return False
        if not origin.source.version.same_as(file.version):
            return False
        recipe = self.recipe(file, origin)
        if self._lacks_trace(file.path, origin) or self._catalogue.lacks_songs(file.path):
            return False
        return origin.alphabet == recipe.alphabet and self._would_read_alike(origin, file, recipe)

    def _lacks_trace(self, song_id: str, origin: Origin) -> bool:
        """Whether it is a recording, chroma or MIDI that was read by the first release, which made none."""
        if not origin.source or origin.source.checksums or not (origin.engine or kind_of(song_id) == "midi"):
            return False
        return not self._catalogue.has_trace(song_id)

    def _would_read_alike(self, origin: Origin, file: File, recipe: Recipe) -> bool:
        """Whether reading a song's content as this file would give that song again, but for its alphabet."""
        assert origin.source
        if self._request.reextract or origin.alphabet not in (None, recipe.alphabet):
            return False
        if origin.engine not in (None, self._request.engine) and is_recording(file.path):
            return False
        return are_alike(file.path, origin.source.options, recipe.options)

    def _would_fail_again(self, failure: Failure, file: File, recipe: Recipe) -> bool:
        is_retried = self._request.reextract or self._request.retry_failed or file.path in self._listing.named
        return not is_retried and are_alike(file.path, failure.source.options, recipe.options)

    def _identify(self, files: list[File], progress: Progress) -> dict[str, Source]:
        """The sources, with fingerprints, of the files that may hold known content."""
        known = [origin.source for origin in self._known.values() if origin.source]
        known += [failure.source for failure in self._failures.values()]
        by_version = {source.version: source.fingerprint for source in known}
        sizes = {version.size for version in by_version}
        files = [file for file in files if file.version.size in sizes]
        progress.found(len(files))
        sources = {}
        for file in files:
            if fingerprint := by_version.get(file.version) or _fingerprint(file.path, file.version):
                sources[file.path] = Source(
                    file.path, file.folder, file.version, fingerprint, ExtractOptions()
                )
            progress.done()
        return sources

    def _has_content(self, song_id: str, source: Source) -> bool:
        origin = self._known.get(song_id)
        return bool(origin and origin.source and content_of(origin.source) == content_of(source))

    def _verdict(self, file: File, source: Source | None) -> Verdict:
        path = file.path
        previous = self.moves.get(path) or (
            path if path in self._known and path not in self._vacated else None
        )
        origin = self._known[previous] if previous else None
        recipe = self.recipe(file, origin)
        verdict = Verdict(file, recipe, previous)
        if source is None:
            return verdict._replace(must_read=True)
        if previous and origin and origin.source and self._has_content(previous, source):
            source = source._replace(options=origin.source.options, checksums=origin.source.checksums)
            if not self._would_read_alike(origin, file, recipe) or self._catalogue.lacks_songs(previous):
                return verdict._replace(source=source, must_read=True)
            trace_only = origin.alphabet == recipe.alphabet and self._lacks_trace(previous, origin)
            return verdict._replace(source=source, must_read=trace_only, trace_only=trace_only)
        source = source._replace(options=recipe.options)
        for original in self._originals[content_of(source)].values():
            if self._would_read_alike(self._known[original], file, recipe):
                return verdict._replace(source=source, copy_of=original)
        failure = self._failed.get(content_of(source))
        if failure and self._would_fail_again(failure, file, recipe):
            return verdict._replace(source=source, failure=failure)
        return verdict._replace(must_read=True)


def are_alike(path: str, first: ExtractOptions, second: ExtractOptions) -> bool:
    """Whether both give the same song from a file of this kind."""
    return first == second or options_that_matter(path, first) == options_that_matter(path, second)


def _fingerprint(path: str, version: FileVersion) -> bytes | None:
    """None if the file is unreadable or changing, which extraction will then report."""
    try:
        settled_version(path)
        return fingerprint_of(path, version)
    except OSError:
        return None
