"""A store's contents in memory: its songs, their origins and its settings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from chordtool.collection import Collection, CollectionBuilder
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.alphabets import simplify_song
from chordtool.song import Song
from chordtool.store.origins import Origin, Origins
from chordtool.store.settings import Settings
from chordtool.store.stamp import Stamp

FORMAT_VERSION = 2


class StoredSong(NamedTuple):
    song: Song  # without the `source` field that its origin stands for
    origin: Origin

    def exported(self) -> Song:
        """With its `source` field, in which `edited` marks a song that is more than a reading of its file."""
        song, source = self.song, self.origin.source
        if source is None or "source" in song.fields:
            return song
        mark = {"edited": True} if self.origin.is_edited else {}
        return Song(song.id, song.chords, {**song.fields, "source": source.record() | mark})


@dataclass(frozen=True)
class Store:
    songs: Collection
    origins: Origins
    settings: Settings = field(default_factory=Settings)
    stamp: Stamp = ()  # of the very file that was read
    format_version: int = FORMAT_VERSION

    @classmethod
    def of(cls, songs: Iterable[StoredSong] = ()) -> "Store":
        builder = StoreBuilder()
        for stored in songs:
            builder.add(stored)
        return builder.build()

    def __iter__(self) -> Iterator[Song]:
        """The songs as `export` writes them."""
        return (self.stored(row).exported() for row in range(len(self.songs)))

    def stored(self, row: int) -> StoredSong:
        song = self.songs.song(row)
        return StoredSong(song, next(self.origins.at(slice(row, row + 1), [song.id])))

    @property
    def options(self) -> ExtractOptions:
        """How to read a file that is to be compared with these songs."""
        return replace(self.settings.options, engine=self.settings.engine or "auto")

    def simplified(self, song: Song) -> Song:
        """A song from outside, in the alphabet of these songs."""
        return simplify_song(song, self.settings.alphabet) if self.settings.alphabet else song

    def describe(self) -> dict[str, Any]:
        """What `info` says."""
        settings, failures = self.settings.record(), sorted(self.settings.failures.items())
        return {
            "songs": len(self.songs),
            "chords": int(self.songs.codes.offsets[-1]),
            "labels": len(self.songs.labels),
            "edited": int((self.origins["edited_chords"] | self.origins["edited_fields"]).sum()),
            "format_version": self.format_version,
            **{name: settings[name] for name in ("engine", "alphabet", "options")},
            "folders": sorted(settings["folders"]),
            "failed": [{"path": path, "cause": cause} for path, (cause, _) in failures if cause],
        }


class StoreBuilder:
    """Packs songs and their origins as they arrive."""

    def __init__(self) -> None:
        self._songs = CollectionBuilder()
        self._origins: list[Origin] = []

    def __len__(self) -> int:
        return len(self._songs)

    def add(self, stored: StoredSong) -> None:
        # In this order, a signal can leave only a spare origin, which is overwritten or ignored.
        self._origins[len(self) :] = [stored.origin]
        self._songs.add(stored.song)

    def build(self) -> Store:
        return Store(self._songs.build(), Origins.of(self._origins[: len(self)]))
