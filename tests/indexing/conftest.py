import pytest

from chordtool.indexing.index import index
from chordtool.inputs import extraction
from chordtool.store.file import read_store


class Library:
    """A folder of annotations, its store, and a note of each file that is really read."""

    def __init__(self, folder):
        self.root, self.store = folder / "music", str(folder / "music.h5")
        self.root.mkdir()
        self.read, self.skipped = [], []

    def write(self, name, number, label="C:maj7"):
        """Files of different numbers have different chords, and the same size."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"0 {1000 + number} {label}\n")
        return path

    def fill(self, count, folder=""):
        for number in range(count):
            self.write(f"{folder}{number:03}.lab", number)

    def index(self, *inputs, **options):
        self.read.clear()
        self.skipped.clear()
        inputs = [each if isinstance(each, list) else str(each) for each in inputs]
        index(self.store, inputs, on_skip=self.skipped.append, update=not inputs, **options)

    def songs(self):
        return {song.id.removeprefix(f"{self.root}/"): song for song in read_store(self.store).songs}

    def numbers(self):
        return {name: int(song.chords[0][1]) - 1000 for name, song in self.songs().items()}

    def info(self):
        return read_store(self.store).describe()


@pytest.fixture
def library(tmp_path, monkeypatch):
    library, extract_file = Library(tmp_path), extraction.extract_file

    def noting(path, *rest):
        library.read.append(path.removeprefix(f"{library.root}/"))
        return extract_file(path, *rest)

    monkeypatch.setattr(extraction, "extract_file", noting)
    return library
