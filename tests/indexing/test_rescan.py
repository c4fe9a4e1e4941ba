import errno
import os
import random
import shutil

import pytest

from chordtool import remove, simplify
from chordtool.errors import ChordtoolError, ReadError
from chordtool.inputs import extraction
from chordtool.inputs.reading import read_songs
from chordtool.song import Song
from chordtool.store import source
from chordtool.store.stamp import store_stamp


def test_only_new_and_changed_files_are_read(library):
    library.fill(4)
    library.index(library.root)
    library.write("001.lab", 77)
    library.write("new.lab", 88)
    (library.root / "002.lab").unlink()
    library.index()
    assert library.read == ["001.lab", "new.lab"]
    assert library.numbers() == {"000.lab": 0, "001.lab": 77, "003.lab": 3, "new.lab": 88}


def test_an_unchanged_library_leaves_the_store_alone(library):
    library.fill(3)
    library.index(library.root)
    (library.root / "notes.txt").write_text("Bought at the market on a rainy day.\n")
    before = store_stamp(library.store)
    library.index()
    library.index(library.root)
    assert store_stamp(library.store) == before
    assert library.skipped == []


def test_an_edit_that_keeps_size_and_time_is_seen(library):
    path = library.write("a.lab", 1)
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    library.index(library.root)
    os.utime(library.write("a.lab", 2), ns=times)
    library.index()
    assert library.numbers() == {"a.lab": 2}


def test_a_file_is_not_read_within_the_tick_of_its_last_change(tmp_path, monkeypatch):
    waits = []
    whole_seconds = source.FileVersion(1, 100.0, 100.0, 1)
    monkeypatch.setattr(source.FileVersion, "of", lambda status: whole_seconds)
    monkeypatch.setattr(source.time, "time", lambda: 100.5)
    monkeypatch.setattr(source.time, "sleep", waits.append)
    source.settled_version(str(tmp_path))
    assert waits == [1.5]


def test_a_file_changed_while_it_is_read_keeps_its_old_song_and_is_read_again(library, monkeypatch):
    library.write("a.lab", 1)
    library.index(library.root)
    library.write("a.lab", 2)
    with monkeypatch.context() as patch:

        def after_a_change(path, version):
            return library.write("a.lab", 3) and source.fingerprint_of(path, version)

        patch.setattr(extraction, "fingerprint_of", after_a_change)
        library.index()
    assert "changed while" in str(library.skipped[0])
    assert library.numbers() == {"a.lab": 1}
    library.index()
    assert library.numbers() == {"a.lab": 3}


def test_touched_moved_swapped_and_copied_files_are_not_read(library):
    library.fill(5, "a/")
    library.index(library.root)
    folder = library.root / "a"
    os.utime(folder / "000.lab", (5, 5))
    (folder / "001.lab").rename(library.root / "moved.LAB")
    for old, new in (("002.lab", "swap"), ("003.lab", "002.lab"), ("swap", "003.lab")):
        (folder / old).rename(folder / new)
    shutil.copy(folder / "004.lab", library.root / "copy.lab")
    library.index()
    assert library.read == []
    expected = {"a/000.lab": 0, "moved.LAB": 1, "a/002.lab": 3, "a/003.lab": 2, "a/004.lab": 4, "copy.lab": 4}
    assert library.numbers() == expected


def test_swapped_folders_are_seen(library):
    library.write("a/1.lab", 1)
    library.write("b/1.lab", 2)
    library.index(library.root)
    for old, new in ("ac", "ba", "cb"):
        (library.root / old).rename(library.root / new)
    library.index()
    assert (library.numbers(), library.read) == ({"a/1.lab": 2, "b/1.lab": 1}, [])


@pytest.mark.parametrize("to_another_drive", [False, True])
def test_a_moved_library_is_followed(library, to_another_drive):
    library.fill(30, "album/")
    (library.root / "bad.lab").write_text("0 1 H:what\n")
    library.index(library.root, library.root / "album")
    old, library.root = library.root, library.root.with_name("elsewhere")
    if to_another_drive:
        shutil.copytree(old, library.root, copy_function=shutil.copy)
        shutil.rmtree(old)
    else:
        old.rename(library.root)
    library.index(library.root)
    assert (library.read, library.skipped) == ([], [])
    assert library.numbers() == {f"album/{number:03}.lab": number for number in range(30)}
    assert library.info()["folders"] == [str(library.root)]
    assert [failure["path"] for failure in library.info()["failed"]] == [str(library.root / "bad.lab")]
    library.index()


def test_moving_everything_out_of_a_folder_is_no_loss(library):
    library.fill(3, "inbox/")
    library.index(library.root)
    for path in list((library.root / "inbox").iterdir()):
        path.rename(library.root / path.name)
    library.index()
    assert set(library.songs()) == {"000.lab", "001.lab", "002.lab"}


