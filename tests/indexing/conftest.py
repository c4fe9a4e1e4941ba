import pytest

from chordtool import export, index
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
        return index(self.store, *inputs, on_skip=self.skipped.append, **options)

    def edit(self, name, label=None, **fields):
        """As store.md advises: export, change, and index the stream."""
        record = self.songs()[name].record() | fields
        if label:
            record["chords"] = [(*record["chords"][0][:2], label), *record["chords"][1:]]
        self.index(record)

    def labels(self):
        return {name: song.chords[0][2] for name, song in self.songs().items()}

    def songs(self):
        return {song.id.removeprefix(f"{self.root}/"): song for song in export(self.store)}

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
