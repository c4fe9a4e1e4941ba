import json
import shutil
import zlib

import h5py
import numpy as np
import pytest

import chordtool as api
from fixtures.synthesis import write_song


def write_format_1(path, records, *folders):
    """A store as the first release wrote it, from its manual's layout."""
    ids = [record["id"].encode() for record in records]
    spans = [span for record in records for span in record["chords"]]
    fields = [
        json.dumps({k: v for k, v in record.items() if k not in ("id", "chords")}).encode()
        for record in records
    ]
    labels = sorted({label for _, _, label in spans})
    options = {"midi_method": "default", "beats": False, "annotator": None}
    folders = {str(folder): {"options": options, "alphabet": None} for folder in folders}
    settings = {"engine": "native", "alphabet": None, "options": options, "folders": folders, "failures": {}}
    datasets = {
        "songs/id_bytes": np.frombuffer(b"".join(ids), np.uint8),
        "songs/id_offsets": np.cumsum([0, *map(len, ids)]),
        "songs/id_order": np.argsort(ids),
        "songs/field_bytes": np.frombuffer(b"".join(fields), np.uint8),
        "songs/field_offsets": np.cumsum([0, *map(len, fields)]),
        "songs/timed": np.ones(len(ids), np.uint8),
        "songs/chord_offsets": np.cumsum([0, *(len(record["chords"]) for record in records)]),
        "chords/code": np.array([labels.index(label) for _, _, label in spans], np.uint16),
        "chords/start_ms": np.array([round(1000 * span[0]) for span in spans], np.uint32),
        "chords/end_ms": np.array([round(1000 * span[1]) for span in spans], np.uint32),
        "labels": np.array(labels, bytes),
        "settings": np.array([json.dumps(settings)], bytes),
    }
    with h5py.File(path, "w") as root:
        root.attrs.update({"format": np.bytes_(b"chordtool store"), "format_version": 1})
        for name, values in datasets.items():
            root.create_dataset(name, data=values).attrs["crc32"] = zlib.crc32(values.data)


def old_records(folder):
    records = [song.record() for song in api.extract_songs(folder, engine="native")]
    for record in records:
        record.pop("trace", None)
        del record["source"]["path"], record["source"]["checksums"]
    return records


@pytest.fixture
def old_store(tmp_path):
    """Of a recording with a corrected chord and an added field, and of an annotation."""
    (music := tmp_path / "music").mkdir()
    write_song(music / "a.mp3", ["Am", "F", "C", "G"], title="Old")
    (music / "b.lab").write_text("0 1 C\n")
    records = old_records(music)
    records[0] |= {
        "rating": 5,
        "chords": [(a, b, label.replace("F:maj", "F:maj7")) for a, b, label in records[0]["chords"]],
    }
    write_format_1(tmp_path / "old.h5", records, music)
    return tmp_path / "old.h5"


def test_the_fixture_opens_whole_and_the_next_write_upgrades_it(fixtures, tmp_path):
    store = shutil.copy(fixtures / "store-v1.h5", tmp_path)
    songs, facts, hits = list(api.export(store)), api.info(store), api.query(store, "Am F C G")
    assert (facts["format_version"], hits[0].title, api.dupes(store)) == (1, "Four Chords", [])
    api.index(store, {"id": "new", "chords": []})
    assert list(api.export(store)) == [*songs, api.Song("new", [])]
    assert api.info(store) == facts | {"format_version": 2, "songs": 3}
    assert api.query(store, "Am F C G") == hits


def test_an_update_gives_traces_and_leaves_the_chords(old_store, tmp_path):
    before = {song.id: song.chords for song in api.export(old_store)}
    api.index(old_store, on_skip=pytest.fail)
    assert api.info(old_store)["format_version"] == 2
    assert {song.id: song.chords for song in api.export(old_store)} == before
    fresh = api.extract_songs(tmp_path / "music")
    assert {song.id: song.trace for song in api.export(old_store)} == {song.id: song.trace for song in fresh}
    assert any(song.trace for song in api.export(old_store))
    assert api.index(old_store, dry_run=True) == []


@pytest.mark.parametrize("name", ["mine.lab", "mine.txt"])
def test_a_record_whose_id_was_changed_under_format_1_is_a_song_of_its_own(tmp_path, name):
    (music := tmp_path / "music").mkdir()
    (music / "a.lab").write_text("0 1 C\n")
    mine = old_records(music)[0] | {"id": str(music / name), "chords": [(0, 1, "B:min")]}
    write_format_1(store := tmp_path / "old.h5", [mine], music)
    for text in ("", "1 2 G\n"):
        if text:
            (music / "a.lab").write_text(f"0 1 C\n{text}")
        api.index(store, on_skip=pytest.fail)
        assert [song.chords[0][2] for song in sorted(api.export(store), key=lambda s: s.id)] == [
            "C",
            "B:min",
        ]


def test_two_songs_of_one_file_both_stay_if_they_differ(tmp_path):
    (music := tmp_path / "music").mkdir()
    for name in ("a.lab", "b.lab"):
        (music / name).write_text("0 1 C\n")
    (tmp_path / "link").symlink_to(music)
    linked = old_records(tmp_path / "link")
    linked[0]["chords"] = [(0, 1, "F#:dim")]
    write_format_1(store := tmp_path / "old.h5", [*linked, *old_records(music)], music, tmp_path / "link")
    api.index(store)
    assert sorted(song.chords[0][2] for song in api.export(store)) == ["C", "C", "F#:dim"]


@pytest.mark.parametrize("updates", [0, 1])
def test_edits_made_under_format_1_survive_a_retag(old_store, tmp_path, updates):
    edited = next(api.export(old_store))
    for _ in range(updates):
        api.index(old_store)
    write_song(edited.id, ["Am", "F", "C", "G"], title="New")
    (tmp_path / "music/b.lab").write_text("0 1 D\n")
    api.index(old_store, on_skip=pytest.fail)
    recording, annotation = sorted(api.export(old_store), key=lambda song: song.id)
    assert (recording.chords, recording.fields["title"], recording.fields["rating"]) == (
        edited.chords,
        "New",
        5,
    )
    assert annotation.chords == [(0, 1, "D")]


def test_an_edit_to_a_song_of_format_1_is_known_as_one(old_store, tmp_path):
    _, annotation = api.export(old_store)
    api.index(old_store, annotation.record() | {"chords": [[0, 1, "Em"]]})
    (tmp_path / "music/b.lab").write_text("# a comment\n0 1 C\n")
    api.index(old_store, on_skip=pytest.fail)
    assert {song.id: song.chords for song in api.export(old_store)}[annotation.id] == [(0, 1, "E:min")]