def test_a_copy_of_a_song_on_an_absent_drive_does_not_take_its_place(library):
    library.fill(5, "drive/")
    library.index(library.root)
    shutil.copy(library.root / "drive/000.lab", library.root / "copy.lab")
    (library.root / "drive").rename(library.root.with_name("away"))
    (library.root / "drive").mkdir()
    with pytest.raises(ChordtoolError, match="drive is suddenly empty"):
        library.index()
    assert len(library.songs()) == 6


def lose_the_root(library, monkeypatch):
    library.root.rename(library.root.with_name("away"))


def empty_a_deep_folder(library, monkeypatch):
    shutil.rmtree(library.root / "a/b")
    (library.root / "a/b").mkdir()
    (library.root / "a/b/.DS_Store").touch()


def leave_only_a_marker(library, monkeypatch):
    shutil.rmtree(library.root)
    library.root.mkdir()
    (library.root / "NOT_MOUNTED").touch()


def break_a_link(library, monkeypatch):
    shutil.rmtree(library.root / "a/b")
    (library.root / "a/b").symlink_to("/no/such/drive")


def forbid_a_folder(library, monkeypatch):
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("a/b"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)


def lose_a_quarter(library, monkeypatch):
    for number in range(20, 35):
        (library.root / f"{number:03}.lab").unlink()


@pytest.mark.parametrize(
    ("mishap", "message", "left"),
    [
        (lose_the_root, "music cannot be read .No such", 0),
        (empty_a_deep_folder, "a/b is suddenly empty", 59),
        (leave_only_a_marker, "music is suddenly empty", 0),
        (break_a_link, "a/b cannot be read", 59),
        (forbid_a_folder, "a/b cannot be read .Permission", 59),
        (lose_a_quarter, "has lost 16 of its 62 songs", 46),
    ],
)
def test_a_doubtful_loss_removes_nothing_until_pruned(library, monkeypatch, mishap, message, left):
    library.fill(60)
    library.fill(2, "a/b/c/")
    library.index(library.root)
    (library.root / "000.lab").unlink()
    mishap(library, monkeypatch)
    before = store_stamp(library.store)
    for inputs in ([], [library.root]):
        with pytest.raises(ChordtoolError, match=f"{message}.*--prune"):
            library.index(*inputs)
    assert store_stamp(library.store) == before
    library.index(prune=True)
    assert (len(library.songs()), library.skipped) == (left, [])


def test_new_files_are_indexed_while_a_drive_is_away(library):
    library.fill(2, "one/")
    library.write("two/a.lab", 7)
    library.index(library.root / "one", library.root / "two")
    shutil.rmtree(library.root / "one")
    library.write("two/b.lab", 8)
    library.index(library.root / "two")
    library.write("two/c.lab", 9)
    with pytest.raises(ChordtoolError, match="nothing was removed"):
        library.index()
    assert len(library.songs()) == 5
    library.index(prune=True)
    assert library.info()["folders"] == [str(library.root / "two")]


def test_a_bad_file_is_reported_once(library):
    library.write("a.lab", 1)
    library.write("b.lab", 2)
    library.index(library.root)
    path = library.write("a.lab", 1, "H:what")
    library.index()
    assert [error.path for error in library.skipped] == [str(path)]
    assert library.numbers() == {"b.lab": 2}
    assert "H:what" in library.info()["failed"][0]["cause"]
    path.touch()
    library.index()
    assert (library.read, library.skipped) == ([], [])
    for inputs, options in (([], {"retry_failed": True}), ([path], {})):
        library.index(*inputs, **options)
        assert (library.read, len(library.skipped)) == (["a.lab"], 1)
    library.write("a.lab", 3)
    library.index()
    assert (library.numbers()["a.lab"], library.info()["failed"]) == (3, [])


def test_reextract_reads_what_it_is_given_or_everything(library):
    library.fill(2, "a/")
    named = library.write("named.lab", 5)
    library.index(library.root / "a", named)
    library.index(named, reextract=True)
    assert library.read == ["named.lab"]
    library.index(reextract=True)
    assert library.read == ["a/000.lab", "a/001.lab", "named.lab"]


def test_a_read_error_keeps_the_song_and_is_retried(library, monkeypatch):
    def failing(path, *rest):
        raise ReadError(path, "Input/output error")

    library.write("a.lab", 1)
    library.index(library.root)
    library.write("a.lab", 2)
    with monkeypatch.context() as patch:
        patch.setattr(extraction, "extract_file", failing)
        for _ in range(2):
            library.index()
            assert (len(library.skipped), library.numbers()) == (1, {"a.lab": 1})
    library.index()
    assert library.numbers() == {"a.lab": 2}


