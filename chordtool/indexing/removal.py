"""Plans the step for `chordtool index --remove`."""

import os
from collections.abc import Iterator, Sequence

from chordtool.errors import InputError, UsageError
from chordtool.formats.stream import is_record, parse_song
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.plan import Change, Step
from chordtool.inputs.entries import STANDARD_INPUT, entries_of, piped_lines, standard_input
from chordtool.inputs.reading import holds_songs, songs_in
from chordtool.paths import absolute, id_of, innermost, is_same_file, os_path, resolved


def removal_step(catalogue: Catalogue, store_path: str, names: Sequence[str], null: bool) -> Step:
    """Each name is an id, a file, a folder, or a stream or store of songs. No file need still exist."""
    removal = _Removal(catalogue, store_path)
    for name in names:
        if name == "-":
            removal.take_piped(null)
        else:
            removal.take_name(name)
    step = removal.step
    step.removed = list(removal.ids)
    step.changes = [Change("remove", song_id) for song_id in removal.ids]
    step.changes += [Change("forget", folder) for folder in step.folders]
    return step


class _Removal:
    def __init__(self, catalogue: Catalogue, store_path: str) -> None:
        self._catalogue, self._store_path = catalogue, store_path
        self.ids: dict[str, None] = {}
        self.step = Step()
        self._complain = self.step.complaints.append

    def take_piped(self, null: bool) -> None:
        with open(standard_input(), "rb", closefd=False) as file:
            for number, line in piped_lines(file, STANDARD_INPUT, self._complain, null):
                try:
                    if is_record(line):
                        self._take_song(parse_song(line, STANDARD_INPUT, number).id)
                    else:
                        self.take_name(os.fsdecode(line))
                except InputError as error:
                    self._complain(error)

    def take_name(self, name: str) -> None:
        if is_same_file(name, self._store_path):
            raise UsageError(
                f"{name}: is the store itself, so nothing was removed: name only songs and folders"
            )
        if self._take_id(name) or self._take_id(id_of(name)):
            return
        # An empty name, as an unset variable gives, must not mean the current folder.
        is_path = name and "\0" not in name
        if not (is_path and (any(map(self._take_path, self._spellings(name))) or self._take_listed(name))):
            self._complain(InputError(name, "is not in the store"))

    def _spellings(self, name: str) -> Iterator[str]:
        yield (path := absolute(name))
        # A link that is named stands for itself, not for the song or the folder that it leads to.
        real = os.path.join(resolved(os.path.dirname(path)), os.path.basename(path))
        yield from (real, *self._catalogue.respellings(real, self._catalogue.settings.folders))

    def _take_song(self, song_id: str) -> None:
        names = self._spellings(os_path(song_id)) if song_id.startswith("/") and "\0" not in song_id else ()
        if not (self._take_id(song_id) or any(map(self._take_id, names))):
            self._complain(InputError(song_id, "is not in the store"))

    def _take_id(self, song_id: str) -> bool:
        if found := self._catalogue.row(song_id) is not None:
            self.ids[song_id] = None
        return found

    def _take_path(self, path: str) -> bool:
        settings = self._catalogue.settings
        ids = {
            song_id: None
            for file in sorted(self._catalogue.below(path))
            for song_id in self._catalogue.ids_of(file)
        }
        folders = {folder: None for folder in settings.folders if innermost({path}, folder)}
        failures = {file: None for file in settings.failures if innermost({path}, file)}
        self.ids |= ids
        self.step.folders |= folders
        self.step.failures |= failures
        return bool(ids or folders or failures)

    def _take_listed(self, name: str) -> bool:
        """The songs of a stream or another store."""
        found = False
        for entry in filter(holds_songs, entries_of([name], self._complain)):
            found = True
            for song in songs_in(entry):
                self._take_song(song.id)
        return found
