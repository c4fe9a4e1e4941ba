"""Brings a store into line with files and folders."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError, InputError, NotMusicError
from chordtool.extract.files import extract_file, is_plain_text, is_recording, suffix_of
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.alphabets import simplify_song
from chordtool.indexing.catalogue import Catalogue, Record, source_at
from chordtool.indexing.changes import Changes
from chordtool.indexing.losses import Losses
from chordtool.indexing.survey import Rules, Survey, innermost
from chordtool.indexing.writer import Writer
from chordtool.inputs.extraction import Outcome, Task, extract_all
from chordtool.inputs.songs import Progress
from chordtool.inputs.source import Source
from chordtool.inputs.walk import File, Folder
from chordtool.song import Song
from chordtool.store.file import read_store
from chordtool.store.settings import Failure


class Change(NamedTuple):
    """A line of a dry run."""

    action: str  # add, update, move, remove or forget
    id: str
    was: str | None = None  # the id before a move


class Rescan:
    """Making one only looks. `apply` changes the store."""

    def __init__(self, writer: Writer, entries: Iterable[File | Folder], rules: Rules, progress: Progress):
        self._writer, self._rules, self._progress = writer, rules, progress
        self._store = writer.store()
        self._catalogue = Catalogue(self._store)
        self._survey = Survey(self._catalogue, self._store.settings, rules)
        self._survey.look(entries)
        self._survey.compare(progress)
        self._losses = Losses(self._survey, self._catalogue, self._store.settings.folders, rules.prune)

    @property
    def doubts(self) -> list[str]:
        """Why nothing will be removed."""
        return [f"{folder} {trouble}" for folder, trouble in self._losses.doubts.items()]

    @property
    def reads_recordings(self) -> bool:
        return any(is_recording(file.path) for file in self._survey.to_read)

    def errors(self) -> list[InputError]:
        """What could not be listed, unless that is among the doubts or is being pruned."""
        losses, errors = self._losses, self._survey.errors
        pruned = {innermost(errors, record.path) for record in losses.deleted if not record.failure}
        settled = {*losses.doubts, *losses.forgotten, *pruned}
        return [error for path, error in errors.items() if path not in settled]

    def check_reach(self, engine: str) -> None:
        """Refuses a change of engine that would leave songs of the old one behind."""
        songs = self._store.songs
        reached = {*self._survey.files, *(record.path for record in self._losses.deleted)}
        left = [
            song_id
            for row in range(len(songs))
            if is_recording(song_id := songs.id(row)) and song_id not in reached
            if songs.fields_of(row).get("engine") == self._store.engine
        ]
        if left:
            raise ChordtoolError(
                f"cannot change the engine to {engine}: {len(left):,} of the songs have no file to read "
                f"again, such as {left[0]}. Bring them back, or take them out with --remove or --prune"
            )

    def preview(self) -> Iterator[Change]:
        survey, losses = self._survey, self._losses
        for match in survey.matches:
            if match.known.failure or match.known.path == match.path:
                continue
            old = losses.moved.get(match.path)
            yield Change("move", match.path, old.path) if old else self._reading(match.path)
        yield from (self._reading(file.path) for file in survey.to_read if not _is_prose(file))
        yield from (Change("remove", record.path) for record in losses.deleted if not record.failure)
        yield from (Change("forget", folder) for folder in sorted(losses.forgotten))

    def apply(
        self, engine: str, on_skip: Callable[[InputError], None], jobs: int | None, scheduler: str | None
    ) -> None:
        survey = self._survey
        with self._writer.lock:
            changes = self._writer.changes
            self._reuse_songs(changes, on_skip)
            for record in self._losses.deleted:
                _drop(record, changes)
            self._note_settings(changes)
        if not survey.to_read:
            return
        self._progress.found(len(survey.to_read))
        tasks = (Task(file, replace(survey.recipe(file).options, engine=engine)) for file in survey.to_read)
        # Each outcome is recorded at once, so that a slow file keeps no others out of a checkpoint,
        # and again in its turn, which settles the order.
        with closing(extract_all(tasks, jobs=jobs, scheduler=scheduler, on_done=self._record)) as outcomes:
            for outcome in outcomes:
                self._record(outcome)
                self._progress.done()
                if complaint := outcome.complaint():
                    on_skip(complaint)

    def _reading(self, path: str) -> Change:
        return Change("update" if self._catalogue.has_song(path) else "add", path)

    def _note_settings(self, changes: Changes) -> None:
        survey, settings = self._survey, self._store.settings
        for root, recipe in survey.roots.items():
            if root not in survey.errors and settings.folders.get(root) != recipe:
                changes.folders[root] = recipe
        forgotten = dict.fromkeys(self._losses.forgotten)
        changes.folders |= forgotten
        changes.failures |= {path: None for path in settings.failures if innermost(forgotten, path)}
        if survey.default.options != settings.options:
            changes.options = survey.default.options

    def _reuse_songs(self, changes: Changes, on_skip: Callable[[InputError], None]) -> None:
        survey = self._survey
        if not survey.matches:
            return
        stored = read_store(self._writer.path).songs
        for path, source, known in survey.matches:
            old = self._losses.moved.get(path)
            if known.failure:
                self._record_failure(path, known.failure.cause, source, changes)
                if known.failure.cause and known.path != path and not old:
                    on_skip(InputError(path, known.failure.cause))
            elif song := _song_of(known, stored):
                self._add(Song(path, song.chords, {**song.fields, "source": source.record()}), source)
            else:
                survey.to_read.append(survey.files[path])
            if old:
                _drop(old, changes)

    def _add(self, song: Song, source: Source) -> None:
        self._writer.changes.versions[song.id] = source.version
        self._writer.add(song)

    def _record(self, outcome: Outcome) -> None:
        result, source = outcome
        if source is None:
            return
        with self._writer.lock:
            changes = self._writer.changes
            if isinstance(result, InputError):
                cause = None if isinstance(result, NotMusicError) else str(result)[len(result.path) + 2 :]
                self._record_failure(result.path, cause, source, changes)
                return
            alphabet = self._survey.recipe(self._survey.files[result.id]).alphabet
            self._add(simplify_song(result, alphabet) if alphabet else result, source)

    def _record_failure(self, path: str, cause: str | None, source: Source, changes: Changes) -> None:
        """A song goes if its file now holds something else. If only the options are new, it stays."""
        changes.failures[path] = Failure(cause, source.record())
        old = self._survey.records.get(path)
        if old is None or old.failure or old.source.version.same_as(source.version):
            return
        if old.source.fingerprint != source.fingerprint:
            changes.removed[path] = old.source


def _is_prose(file: File) -> bool:
    """Only reading tells whether such a file has chords."""
    try:
        if suffix_of(file.path) in (".txt", ".csv", ".tsv") and is_plain_text(file.path):
            extract_file(file.path, ExtractOptions())
    except (InputError, OSError) as error:
        return isinstance(error, NotMusicError)
    return False


def _song_of(record: Record, stored: Collection) -> Song | None:
    """None if another writer has just changed it."""
    row = stored.find(record.path)
    return stored.song(row) if row is not None and source_at(stored, row) == record.source else None


def _drop(record: Record, changes: Changes) -> None:
    if record.failure:
        changes.failures[record.path] = None
    else:
        changes.removed[record.path] = record.source
