import pytest

from chordtool import index
from chordtool.errors import ChordtoolError, InputError, UsageError
from chordtool.formats.lab import format_lab
from chordtool.formats.stream import format_song
from chordtool.harmony.alphabets import simplify_song
from chordtool.library.library import Library
from chordtool.library.songs import song_named
from chordtool.search.query import Query
from tests.daemon.harness import SONGS, song, store_of


def resolved(library, name):
    song = song_named(library, str(name), pytest.fail)
    return Query(like=song) if isinstance(song, str) else Query(song=song)


@pytest.fixture
def music(tmp_path, monkeypatch):
    """A folder that was indexed through a link, and that we are now inside."""
    (tmp_path / "drive").mkdir()
    (tmp_path / "music").symlink_to("drive")
    for name, stored in zip("abc", SONGS, strict=False):
        (tmp_path / "drive" / f"{name}.lab").write_text(format_lab(stored))
    index(str(tmp_path / "songs.h5"), [str(tmp_path / "music")], on_skip=pytest.fail)
    monkeypatch.chdir(tmp_path / "music")
    return tmp_path / "music"


@pytest.fixture
def library(music):
    return Library(music.parent / "songs.h5", daemon=False)


def test_a_stored_file_is_known_by_any_path_and_when_it_is_gone(music, library):
    names = ["a.lab", "./a.lab", "../music/a.lab", music / "a.lab", music.parent / "drive/a.lab"]
    assert {resolved(library, name).like for name in names} == {str(music / "a.lab")}
    (music / "a.lab").unlink()
    assert {resolved(library, name).like for name in names} == {str(music / "a.lab")}


def test_a_changed_file_is_read_again_and_still_left_out(music, library):
    (music / "a.lab").write_text(format_lab(SONGS[2]))
    hits = [hit.id for hit in library.search(resolved(library, "a.lab"))]
    assert hits[0] == str(music / "c.lab")
    assert str(music / "a.lab") not in hits


def test_a_stream_must_hold_one_song(music, library):
    stream = music / "songs.jsonl"
    stream.write_bytes(format_song(SONGS[0]))
    assert resolved(library, stream).song == SONGS[0]
    stream.write_bytes(format_song(SONGS[0]) + format_song(SONGS[1]))
    with pytest.raises(UsageError, match="--batch"):
        resolved(library, stream)


def test_what_is_no_song_is_named(music, library):
    with pytest.raises(ChordtoolError, match=r"absent\.mp3: is neither a file, nor the id"):
        resolved(library, "absent.mp3")
    with pytest.raises(ChordtoolError, match="a folder"):
        resolved(library, music)
    (music / "bad.lab").write_text("0 2 C:maj\n2 4 Q:what\n")
    with pytest.raises(InputError, match=r"bad\.lab"):
        resolved(library, "bad.lab")


def test_an_id_goes_before_a_file_that_happens_to_have_its_name(music, tmp_path):
    library = Library(store_of(tmp_path / "named.h5", [song("a.lab", "C G")]), daemon=False)
    assert resolved(library, "a.lab").like == "a.lab"
    assert resolved(library, "./a.lab").song.chords == SONGS[0].chords


def test_a_song_is_simplified_as_the_stores_were(tmp_path):
    stream = tmp_path / "simple.jsonl"
    stream.write_bytes(b"".join(format_song(simplify_song(stored, "majmin")) for stored in SONGS))
    index(str(tmp_path / "simple.h5"), [str(stream)], on_skip=pytest.fail)
    library = Library(tmp_path / "simple.h5", daemon=False)
    assert library.search(Query(song=SONGS[2], show=True)) == library.search(Query(like="jazz", show=True))
