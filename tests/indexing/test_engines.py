import json

import pytest

from chordtool.errors import ChordtoolError
from chordtool.song import Song
from fixtures.synthesis import write_song


def test_a_store_keeps_its_engine_until_told_otherwise(library, chordtool, tmp_path):
    def engines():
        return {song.fields["engine"] for song in library.songs().values()} | {library.info()["engine"]}

    no_plugin = {"VAMP_PATH": str(tmp_path / "nowhere")}
    write_song(library.root / "a.wav", ["Am", "F"])
    library.index(library.root, engine="chordino")
    write_song(library.root / "b.wav", ["C", "G"])
    assert "nowhere" in chordtool("index", library.store, "--update", env=no_plugin, status=1).stderr
    with pytest.raises(ChordtoolError, match="--reextract"):
        library.index(engine="native")
    assert (list(library.songs()), engines()) == (["a.wav"], {"chordino"})

    library.index([Song("fileless", [], {"engine": "chordino"})])
    with pytest.raises(ChordtoolError, match="such as fileless"):
        library.index(engine="native", reextract=True)
    chordtool("index", library.store, "--remove", "fileless")
    library.index(engine="native", reextract=True, jobs=1)
    assert (list(library.songs()), engines()) == (["a.wav", "b.wav"], {"native"})


def test_a_stream_of_another_engine_is_refused(library):
    library.index([Song("a.mp3", [], {"engine": "native"}), Song("a.mid", [], {"engine": "midi"})])
    with pytest.raises(ChordtoolError, match="engine is native"):
        library.index([Song("b.mp3", [], {"engine": "chordino"})])
    assert list(library.songs()) == ["a.mp3", "a.mid"]


def write_jams(path, **labels):
    annotations = [
        {
            "namespace": "chord",
            "annotation_metadata": {"annotator": {"id": name}},
            "data": [{"time": 0, "duration": 1, "value": label}],
        }
        for name, label in labels.items()
    ]
    path.write_text(json.dumps({"annotations": annotations}))


def test_options_are_remembered_and_new_ones_reread_only_what_they_affect(library, chordtool):
    def labels():
        return {name: song.chords[0][2] for name, song in library.songs().items() if name.endswith("jams")}

    write_jams(library.root / "a.jams", one="C:maj", two="D:maj")
    library.write("x.lab", 1)
    chordtool("index", library.store, input=chordtool("extract", "--annotator=two", library.root).stdout)
    write_jams(library.root / "b.jams", one="E:maj", two="F:maj")
    library.index()
    assert (library.read, labels()) == (["b.jams"], {"a.jams": "D:maj", "b.jams": "F:maj"})
    library.index(annotator="one")
    assert (library.read, labels()) == (["a.jams", "b.jams"], {"a.jams": "C:maj", "b.jams": "E:maj"})
    library.index(annotator="mistyped")
    assert (len(library.skipped), len(labels())) == (2, 2)


def test_an_update_finishes_an_interrupted_engine_change_on_named_files(library):
    def interrupt(done, found):
        if done == 4:  # Three files are compared, and then one is read.
            raise KeyboardInterrupt

    for name in "ABC":
        write_song(library.root / f"{name}.wav", [name])
    library.index(sorted(library.root.iterdir()), engine="chordino")
    with pytest.raises(KeyboardInterrupt):
        library.index(engine="native", reextract=True, jobs=1, progress=interrupt)
    assert {song.fields["engine"] for song in library.songs().values()} == {"chordino", "native"}
    library.index()
    assert [song.fields["engine"] for song in library.songs().values()] == ["native"] * 3
