import json
import os
import random
import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor, wait

import h5py
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chordtool import index
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.song import Song
from chordtool.store.atomic import locked
from chordtool.store.file import read_store, write_store

SONGS = [
    Song("/b/caf\udce9\t\n.mp3", [(0.0, 1.5, "N"), (2.001, 86400.0, "Bb:maj7/3")], {"title": "Café \0 ♭"}),
    Song("empty", []),
    Song("a sheet", [(0.0, 1.0, "C:maj")], {"timed": False, "own": {"list": [1, 2.5, None]}}),
]


@pytest.fixture
def store(tmp_path):
    write_store(str(tmp_path / "s.h5"), Collection.of(SONGS))
    return tmp_path / "s.h5"


def add_a_song(path):
    index(str(path), [Song("new", [])], on_skip=pytest.fail)


def test_songs_come_back_as_they_went_in(store, chordtool):
    assert list(read_store(str(store)).songs) == SONGS
    exported = [json.loads(line) for line in chordtool("export", store).stdout.splitlines()]
    assert exported == [json.loads(json.dumps(song.record())) for song in SONGS]


def test_the_fixture_of_format_1_opens(fixtures):
    store = read_store(str(fixtures / "store-v1.h5"))
    assert (store.settings.engine, store.settings.alphabet, list(store.settings.folders)) == (
        "chordino",
        None,
        ["/music"],
    )
    assert store.describe()["failed"][0]["path"] == "/music/broken.lab"
    song = store.songs.song(store.songs.find("/music/turnaround.lab"))
    assert song.chords == [(0, 2, "C:maj7"), (2, 4, "A:min7"), (4, 6.5, "D:min7"), (6.5, 8.125, "G:7/3")]
    assert song.fields["source"]["folder"] == "/music"


def test_the_documented_layout_needs_only_h5py(store):
    with h5py.File(store) as root:
        first, last = root["songs/chord_offsets"][:2]
        labels = root["labels"][:][root["chords/code"][first:last]]
        assert labels.tolist() == [b"N", b"Bb:maj7/3"]
        assert root["chords/start_ms"][first:last].tolist() == [0, 2001]
        assert root["chords/end_ms"].attrs["crc32"] == zlib.crc32(root["chords/end_ms"][:])
        add_a_song(store)  # A reader holds up no writer, and keeps its own version.
        assert len(root["songs/timed"]) == 3


@pytest.mark.parametrize("music", [True, False])
def test_damage_is_refused_or_harmless(store, music):
    whole, chance, refused = store.read_bytes(), random.Random(0), 0
    for place in [*chance.sample(range(len(whole)), 150), whole.index((86_400_000).to_bytes(4, "little"))]:
        store.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            read_store(str(store), music=music)
        except ChordtoolError:
            refused += 1
        else:
            assert list(read_store(str(store)).songs) == SONGS
    assert refused > 50


def newer(path):
    with h5py.File(path, "r+") as root:
        root.attrs["format_version"] = 3


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("my thesis"), "not a chordtool store"),
        (lambda path: path.write_text(""), "not a chordtool store"),
        (lambda path: h5py.File(path, "w").close(), "not a chordtool store"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "damaged"),
        (newer, "format version 3"),
    ],
)
def test_what_is_not_a_good_store_is_left_untouched(store, spoil, message):
    spoil(store)
    before = store.read_bytes()
    with pytest.raises(ChordtoolError, match=message):
        add_a_song(store)
    assert (store.read_bytes(), os.listdir(store.parent)) == (before, ["s.h5"])


def test_replacing_keeps_permissions_and_follows_a_link(store):
    link = store.with_name("link.h5")
    link.symlink_to(store.name)
    store.chmod(0o640)
    add_a_song(link)
    assert link.is_symlink() and store.stat().st_mode & 0o777 == 0o640
    assert len(read_store(str(store)).songs) == 4


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_commit_that_breaks_changes_nothing(store, monkeypatch, step):
    def failing(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, step, failing)
    with pytest.raises(ChordtoolError, match="cannot be written: No space"):
        add_a_song(store)
    assert (list(read_store(str(store)).songs), os.listdir(store.parent)) == (SONGS, ["s.h5"])


def test_a_killed_writers_files_are_cleared(store):
    for name in (".s.h5.tmp", ".s.h5.lock"):
        shutil.copy(store, store.with_name(name))
    index(str(store), [], on_skip=pytest.fail)
    assert os.listdir(store.parent) == ["s.h5"]


songs = st.builds(
    lambda song_id, labels: Song(song_id, [(float(n), n + 1.0, label) for n, label in enumerate(labels)]),
    st.text("ab/é\udce9", min_size=1, max_size=2),
    st.lists(st.sampled_from("ABCDEFG"), max_size=3),
)


@settings(max_examples=60)
@given(st.lists(st.lists(songs, max_size=6), min_size=1, max_size=3), st.sets(st.integers(0, 5)))
def test_merging_is_a_dictionary_update(parts, without):
    parts[0] = list({song.id: song for song in parts[0]}.values())
    without = [row for row in without if row < len(parts[0])]
    expected = {song.id: song for row, song in enumerate(parts[0]) if row not in without}
    for song in (song for part in parts[1:] for song in part):
        expected.pop(song.id, None)
        expected[song.id] = song
    merged, _ = Collection.merge([Collection.of(part) for part in parts], without)
    assert list(merged) == list(expected.values())
    assert [merged.id(row) for row in merged.id_order] == sorted(expected)
    assert set(merged.labels) == {label for song in expected.values() for _, _, label in song.chords}
    assert [merged.id(row) for row in merged.rows_starting("a")] == sorted(i for i in expected if i[0] == "a")


@pytest.mark.parametrize(
    "fields",
    [
        {"trace": "ct01AAH8", "bars": [0, 1.875]},
        {"trace": "ct01////", "bars": [0.0004]},
        {"trace": "zz99AAAA", "bars": "twelve", "source": "a friend"},
        {"trace": "ct01", "bars": [], "source": {"size": 1}},
    ],
)
def test_fields_come_back_whether_or_not_they_fit_a_column(tmp_path, fields):
    index(tmp_path / "s.h5", Song("a", [], fields))
    assert list(read_store(str(tmp_path / "s.h5"))) == [Song("a", [], fields)]


def test_a_lock_that_another_user_made_is_waited_for(store, monkeypatch):
    def as_another_user(path, flags, *rest):
        if (
            str(path).endswith(".lock")
            and os.path.exists(path)
            and flags & os.O_RDWR
            and not flags & os.O_EXCL
        ):
            raise PermissionError(13, "Permission denied")
        return real_open(path, flags, *rest)

    real_open = os.open
    monkeypatch.setattr(os, "open", as_another_user)
    with ThreadPoolExecutor(1) as pool:
        with locked(str(store)):
            assert store.with_name(".s.h5.lock").stat().st_mode & 0o777 == 0o666
            adding = pool.submit(add_a_song, store)
            assert not wait([adding], 0.3).done
        adding.result()
    assert len(read_store(str(store)).songs) == 4
