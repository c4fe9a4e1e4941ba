"""Plans the steps that add the songs of streams and of other stores.

A song's `source` field is only a claim. It is tracked if its file is here as claimed, and else imported.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from chordtool.extract.files import is_recording, options_that_matter
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.comparison import are_alike
from chordtool.indexing.edits import with_edits
from chordtool.indexing.plan import Change, Request, Step
from chordtool.inputs.walk import File
from chordtool.paths import file_status, innermost, os_path, resolved
from chordtool.song import Song
from chordtool.store.contents import Store, StoredSong
from chordtool.store.origins import READ_FIELDS, Origin, Origins, State
from chordtool.store.settings import Recipe
from chordtool.store.source import (
    Checksums,
    FileVersion,
    Source,
    fingerprint_of,
    simplified,
    source_of,
    without_source,
)


class Importer:
    def __init__(self, catalogue: Catalogue, request: Request) -> None:
        self._catalogue, self._request = catalogue, request
        self._remembered = catalogue.settings.folders
        self._is_first = not len(catalogue.store.songs)
        self._has_paths = bool(len(catalogue.store.songs.rows_starting("/")))
        self._recipes: dict[str | None, Recipe] = {}  # of the folders that are new to the store
        self._names: dict[str, tuple[str, str | None]] = {}  # each file's id and folder, by its resolved path

    def song_steps(self, songs: Iterable[Song]) -> Iterator[Step]:
        for song in songs:
            step = self._song_step(song)
            stored = step.songs[0]
            if stored.origin.state == State.TRACKED and stored.origin.source:
                self._remember_folder(stored.origin.source, stored.origin.alphabet, step)
            yield step

    def store_steps(self, other: Store) -> Iterator[Step]:
        """Songs that need no more than their state settled stay packed."""
        origins, ours = other.origins, self._catalogue.store.origins
        one_by_one = np.isin(origins["inode"], ours["inode"][ours["state"] >= State.TRACKED])
        one_by_one |= bool(self._request.choices.get("alphabet"))
        edited = self._catalogue.songs_where(ours["edited_chords"] | ours["edited_fields"])
        one_by_one[[row for song_id in edited if (row := other.songs.find(song_id)) is not None]] = True
        states, folders = origins["state"].copy(), set()
        for row, (_, origin) in _with_files(other):
            if origin.source and _is_here(origin.source):
                folders.add(origin.source.folder)
            else:
                states[row] = State.IMPORTED
        rows = np.flatnonzero(~one_by_one)
        packed = Store(
            other.songs.take(rows), Origins.join([Origins(origins.columns | {"state": states})], rows)
        )
        step = Step(packed=packed, engine=other.settings.engine)
        if self._request.dry_run:
            step.changes = [self._listed(other.songs.id(row)) for row in rows.tolist()]
        for folder, recipe in other.settings.folders.items():
            is_ours = folder in folders or not len(other.songs.rows_starting(f"{folder}/"))
            if is_ours and os.path.isdir(os_path(folder)) and self._is_new(folder):
                step.folders[folder] = recipe.changed(self._request.choices)
        step.failures = {path: why for path, why in other.settings.failures.items() if _is_here(why.source)}
        step.options = other.settings.options if self._is_first else None
        yield step
        yield from (
            self._song_step(other.stored(row).exported()) for row in np.flatnonzero(one_by_one).tolist()
        )

    def _song_step(self, song: Song) -> Step:
        song = simplified(song, self._request.choices.get("alphabet"))
        source = claim = source_of(song)
        is_marked = bool(claim and song.fields["source"].get("edited"))
        state = State.IMPORTED if claim else State.NO_FILE
        if claim:
            song = without_source(song)
            if _is_here(claim):
                source, state = self._under_one_name(claim), State.TRACKED
                song = replace(song, id=source.path + song.id.removeprefix(claim.path))
        old = self._catalogue.song(song.id) if self._has_paths and song.id.startswith("/") else None
        if old and old.origin.source:
            source, state = _source_for_edit(song, source, old), max(state, old.origin.state)
        origin = Origin.of(song, source, state)
        if source:
            recipe = self._remembered.get(innermost(self._remembered, song.id) or "", Recipe())
            is_usual = origin.alphabet == recipe.alphabet and are_alike(
                song.id, source.options, recipe.options
            )
            origin = origin._replace(own_recipe=not is_usual)
        step = Step(songs=[StoredSong(song, origin)], engine=origin.engine if is_recording(song.id) else None)
        step.changes = [self._listed(song.id)] if self._request.dry_run else []
        # What `extract` writes has never seen the stored song's edits, so it does not undo them.
        is_reading = claim and claim.checksums and not is_marked and not origin.edited_chords
        if is_reading and old and old.origin.is_edited and not self._request.force:
            added = {name: value for name, value in song.fields.items() if name not in READ_FIELDS}
            old = old._replace(song=replace(old.song, fields={**old.song.fields, **added}))
            merged, step.complaints = with_edits(step.songs[0], old, True, "--force")
            step.songs = [merged]
        return step

    def _under_one_name(self, source: Source) -> Source:
        """With the path by which the file is already known, if there is one."""
        file = File(source.path, source.folder, source.version, resolved(source.path))
        if file.real not in self._names:
            known = self._catalogue.respelled(file) if not self._catalogue.ids_of(file.path) else file
            self._names[file.real] = known.path, known.folder
        path, folder = self._names[file.real]
        return source._replace(path=path, folder=folder)

    def _remember_folder(self, source: Source, alphabet: str | None, step: Step) -> None:
        """A new folder is read as its songs were. A stream never changes how a known one is read."""
        folder, known = source.folder, self._recipes.get(source.folder)
        if folder in self._remembered or not (known or folder is None or self._is_new(folder)):
            return
        recipe = Recipe(source.options, alphabet)
        if known and known != recipe:
            options = replace(known.options, **options_that_matter(source.path, source.options))
            recipe = Recipe(options, alphabet if alphabet == known.alphabet else None)
        if recipe != known:
            self._recipes[folder] = recipe
            step.folders = {folder: recipe} if folder else {}
            step.options = recipe.options if self._is_first else None

    def _is_new(self, folder: str) -> bool:
        """Whether no rescan covers the folder yet, by any path."""
        return not self._catalogue.respellings(resolved(folder), self._remembered)

    def _listed(self, song_id: str) -> Change:
        return Change("add" if self._catalogue.row(song_id) is None else "update", song_id)


def _source_for_edit(song: Song, claim: Source | None, old: StoredSong) -> Source | None:
    """The source that a song's edits are measured against, where its own claim does not record one."""
    stored = old.origin.source
    assert stored
    if claim and (claim.checksums or claim.fingerprint != stored.fingerprint):
        return claim
    alphabet = Origin.of(song, None, State.NO_FILE).alphabet
    before = simplified(old.exported(), alphabet if alphabet != old.origin.alphabet else None)
    checksums = (source_of(before) or stored).checksums
    if checksums is None and Checksums.of(before) != Checksums.of(song):
        checksums = Checksums.of(before)
    return (claim or stored)._replace(checksums=checksums)


def _with_files(store: Store) -> Iterator[tuple[int, tuple[str, Origin]]]:
    chosen = store.origins["state"] >= State.TRACKED
    return zip(np.flatnonzero(chosen), Catalogue(store).songs_where(chosen).items(), strict=True)


def _is_here(source: Source) -> bool:
    """Whether the file is on this machine, with the content that the source describes."""
    status = file_status(source.path)
    version = status and FileVersion.at(os_path(source.path), status)
    if version is None or version.size != source.version.size:
        return False
    with suppress(OSError):
        return version.same_as(source.version) or fingerprint_of(source.path, version) == source.fingerprint
    return False
