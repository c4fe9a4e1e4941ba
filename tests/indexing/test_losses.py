import json
import os
import shlex
import shutil

import pytest

import chordtool as api


def advice(complaint):
    return [shlex.split(line.partition("run: ")[2])[1:] for line in complaint.splitlines() if "run: " in line]


@pytest.mark.parametrize("drive", ["the drive", "home/the drive"])
@pytest.mark.parametrize("tracks", [2, 15])
def test_the_advice_takes_only_what_it_reports(library, chordtool, drive, tracks):
    for number, folder in enumerate([drive] * 3 + ["home/album"] * tracks + ["home/rest"] * 4):
        library.write(f"{folder}/{number}.lab", number)
    library.index(library.root / "home", library.root / drive)
    (library.root / drive).rename(library.root / "away")
    shutil.rmtree(library.root / "home/album")
    for_the_album, for_the_drive = advice(chordtool("index", library.store, "--update", status=1).stderr)
    assert len(library.songs()) == 7 + tracks

    taken = chordtool(*for_the_album).stdout.splitlines()
    assert len(taken) == tracks and all(
        line.startswith(f"remove\t{library.root}/home/album/") for line in taken
    )
    assert (len(library.songs()), len(library.info()["folders"])) == (7, 2)
    assert f"forget\t{library.root / drive}" in chordtool(*for_the_drive).stdout
    assert (len(library.songs()), library.info()["folders"]) == (4, [f"{library.root}/home"])


@pytest.mark.parametrize("content", ["", "0 1 H:what\n"])
def test_many_broken_files_are_a_mass_loss(library, content):
    library.fill(40)
    library.index(library.root)
    for number in range(30):
        (library.root / f"{number:03}.lab").write_text(content)
    for options in ({"dry_run": True}, {}, {}):
        with pytest.raises(api.ChordtoolError, match="lost 30 of its 40 songs"):
            library.index(**options)
    library.fill(10)
    assert len(library.songs()) == 40
    assert library.index(prune=True, dry_run=True) == library.index(prune=True)
    assert (len(library.songs()), len(library.info()["failed"])) == (20, 20)


@pytest.mark.parametrize("as_store", [False, True])
def test_anothers_songs_are_never_pruned_or_moved(library, tmp_path, as_store):
    for name, number in (("a.lab", 1), ("theirs/a.lab", 1), ("theirs/b.lab", 2)):
        library.write(name, number)
    api.index(tmp_path / "theirs.h5", library.root / "theirs")
    shutil.rmtree(library.root / "theirs")
    library.index(tmp_path / "theirs.h5" if as_store else api.export(tmp_path / "theirs.h5"), library.root)
    assert library.index(prune=True) == []
    assert library.numbers() == {"a.lab": 1, "theirs/a.lab": 1, "theirs/b.lab": 2}
    assert library.info()["folders"] == [str(library.root)]


def test_a_store_is_not_a_list_of_what_to_remove_from_it(library, chordtool, tmp_path):
    library.fill(2)
    library.index(library.root)
    (tmp_path / "link").symlink_to("music.h5")
    for names, piped in ((["music", "music.h5"], ""), (["link"], ""), ([], "music\nmusic.h5\n")):
        done = chordtool("index", "music.h5", "--remove", *names, input=piped, cwd=tmp_path, status=2)
        assert "the store itself" in done.stderr
    spaced = "{ " + json.dumps(library.songs()["000.lab"].record())[1:]
    chordtool("index", library.store, "--remove", input=spaced)
    assert list(library.songs()) == ["001.lab"]


@pytest.mark.parametrize("first, second", [("link", "music"), ("music", "link")])
@pytest.mark.parametrize("below", ["", "album", "album/000.lab"])
@pytest.mark.parametrize("piped", [False, True])
def test_a_file_has_one_song_by_whatever_path(library, tmp_path, first, second, below, piped):
    library.fill(2, "album/")
    (tmp_path / "link").symlink_to("music")
    library.index(tmp_path / first / "album")
    (library.root / "favourite.lab").symlink_to("album/001.lab")
    os.replace(library.write("album/new", 5), library.root / "album/000.lab")
    again = tmp_path / second / below
    library.index(api.extract_songs(again) if piped else again)
    expected = {f"{tmp_path}/{first}/album/000.lab": 1005, f"{tmp_path}/{first}/album/001.lab": 1001}
    for _ in range(2):
        assert {song.id: song.chords[0][1] for song in api.export(library.store)} == expected
        library.index()
    api.remove(library.store, tmp_path / second / "album/000.lab")
    assert len(library.songs()) == 1
