"""The job behind `chordtool index --remove`."""

import os
from collections.abc import Callable, Sequence

from chordtool.errors import InputError
from chordtool.extract.files import absolute
from chordtool.formats.stream import parse_song
from chordtool.indexing.rescan import Change
from chordtool.indexing.survey import innermost
from chordtool.indexing.writer import Writer
from chordtool.inputs.entries import STANDARD_INPUT, OnSkip, entries_of, piped_lines, standard_input
from chordtool.inputs.songs import holds_songs, songs_in
from chordtool.inputs.source import as_prefix
from chordtool.store.file import Store


def remove(
    store: str,
    names: Sequence[str],
    *,
    on_skip: OnSkip,
    null: bool = False,
    preview: Callable[[Change], None] | None = None,
) -> None:
    """Each name is an id, a file, a folder, or a stream or store of songs. No file need still exist."""
    with Writer(store, must_exist=True) as writer:
        removal = _Removal(writer.store(), on_skip)
        for name in names:
            if name == "-":
                removal.take_piped(null)
            else:
                removal.take_name(name)
        if preview:
            for song_id in removal.ids:
                preview(Change("remove", song_id))
            for folder in removal.folders:
                preview(Change("forget", folder))
            return
        with writer.lock:
            changes = writer.changes
            changes.removed |= removal.ids
            changes.folders |= removal.folders
            changes.failures |= removal.failures


class _Removal:
    def __init__(self, store: Store, on_skip: OnSkip) -> None:
        self._songs, self._settings, self._on_skip = store.songs, store.settings, on_skip
        self.ids: dict[str, None] = {}
        self.folders: dict[str, None] = {}
        self.failures: dict[str, None] = {}

    def take_piped(self, null: bool) -> None:
        with open(standard_input(), "rb", closefd=False) as file:
            for number, line in piped_lines(file, STANDARD_INPUT, self._on_skip, null):
                try:
                    if line.lstrip().startswith(b'{"'):
                        self._take_song(parse_song(line, STANDARD_INPUT, number).id)
                    else:
                        self.take_name(os.fsdecode(line))
                except InputError as error:
                    self._on_skip(error)

    def take_name(self, name: str) -> None:
        # An empty name, as an unset variable gives, must not mean the current folder.
        is_path = name and "\0" not in name
        if self._take_id(name) or (is_path and (self._take_path(absolute(name)) or self._take_listed(name))):
            return
        self._on_skip(InputError(name, "is not in the store"))

    def _take_song(self, song_id: str) -> None:
        if not self._take_id(song_id):
            self._on_skip(InputError(song_id, "is not in the store"))

    def _take_id(self, song_id: str) -> bool:
        if found := self._songs.find(song_id) is not None:
            self.ids[song_id] = None
        return found

    def _take_path(self, path: str) -> bool:
        if self._take_id(path):
            return True
        ids = dict.fromkeys(map(self._songs.id, self._songs.rows_starting(as_prefix(path))))
        folders = {folder: None for folder in self._settings.folders if innermost({path: None}, folder)}
        failures = {file: None for file in self._settings.failures if innermost({path: None}, file)}
        self.ids |= ids
        self.folders |= folders
        self.failures |= failures
        return bool(ids or folders or failures)

    def _take_listed(self, path: str) -> bool:
        """The songs of a stream or another store."""
        found = False
        for entry in filter(holds_songs, entries_of([path], self._on_skip)):
            found = True
            for song in songs_in(entry):
                self._take_song(song.id)
        return found
