from dataclasses import replace

import pytest

from chordtool import export, extract_songs, index, query, remove, show
from chordtool.extract.titles import is_title
from fixtures.synthesis import write_song

SONGS = {"One": "[C] [G] [Am] [F]", "Two": "[Dm] [G7] [C]", "Three": "[E] [A] [B7]"}
CUE = """REM GENRE Pop\r
PERFORMER "Café Trio"\r
TITLE "Album"\r
FILE "C:\\Rips\\Album.wav" WAVE\r
  TRACK 01 AUDIO\r
    TITLE "First"\r
    INDEX 01 00:00:00\r
  TRACK 02 AUDIO\r
    TITLE "{}"\r
    INDEX 00 00:05:00\r
    INDEX 01 00:06:00\r
"""


def write_book(path, *titles):
    path.write_text("\n{new_song}\n".join(f"{{title: {title}}}\n{SONGS[title]}" for title in titles))


def titles(store):
    return {song.id.rpartition("/")[2]: song.fields.get("title") for song in export(store)}


@pytest.fixture
def music(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


@pytest.fixture
def store(tmp_path, music):
    write_book(music / "book.cho", "One", "Two", "Three")
    index(tmp_path / "s.h5", music, on_skip=pytest.fail)
    return tmp_path / "s.h5"


def test_a_files_songs_follow_it(store, music):
    assert index(store, dry_run=True) == []
    (music / "book.cho").rename(music / "new.cho")
    index(store, on_skip=pytest.fail)
    assert titles(store) == {"new.cho#1": "One", "new.cho#2": "Two", "new.cho#3": "Three"}
    write_book(music / "new.cho", "Three", "One")
    index(store, on_skip=pytest.fail)
    assert titles(store) == {"new.cho#1": "Three", "new.cho#2": "One"}
    write_book(music / "new.cho", "Two")
    index(store, on_skip=pytest.fail)
    assert titles(store) == {"new.cho": "Two"}


def test_an_edit_follows_its_song_and_outlives_it(store, music):
    (two,) = (song for song in export(store) if song.fields["title"] == "Two")
    index(store, replace(two, chords=[(0, 1, "F#:min")]))
    write_book(music / "book.cho", "Two", "One")
    index(store, on_skip=pytest.fail)
    assert {song.id[-2:]: len(song.chords) for song in export(store)} == {"#1": 1, "#2": 4}
    write_book(music / "book.cho", "Three", "One")
    complaints = []
    for _ in range(2):
        index(store, on_skip=complaints.append)
    assert titles(store) == {"book.cho#1": "Three", "book.cho#2": "One", "book.cho#3": "Two"}
    assert len(complaints) == 1


def test_a_stream_of_some_songs_is_completed_and_a_file_is_removed_whole(tmp_path, store, music):
    index(other := tmp_path / "other.h5", next(extract_songs(music)))
    index(other, on_skip=pytest.fail)
    assert titles(other) == titles(store)
    remove(other, music / "book.cho")
    assert titles(other) == {}


def test_a_title_from_a_path_follows_a_move(store, music):
    (music / "Old Name.cho").write_text("[C] [F]")
    index(store)
    (music / "Old Name.cho").rename(music / "New Name.cho")
    index(store)
    (song,) = (song for song in export(store) if "Name" in song.id)
    assert (song.fields["title"], "edited" in song.fields["source"]) == ("New Name", False)


@pytest.mark.parametrize(
    "name", ["untitled", "0179TRAN", "Track 15", "A.PIANO", "Let It B", "LETITBE.MID", "HitBit"]
)
def test_a_track_name_that_is_no_title(name):
    assert not is_title(name, "/The Beatles/Let It Be.1.mid")
    assert is_title("Air on a String", "/midi/0042.mid")


def test_an_album_is_indexed_as_its_tracks(tmp_path, music):
    write_song(music / "Album.flac", ["C", "G", "Am", "F", "Dm", "Bb", "Gm", "A"], title="Album")
    (music / "rip.cue").write_bytes(CUE.format("Second").encode("cp1252"))
    index(store := tmp_path / "s.h5", music, engine="native", on_skip=pytest.fail)
    assert titles(store) == {"Album.flac#1": "First", "Album.flac#2": "Second"}
    (hit,) = query(store, "Dm Bb Gm", top=1)
    assert (hit.id[-2:], hit.artist, hit.start) == ("#2", "Café Trio", pytest.approx(6, abs=0.2))
    assert show("second", store).startswith("Second - Café Trio")
    assert index(store, dry_run=True) == []
    (music / "rip.cue").write_text(CUE.format("Zweite"))
    index(store, on_skip=pytest.fail)
    assert titles(store)["Album.flac#2"] == "Zweite"
    (music / "rip.cue").unlink()
    index(store, on_skip=pytest.fail)
    assert titles(store) == {"Album.flac": "Album"}