def test_a_store_built_through_a_pipe_is_updated_alike(library):
    library.write("simple/a.lab", 1)
    songs = read_songs([str(library.root / "simple")], on_skip=pytest.fail)
    library.index(simplify(songs, alphabet="majmin"))
    assert library.info()["alphabet"] == "majmin"
    library.write("whole/a.lab", 2)
    library.index(list(read_songs([str(library.root / "whole")], on_skip=pytest.fail)))
    library.write("simple/b.lab", 2)
    library.write("whole/b.lab", 1)
    library.index()
    assert library.read == ["whole/b.lab"]  # The other is a copy of a song that can be simplified.
    labels = {name: song.chords[0][2] for name, song in library.songs().items()}
    assert labels == {f"{f}/{n}.lab": c for f, c in (("simple", "C:maj"), ("whole", "C:maj7")) for n in "ab"}
    assert library.info()["alphabet"] is None


def test_a_rescan_answers_only_for_its_own_folder(library):
    for name, number in (("rock/a.lab", 1), ("rock/b.lab", 2), ("rock2/a.lab", 3), ("rock/.x/c.lab", 4)):
        library.write(name, number)
    typed = Song(str(library.root / "rock/typed"), [(0, 1005, "C")])
    library.index(library.root / "rock", library.root / "rock2", library.root / "rock/.x/c.lab", [typed])
    (library.root / "rock2/a.lab").unlink()
    (library.root / "rock/b.lab").unlink()
    library.write("rock/.x/c.lab", 6)
    library.index(library.root / "rock")
    assert library.numbers() == {"rock/a.lab": 1, "rock2/a.lab": 3, "rock/.x/c.lab": 6, "rock/typed": 5}


def test_a_dry_run_shows_and_changes_nothing(library):
    library.fill(4)
    library.index(library.root)
    library.write("000.lab", 50)
    (library.root / "001.lab").rename(library.root / "moved.lab")
    (library.root / "002.lab").unlink()
    library.write("new.lab", 51)
    (library.root / "notes.txt").write_text("Bought at the market on a rainy day.\n")
    before, changes = store_stamp(library.store), library.index(dry_run=True)
    assert sorted((change.action, os.path.basename(change.id)) for change in changes) == [
        ("add", "new.lab"),
        ("move", "moved.lab"),
        ("remove", "002.lab"),
        ("update", "000.lab"),
    ]
    assert (store_stamp(library.store), library.read) == (before, ["000.lab", "new.lab", "notes.txt"])


def test_update_needs_a_store_with_folders(library):
    with pytest.raises(ChordtoolError, match="No such file"):
        library.index()
    library.index([Song("a", [])])
    with pytest.raises(ChordtoolError, match="remembers no folders"):
        library.index()


def test_remove_takes_ids_files_folders_and_streams(library, tmp_path):
    library.fill(2, "a/")
    library.fill(2, "ab/")
    library.index(library.root / "a", library.root / "ab", [Song(name, [(0, 1009, "C")]) for name in "xyz"])
    shutil.rmtree(library.root / "a")
    (tmp_path / "list.jsonl").write_text('{"id": "y", "chords": []}\n')
    names = ["x", library.root / "a", library.root / "ab/000.lab", tmp_path / "list.jsonl", "unknown", ""]
    remove(library.store, *names, on_skip=library.skipped.append)
    assert set(library.songs()) == {"ab/001.lab", "z"}
    assert [error.path for error in library.skipped] == ["unknown", ""]
    assert library.info()["folders"] == [str(library.root / "ab")]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_store_is_what_a_first_run_would_make(library, seed):
    chance = random.Random(seed)
    names = [f"{folder}{name}.lab" for folder in ("", "a/", "a/b/", "c/") for name in "pqr"]
    for folder in ("", "a/", "a/b/", "c/"):
        library.write(f"{folder}keep.lab", 0)
    library.index(library.root / "a", library.root)
    for _ in range(15):
        for _ in range(chance.randint(1, 6)):
            path, other = (library.root / name for name in chance.sample(names, 2))
            if path.exists() and chance.random() < 0.8:
                chance.choice([os.rename, shutil.copy2, lambda path, _: path.unlink()])(path, other)
            else:
                library.write(path, chance.randrange(8), chance.choice(["C:maj7", "C:maj7", "H:what"]))
        library.index()
        texts = {str(p.relative_to(library.root)): p.read_text().split() for p in library.root.rglob("*.lab")}
        assert library.numbers() == {n: int(t[1]) - 1000 for n, t in texts.items() if t[2] != "H:what"}
        failed = {failure["path"] for failure in library.info()["failed"]}
        assert failed == {f"{library.root}/{name}" for name, text in texts.items() if text[2] == "H:what"}
