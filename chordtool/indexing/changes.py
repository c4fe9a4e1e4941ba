"""What one writer has to add to a store, put so that it applies to whatever the store has become."""

import json
import os
from dataclasses import dataclass, field, replace

from chordtool.collection import Collection, CollectionBuilder
from chordtool.errors import ChordtoolError
from chordtool.extract.files import is_recording
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.alphabets import ALPHABETS
from chordtool.indexing.catalogue import source_at
from chordtool.inputs.source import Source, Version
from chordtool.store.file import Store
from chordtool.store.settings import Failure, Recipe, Settings


@dataclass
class Changes:
    """In `failures` and `folders`, None takes one away."""

    parts: list[Collection] = field(default_factory=list)  # songs that came before those in `builder`
    builder: CollectionBuilder = field(default_factory=CollectionBuilder)
    versions: dict[str, Version] = field(default_factory=dict)  # of the files that this writer read
    removed: dict[str, Source | None] = field(default_factory=dict)  # with the source seen, if it matters
    failures: dict[str, Failure | None] = field(default_factory=dict)
    folders: dict[str, Recipe | None] = field(default_factory=dict)
    options: ExtractOptions | None = None
    engine: str | None = None
    former_engine: str | None = None  # one that is being replaced on purpose

    def __bool__(self) -> bool:
        """Having seen some text without chords is not worth a new version of the store."""
        failed = any(not why or why.cause or is_recording(path) for path, why in self.failures.items())
        songs = self.parts or self.builder or self.removed
        return bool(songs or failed or self.folders or self.options or self.engine)

    def add_part(self, songs: Collection) -> None:
        self._close_builder()
        self.parts.append(songs)

    def applied_to(self, store: Store, overtaken: bool) -> tuple[Collection, Settings]:
        """`overtaken` says that another writer has been at the store since these were decided on."""
        old = store.settings
        if self.engine and old.engine != self.former_engine:
            check_engine(old.engine, self.engine)
        self._close_builder()
        parts = self.parts
        if overtaken and (outdated := self._outdated(store.songs)):
            parts = [part.take([r for r in range(len(part)) if part.id(r) not in outdated]) for part in parts]
        songs = Collection.merge([store.songs, *parts], self._removed_rows(store.songs))
        failures = {**old.failures, **self.failures}
        return songs, replace(
            old,
            engine=self.engine or old.engine,
            alphabet=_shared_alphabet(songs),
            options=self.options or old.options,
            folders={path: recipe for path, recipe in {**old.folders, **self.folders}.items() if recipe},
            failures={path: why for path, why in failures.items() if why and songs.find(path) is None},
        )

    def _close_builder(self) -> None:
        if self.builder:
            self.parts, self.builder = [*self.parts, self.builder.build()], CollectionBuilder()

    def _removed_rows(self, stored: Collection) -> list[int]:
        """A song that has been stored anew since its file was found gone stays."""
        rows = ((stored.find(song_id), seen) for song_id, seen in self.removed.items())
        return [row for row, seen in rows if row is not None and (not seen or seen == source_at(stored, row))]

    def _outdated(self, stored: Collection) -> set[str]:
        """The files that changed after this writer read them, and that another has read since."""
        outdated = set()
        for path, ours in self.versions.items():
            row = stored.find(path)
            theirs = None if row is None else source_at(stored, row)
            if theirs and not theirs.version.same_as(ours) and _is_now(path, theirs.version):
                outdated.add(path)
        return outdated


def check_engine(stored: str | None, wanted: str) -> None:
    if stored not in (None, wanted):
        raise ChordtoolError(
            f"the store's audio engine is {stored}, and songs from {wanted} cannot join it: "
            f"use --engine={stored}, or change the store with 'index --reextract --engine={wanted}'"
        )


def alphabet_in(value: object) -> str | None:
    """A song's `alphabet` field, if it names one of ours."""
    return value if isinstance(value, str) and value in ALPHABETS else None


def _is_now(path: str, version: Version) -> bool:
    try:
        return version.same_as(Version.of(os.stat(path)))
    except OSError:
        return False


def _shared_alphabet(songs: Collection) -> str | None:
    alphabet = alphabet_in(songs.fields_of(0).get("alphabet")) if len(songs) else None
    if alphabet is None:
        return None
    member = json.dumps({"alphabet": alphabet})[1:-1].encode()  # Counted, as parsing is 100 times slower.
    return alphabet if songs.fields.values.tobytes().count(member) == len(songs) else None
