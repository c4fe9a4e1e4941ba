"""From format 1, which kept each song's origin among its fields, to the present format."""

from dataclasses import replace

from chordtool.paths import innermost
from chordtool.song import Song
from chordtool.store.contents import FORMAT_VERSION, Store, StoredSong
from chordtool.store.origins import Origin, State
from chordtool.store.settings import Settings
from chordtool.store.source import source_of, without_source

# Format 1's writer blamed good files for crashes that its own kernel cache caused.
_CRASH = "its worker crashed"


def upgraded(store: Store) -> Store:
    """With its origins filled in. Only the indexer needs them, so searches do not pay for this."""
    if store.format_version == FORMAT_VERSION:
        return store
    settings = store.settings
    failures = {path: why for path, why in settings.failures.items() if _CRASH not in (why.cause or "")}
    songs = Store.of(_with_origin(song, settings) for song in store.songs)
    return replace(
        store, songs=songs.songs, origins=songs.origins, settings=replace(settings, failures=failures)
    )


def _with_origin(song: Song, settings: Settings) -> StoredSong:
    source = source_of(song)
    if source is None:
        return StoredSong(song, Origin.of(song, None, State.NO_FILE))
    song, folder = without_source(song), innermost(settings.folders, song.id)
    origin = Origin.of(song, source, State.TRACKED)
    own_recipe = folder is None or settings.folders[folder].alphabet != origin.alphabet
    return StoredSong(song, origin._replace(own_recipe=own_recipe))
