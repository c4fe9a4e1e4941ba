"""The steps that await a commit, put so that they apply to whatever the store has become."""

from collections.abc import Set
from dataclasses import dataclass, field, replace

import numpy as np

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.extract.files import is_recording
from chordtool.extract.options import ExtractOptions
from chordtool.indexing.plan import Step
from chordtool.store.contents import Store, StoreBuilder
from chordtool.store.origins import Origins, State
from chordtool.store.settings import Failure, Recipe


@dataclass
class Batch:
    parts: list[Store] = field(default_factory=list)  # songs that came before those in `builder`
    builder: StoreBuilder = field(default_factory=StoreBuilder)
    removed: set[str] = field(default_factory=set)
    folders: dict[str, Recipe | None] = field(default_factory=dict)
    failures: dict[str, Failure | None] = field(default_factory=dict)
    options: ExtractOptions | None = None
    engine: str | None = None
    former_engine: str | None = None  # one that is being replaced on purpose

    def __bool__(self) -> bool:
        """Having seen some text without chords is not worth a new version of the store."""
        failed = any(not why or why.cause or is_recording(path) for path, why in self.failures.items())
        songs = self.parts or self.builder or self.removed
        return bool(songs or failed or self.folders or self.options or self.engine)

    def add(self, step: Step) -> None:
        """Songs go in before any is removed, so a signal in between loses none."""
        if step.packed and len(step.packed.songs):
            self._close_builder()
            self.parts.append(step.packed)
        for song in step.songs:
            self.builder.add(song)
        self.removed.update(step.removed)
        self.folders |= step.folders
        self.failures |= step.failures
        self.options = step.options or self.options

    def applied_to(self, store: Store, protected: Set[str], edited: Set[str]) -> Store:
        """No song in `protected` is touched, and none in `edited` is replaced by a mere reading."""
        old = store.settings
        if self.engine and old.engine != self.former_engine:
            check_engine(old.engine, self.engine)
        self._close_builder()
        parts = [_without(part, protected, edited) for part in self.parts]
        for part in parts:
            part.origins["commit"][:] = old.commits + 1
        removed = (store.songs.find(song_id) for song_id in self.removed.difference(protected))
        songs, rows = Collection.merge(
            [store.songs, *(part.songs for part in parts)], [row for row in removed if row is not None]
        )
        origins = Origins.join([store.origins, *(part.origins for part in parts)], rows)
        alphabets = origins["alphabet"]
        settings = replace(
            old,
            engine=self.engine or old.engine,
            alphabet=(alphabets[0].decode() or None)
            if len(rows) and (alphabets == alphabets[0]).all()
            else None,
            options=self.options or old.options,
            folders={path: recipe for path, recipe in (old.folders | self.folders).items() if recipe},
            failures={path: why for path, why in (old.failures | self.failures).items() if why},
            commits=old.commits + 1,
        )
        return Store(songs, origins, settings, store.stamp)

    def _close_builder(self) -> None:
        if self.builder:
            self.parts, self.builder = [*self.parts, self.builder.build()], StoreBuilder()


def check_engine(stored: str | None, wanted: str) -> None:
    if stored not in (None, wanted):
        raise ChordtoolError(
            f"the store's audio engine is {stored}, and songs from {wanted} cannot join it: "
            f"use --engine={stored}, or change the store with 'index --reextract --engine={wanted}'"
        )


def _without(part: Store, protected: Set[str], edited: Set[str]) -> Store:
    if not (protected or edited):
        return part
    origins, ids = part.origins, map(part.songs.id, range(len(part.songs)))
    are_readings = (origins["state"] != State.NO_FILE) & ~origins["edited_chords"] & ~origins["edited_fields"]
    pairs = zip(ids, are_readings, strict=True)
    rows = np.flatnonzero(
        [not (name in protected or (is_reading and name in edited)) for name, is_reading in pairs]
    )
    return Store(part.songs.take(rows), Origins.join([origins], rows))
