"""Plans the steps for each INPUT in turn, and applies them. A dry run does the same, and saves nothing."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby

from chordtool.errors import ChordtoolError, InputError, OnSkip
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.files import is_recording
from chordtool.indexing.batch import check_engine
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.imports import Importer
from chordtool.indexing.losses import HeldLoss
from chordtool.indexing.plan import Change, Request, Step
from chordtool.indexing.removal import removal_step
from chordtool.indexing.rescan import Rescan
from chordtool.indexing.writer import Writer
from chordtool.inputs.entries import Entry, NameOrSongs, Stored, Stream, entries_of
from chordtool.inputs.reading import holds_songs
from chordtool.inputs.walk import File, Folder
from chordtool.paths import is_same_file
from chordtool.progress import Progress
from chordtool.store.file import read_store
from chordtool.store.origins import State
from chordtool.store.upgrade import upgraded


@dataclass
class IndexJob:
    store: str
    request: Request
    on_change: Callable[[Change], None]
    on_skip: OnSkip
    progress: Progress
    _held: list[HeldLoss] = field(default_factory=list)

    def index(self, inputs: Sequence[NameOrSongs]) -> None:
        """Adds songs to the store, which is made if need be."""
        request = self.request
        with Writer(self.store, request.update, request.dry_run) as writer:
            if request.reextract and writer.engine not in (None, self._wanted_engine(writer)):
                self.request = replace(request, update=True)  # A store has one engine.
            remembered = self._remembered(writer) if self.request.update else []
            given = entries_of(inputs, self.on_skip, request.null)
            for are_songs, entries in groupby(chain(remembered, given), holds_songs):
                if are_songs:
                    self._add_songs(writer, entries)
                else:
                    self._rescan(writer, entries)
            if self._held:
                raise self._refusal()
            writer.upgrade()
        if not request.dry_run and not os.path.exists(self.store):
            raise ChordtoolError(f"{self.store} was not made: there was nothing to put in it")

    def remove(self, names: Sequence[str]) -> None:
        with Writer(self.store, True, self.request.dry_run) as writer:
            catalogue = writer.catalogue(for_rescan=False)
            self._run(writer, [removal_step(catalogue, self.store, names, self.request.null)])

    def _run(self, writer: Writer, steps: Iterable[Step]) -> None:
        for step in steps:
            writer.apply(step)
            for change in step.changes:
                self.on_change(change)
            for complaint in step.complaints:
                self.on_skip(complaint)

    def _remembered(self, writer: Writer) -> list[Folder | None]:
        """The store's folders. None stands for the files that were named outright, which a listing adds."""
        store = writer.catalogue(for_rescan=True).store
        if not store.settings.folders and not (store.origins["state"] >= State.TRACKED).any():
            raise ChordtoolError(f"{self.store} remembers no folders: index one first")
        return [None, *map(Folder, sorted(store.settings.folders))]

    def _add_songs(self, writer: Writer, entries: Iterable[Entry | None]) -> None:
        if self.request.engine not in (None, "auto"):
            check_engine(writer.engine, self.request.engine)
        importer = Importer(writer.catalogue(for_rescan=False), self.request)
        for entry in entries:
            if isinstance(entry, Stream):
                self._run(writer, importer.song_steps(entry.songs))
            elif isinstance(entry, Stored) and not is_same_file(entry.path, self.store):
                self._run(writer, importer.store_steps(upgraded(read_store(entry.path))))

    def _rescan(self, writer: Writer, entries: Iterable[Entry | None]) -> None:
        request, catalogue = self.request, writer.catalogue(for_rescan=True)
        engine = self._wanted_engine(writer)
        rescan = Rescan(
            catalogue, self._targets(entries, catalogue), replace(request, engine=engine), self.progress
        )
        is_new = engine != writer.engine
        if engine and is_new and writer.engine:
            _check_reach(catalogue, rescan, engine)
        # On a cluster it is the workers that need the plugin.
        if (is_new or rescan.needs_engine()) and not (engine and request.scheduler):
            engine = resolve_engine(engine or "auto")
        if engine and engine != writer.engine:
            writer.use_engine(engine, on_purpose=request.reextract)
        self._run(writer, rescan.steps(engine or "auto", writer.apply))
        self._held += rescan.held

    def _targets(self, entries: Iterable[Entry | None], catalogue: Catalogue) -> Iterator[File | Folder]:
        for entry in entries:
            if isinstance(entry, File | Folder):
                yield entry
            elif isinstance(entry, InputError):
                is_pruned = self.request.prune and any(
                    song.is_local for song in catalogue.below(entry.path).values()
                )
                if is_pruned or entry.path in catalogue.settings.folders:
                    yield Folder(entry.path)  # It is missing, and the rescan will judge that.
                else:
                    self.on_skip(entry)

    def _wanted_engine(self, writer: Writer) -> str | None:
        """None while neither the store nor the user has one."""
        engine, reextract = self.request.engine, self.request.reextract
        if engine == "auto" and reextract:
            return resolve_engine("auto")
        if engine is None or engine == "auto":
            return writer.engine
        if not reextract:
            check_engine(writer.engine, engine)
        return engine

    def _refusal(self) -> ChordtoolError:
        command = ["chordtool", "index", os.path.abspath(self.store), "--prune"]
        return ChordtoolError(
            "nothing was removed, since a drive that is away or a failed copy looks just like this:",
            *(
                f"{loss}. If that is for good, run: {shlex.join(command + paths)}"
                for loss, paths in self._held
            ),
        )


def _check_reach(catalogue: Catalogue, rescan: Rescan, engine: str) -> None:
    """Refuses a change of engine that would leave songs of the old one behind."""
    origins = catalogue.store.origins
    old = catalogue.where(
        (origins["engine"] == str(catalogue.settings.engine).encode()) & ~origins["edited_chords"]
    )
    if left := sorted(filter(is_recording, old.keys() - rescan.reached())):
        raise ChordtoolError(
            f"cannot change the engine to {engine}: {len(left):,} of the songs have no file to read "
            f"again, such as {left[0]}. Bring them back, or take them out with --remove"
        )
