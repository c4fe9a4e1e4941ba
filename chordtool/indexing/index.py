"""The job behind `chordtool index`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import Any

from chordtool.errors import ChordtoolError, InputError
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.files import options_that_matter
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.changes import alphabet_in, check_engine
from chordtool.indexing.rescan import Change, Rescan
from chordtool.indexing.survey import Rules
from chordtool.indexing.writer import Writer
from chordtool.inputs.entries import Entry, OnSkip, Stored, Stream, entries_of
from chordtool.inputs.songs import Progress, holds_songs, songs_in
from chordtool.inputs.source import Source, Version
from chordtool.inputs.walk import File, Folder
from chordtool.song import Song
from chordtool.store.atomic import tidy
from chordtool.store.file import read_store
from chordtool.store.settings import Recipe


def index(
    store: str,
    inputs: Sequence[str | Iterable[Song]] = (),
    *,
    on_skip: OnSkip,
    options: Mapping[str, Any] | None = None,
    update: bool = False,
    reextract: bool = False,
    retry_failed: bool = False,
    prune: bool = False,
    preview: Callable[[Change], None] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    null: bool = False,
    progress: Progress | None = None,
) -> None:
    """Adds songs to a store, which is made if need be. An input is an INPUT's name, or songs.

    `options` are the fields of `ExtractOptions` that are to differ from what the store remembers.
    Given `preview`, nothing is changed, and it is shown what would be.
    """
    options = dict(options or {})
    engine = options.pop("engine", None)
    rules = Rules(options, None, reextract, retry_failed, prune)
    with Writer(store, must_exist=update) as writer:
        if not preview:
            tidy(store)
        job = _Job(writer, rules, engine, on_skip, preview, jobs, scheduler, progress or Progress())
        given = chain.from_iterable(
            entries_of([each], on_skip, null) if isinstance(each, str) else [Stream(iter(each))]
            for each in inputs
        )
        remembered = job.remembered() if update or (reextract and job.changes_engine()) else []
        for are_songs, entries in groupby(chain(remembered, given), holds_songs):
            if are_songs:
                job.add_songs(entries)
            else:
                job.add_files(entries)
    if job.doubts:
        more = f" (and {len(job.doubts) - 3} more)" if len(job.doubts) > 3 else ""
        raise ChordtoolError(
            f"{'; '.join(job.doubts[:3])}{more}, so nothing was removed. "
            "If a drive is away, bring it back; if the songs are gone for good, give --prune"
        )
    if not preview and not os.path.exists(store):
        raise ChordtoolError(f"{store} was not made: there was nothing to put in it")


@dataclass
class _Job:
    writer: Writer
    rules: Rules
    engine: str | None  # as asked for
    on_skip: OnSkip
    preview: Callable[[Change], None] | None
    jobs: int | None
    scheduler: str | None
    progress: Progress
    doubts: list[str] = field(default_factory=list)

    def changes_engine(self) -> bool:
        return self.writer.engine not in (None, self._wanted_engine())

    def remembered(self) -> list[Entry]:
        """The store's folders; to extract everything again, also the files that were named outright."""
        store = self.writer.store()
        entries: list[Entry] = [Folder(path) for path in sorted(store.settings.folders)]
        if self.rules.reextract:
            for path, record in Catalogue(store).below("/").items():
                if not record.source.folder and not record.failure and os.path.isfile(path):
                    entries.append(File(path, None, Version.of(os.stat(path))))
        if not entries:
            raise ChordtoolError(f"{self.writer.path} remembers no folders: index one first")
        return entries

    def add_files(self, entries: Iterable[Entry]) -> None:
        writer = self.writer
        targets = list(self._targets(entries))
        writer.commit()
        engine = self._wanted_engine()
        rescan = Rescan(writer, targets, replace(self.rules, engine=engine), self.progress)
        self.doubts += rescan.doubts
        for error in rescan.errors():
            self.on_skip(error)
        if engine and self.changes_engine():
            rescan.check_reach(engine)
        if self.preview:
            for change in rescan.preview():
                self.preview(change)
            return
        is_new = engine != writer.engine
        if (is_new or rescan.reads_recordings) and not (engine and self.scheduler):
            engine = resolve_engine(engine or "auto")  # On a cluster it is the workers that need the plugin.
        if engine and is_new:
            writer.use_engine(engine, on_purpose=self.rules.reextract)
        rescan.apply(engine or "auto", self.on_skip, self.jobs, self.scheduler)

    def add_songs(self, entries: Iterable[Entry]) -> None:
        if self.engine and self.engine != "auto":
            check_engine(self.writer.engine, self.engine)
        for entry in entries:
            if self.preview:
                stored = self.writer.store().songs
                for song in songs_in(entry):
                    self.preview(Change("add" if stored.find(song.id) is None else "update", song.id))
            elif isinstance(entry, Stored):
                self._merge(entry.path)
            else:
                self._add_stream(songs_in(entry))

    def _targets(self, entries: Iterable[Entry]) -> Iterator[File | Folder]:
        remembered = self.writer.store().settings.folders
        for entry in entries:
            if isinstance(entry, File | Folder):
                yield entry
            elif isinstance(entry, InputError) and entry.path in remembered:
                yield Folder(entry.path)  # A missing root, which the rescan will judge.
            elif isinstance(entry, InputError):
                self.on_skip(entry)

    def _wanted_engine(self) -> str | None:
        """None while neither the store nor the user has one."""
        stored = self.writer.engine
        if self.engine == "auto" and self.rules.reextract:
            return resolve_engine("auto")
        if self.engine is None or self.engine == "auto":
            return stored
        if not self.rules.reextract:
            check_engine(stored, self.engine)
        return self.engine

    def _merge(self, path: str) -> None:
        other, is_first = read_store(path), self._is_empty()
        with self.writer.lock:
            changes = self.writer.changes
            if other.engine:
                self.writer.use_engine(other.engine)
            changes.add_part(other.songs)
            changes.folders |= other.settings.folders
            changes.failures |= other.settings.failures
            if is_first:
                changes.options = other.settings.options

    def _add_stream(self, songs: Iterable[Song]) -> None:
        """The songs' sources say how their folders are to be read from now on."""
        recipes: dict[str, Recipe] = {}
        is_first = self._is_empty()
        for song in songs:
            self.writer.add(song)
            source = Source.from_record(song.fields.get("source"))
            if source is None:
                continue
            folder, options = source.folder_of(song.id), source.options
            known = recipes.get(folder or "")
            if known and known.options != options:
                options = replace(known.options, **options_that_matter(song.id, options))
            recipe = Recipe(options, alphabet_in(song.fields.get("alphabet")))
            if recipe != known:
                recipes[folder or ""] = recipe
                with self.writer.lock:
                    changes = self.writer.changes
                    changes.folders |= {folder: recipe} if folder else {}
                    changes.options = options if is_first else changes.options

    def _is_empty(self) -> bool:
        return not len(self.writer.store().songs)
