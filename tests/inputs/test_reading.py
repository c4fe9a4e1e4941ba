import os

import pytest

from chordtool.errors import ChordtoolError, ReadError
from chordtool.inputs.names import pair_songs
from chordtool.inputs.reading import read_songs
from chordtool.paths import absolute
from chordtool.progress import Progress
from chordtool.song import Song


def write(root, *names, text="0 1 C\n"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def read(root, *names, **options):
    skipped = []
    songs = read_songs([str(root / name) for name in names], on_skip=skipped.append, **options)
    return [song.id.removeprefix(f"{root}/") for song in songs], skipped


def test_a_folder_gives_its_music_in_order_and_nothing_else(tmp_path):
    write(tmp_path, "m/b.LAB", "m/a/z.lab", "m/c.lab", "outside/o.lab")
    write(tmp_path, "m/.hidden.lab", "m/._b.lab", "m/.git/x.lab", "m/@eaDir/b.lab", "m/a.cue", "m/cover.jpg")
    write(tmp_path, "m/notes.txt", text="Recorded live.\nThanks to everyone who came.\n")
    os.mkfifo(tmp_path / "m/pipe.wav")
    links = {"a/loop": "..", "up": "..", "self": "self", "0": "a", "x": "../outside", "y": "../outside"}
    for name, target in links.items():
        (tmp_path / "m" / name).symlink_to(target)
    assert read(tmp_path, "m") == (["m/a/z.lab", "m/b.LAB", "m/c.lab", "m/x/o.lab"], [])


def test_a_file_named_outright_is_never_ignored(tmp_path):
    write(tmp_path, ".hidden.lab")
    write(tmp_path, "notes.txt", "cover.jpg", text="Recorded live.\n")
    write(tmp_path, "empty.jsonl", text="")
    os.mkfifo(tmp_path / "pipe.wav")
    refused = ["notes.txt", "cover.jpg", "empty.jsonl", "pipe.wav", "missing.mp3"]
    ids, skipped = read(tmp_path, *refused, ".hidden.lab")
    assert (ids, [os.path.basename(error.path) for error in skipped]) == ([".hidden.lab"], refused)


def test_a_file_that_vanishes_is_skipped(tmp_path):
    class Deleting(Progress):
        def found(self, files):
            (tmp_path / "b.lab").unlink()

    write(tmp_path, "a.lab", "b.lab", "c.lab")
    ids, [error] = read(tmp_path, ".", progress=Deleting())
    assert (ids, type(error)) == (["a.lab", "c.lab"], ReadError)


def test_kinds_of_input_keep_their_order(tmp_path):
    write(tmp_path, "a.lab", "b.lab")
    write(tmp_path, "songs.txt", text='\ufeff{"id": "x", "chords": []}\r\n\r\nbad\n{"id": "y", "chords": []}')
    ids, [error] = read(tmp_path, "b.lab", "songs.txt", "a.lab")
    assert (ids, error.line) == (["b.lab", "x", "y", "a.lab"], 3)


def test_indented_json_gets_one_message(tmp_path):
    write(tmp_path, "song.json", text='{\n  "id": "x",\n  "chords": []\n}\n')
    _, [error] = read(tmp_path, "song.json")
    assert "jq -c" in str(error)


def test_an_id_names_the_file_that_the_path_did(tmp_path, monkeypatch):
    write(tmp_path, "deep/down/a.lab")
    (tmp_path / "link").symlink_to("deep/down")
    monkeypatch.chdir(tmp_path)
    assert absolute("./link//a.lab") == f"{tmp_path}/link/a.lab"
    assert absolute("link/../b.lab") == absolute(f"{tmp_path}/link/../b.lab") == f"{tmp_path}/deep/b.lab"
    assert absolute("..") == str(tmp_path.parent)


def test_collections_pair_by_name(tmp_path):
    write(tmp_path, "truth/x/Mr. Blue.lab", "truth/x/alone.lab", "truth/y/take.2.lab")
    truth = read_songs([str(tmp_path / "truth")], on_skip=pytest.fail)
    skipped = []
    names, _, paired = pair_songs(
        truth, [Song("/m/y/take.2", []), Song("/m/x/Mr. Blue.mp3", [])], skipped.append
    )
    assert names == ["x/Mr. Blue", "y/take.2"]
    assert [song.id for song in paired] == ["/m/x/Mr. Blue.mp3", "/m/y/take.2"]
    assert [error.path for error in skipped] == [f"{tmp_path}/truth/x/alone.lab"]


@pytest.mark.parametrize(("ids", "message"), [(["a.mp3", "a.wav"], "two songs"), (["b"], "share no")])
def test_pairing_refuses_what_is_ambiguous_or_empty(ids, message):
    with pytest.raises(ChordtoolError, match=message):
        pair_songs([Song(song_id, []) for song_id in ids], [Song("a", [])], pytest.fail)


def test_a_title_may_begin_with_dots(tmp_path):
    titles = [". . . And Justice/a.lab", "...Again.lab", "...And So On/a.lab", ".38 Special/a.lab"]
    write(tmp_path, *titles, "._...Again.lab", "..data/a.lab", ".01 Intro.lab", ".Trash-1000/a.lab")
    assert read(tmp_path, ".") == (titles, [])


@pytest.mark.parametrize("command", ["extract", "index"])
def test_a_folder_without_songs_says_what_it_held(chordtool, tmp_path, command):
    (folder := tmp_path / "charts").mkdir()
    for name in ("a.pdf", "b.PDF", "words.txt", ".hidden"):
        (folder / name).write_text("some words")
    done = chordtool(command, *[tmp_path / "s.h5"] * (command == "index"), folder, status=3)
    assert f"{folder}: none of its files gave a song: it holds 2 .pdf, 1 .txt" in done.stderr
