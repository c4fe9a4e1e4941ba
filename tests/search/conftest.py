import pytest

from chordtool.collection import Collection
from chordtool.harmony.labels import to_harte
from chordtool.search.searcher import Searcher
from chordtool.song import Song


@pytest.fixture(scope="session")
def song():
    def make(name, chords, seconds=2.0, **fields):
        labels = map(to_harte, chords.split())
        return Song(name, [(i * seconds, (i + 1) * seconds, label) for i, label in enumerate(labels)], fields)

    return make


@pytest.fixture(scope="session")
def searcher_of(song):
    """From songs, or from ids and their chords as keywords."""
    return lambda *songs, **typed: Searcher(Collection.of([*songs, *(song(*item) for item in typed.items())]))
