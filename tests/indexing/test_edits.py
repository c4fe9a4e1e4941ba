import json
import shutil

import pytest

import chordtool as api
from fixtures.synthesis import write_song


def causes(library):
    return [error.cause for error in library.skipped]


def test_a_retag_updates_the_tags_and_keeps_the_edits(library):
    path, music = library.root / "a.mp3", ["Am", "F", "C", "G"]
    write_song(path, music, title="Old", artist="Misspelt")
    library.index(library.root, engine="native")
    library.edit("a.mp3", "A:min9", rating=5, artist="Corrected")
    edited = library.songs()["a.mp3"].chords

    write_song(path, music, title="New", artist="Misspelt")
    library.index()
    song = library.songs()["a.mp3"]
    assert (song.chords, library.skipped) == (edited, [])
    assert [song.fields[name] for name in ("title", "artist", "rating")] == ["New", "Corrected", 5]

    write_song(path, ["D", "A"], title="New")
    library.index()
    assert library.songs()["a.mp3"].chords == edited and "music has changed" in causes(library)[0]
    library.index()
    assert library.skipped == []
    library.index(path, reextract=True, force=True)
    assert "D:maj" in [label for _, _, label in library.songs()["a.mp3"].chords]
    assert library.info()["edited"] == 0


def test_an_added_field_stays_when_the_music_changes(library):
    library.write("a.lab", 1)
    library.index(library.root)
    library.edit("a.lab", rating=5)
    library.write("a.lab", 2)
    library.index()
    assert (library.numbers(), library.songs()["a.lab"].fields["rating"]) == ({"a.lab": 2}, 5)
    assert library.skipped == []


@pytest.mark.parametrize("new_id", ["my-arrangement.lab", "{root}/my-arrangement.lab"])
def test_a_renamed_record_is_a_song_of_its_own(library, new_id):
    library.write("a.lab", 1)
    [song] = api.extract_songs(library.root)
    library.index(song.record() | {"id": new_id.format(root=library.root), "chords": [[0, 1001, "Dm"]]})
    library.index(library.root, prune=True)
    assert library.labels() == {"my-arrangement.lab": "D:min", "a.lab": "C:maj7"}


def test_an_edit_counts_when_made_before_indexing_or_without_the_source(library):
    library.fill(3)
    first, second, _ = api.extract_songs(library.root)
    library.index(first.record() | {"chords": [[0, 9, "Dm"]]}, second)
    library.index(*({"id": f"{library.root}/00{n}.lab", "chords": [[0, 9, "Dm"]]} for n in (1, 2)))
    library.index(reextract=True)
    assert set(library.labels().values()) == {"D:min"} and len(library.skipped) == 3


def test_a_pipeline_run_again_keeps_edits_but_a_person_can_undo_them(library):
    library.write("a.lab", 1)
    library.index(api.extract_songs(library.root))
    library.edit("a.lab", "Dm", rating=5)
    library.index(api.extract_songs(library.root))
    assert library.labels() == {"a.lab": "D:min"} and "--force" in causes(library)[0]
    record = library.songs()["a.lab"].record() | {"chords": [[0, 1001, "C:maj7"]]}
    del record["rating"]
    library.index(record)
    assert list(api.export(library.store)) == list(api.extract_songs(library.root))


def test_edits_follow_a_file_and_not_its_copies(library):
    path = library.write("a.lab", 1)
    library.index(library.root)
    library.edit("a.lab", "Dm")
    shutil.copy(path, library.root / "backup.lab")
    path.write_text(f"# retagged\n{path.read_text()}")
    library.index()
    assert library.labels() == {"a.lab": "D:min", "backup.lab": "C:maj7"}
    path.rename(library.root / "b.lab").write_text("# renamed and retagged\n0 1001 C:maj7\n")
    assert [change.action for change in library.index(dry_run=True)] == ["move"]
    library.index()
    assert (library.labels(), library.skipped) == ({"b.lab": "D:min", "backup.lab": "C:maj7"}, [])


def test_edited_chords_outlive_their_file_and_find_it_again(library, tmp_path):
    library.fill(2)
    library.index(library.root)
    library.edit("000.lab", "Dm")
    (library.root / "000.lab").rename(tmp_path / "away.lab")
    library.index()
    assert "--remove" in causes(library)[0]
    library.index(prune=True)
    assert (library.labels()["000.lab"], library.skipped) == ("D:min", [])
    (tmp_path / "away.lab").rename(library.root / "back.lab")
    library.index()
    assert library.labels() == {"001.lab": "C:maj7", "back.lab": "D:min"}


def test_added_fields_outlive_their_file_until_a_prune(library, tmp_path):
    library.fill(3)
    library.index(library.root)
    for name in ("000.lab", "001.lab"):
        library.edit(name, rating=5)
        (library.root / name).rename(tmp_path / name)
    library.index()
    assert all("--prune" in cause for cause in causes(library)) and len(library.skipped) == 2
    (tmp_path / "000.lab").rename(library.root / "back.lab")
    library.index(prune=True)
    ratings = {name: song.fields.get("rating") for name, song in library.songs().items()}
    assert ratings == {"back.lab": 5, "002.lab": None}


def test_a_field_added_in_a_pipeline_joins_the_stored_ones(library):
    library.write("a.lab", 1)
    library.index(library.root)
    library.edit("a.lab", rating=5, genre="rock", title="Corrected")
    library.index(song.record() | {"genre": "pop"} for song in api.extract_songs(library.root))
    fields = library.songs()["a.lab"].fields
    assert [fields[name] for name in ("rating", "genre", "title")] == [5, "pop", "Corrected"]


def test_simplifying_one_song_changes_one_song(library):
    library.fill(2)
    library.index(library.root)
    library.index(api.simplify(library.songs()["000.lab"], alphabet="majmin"))
    library.write("new.lab", 7)
    for options in ({}, {"reextract": True}):
        library.index(**options)
        assert library.labels() == {"000.lab": "C:maj", "001.lab": "C:maj7", "new.lab": "C:maj7"}
    assert (library.skipped, library.info()["edited"]) == ([], 0)


def test_a_folders_alphabet_is_set_and_cleared(library, chordtool):
    library.fill(2)
    library.index(library.root)
    library.index(library.root, alphabet="MajMin")
    assert library.read == []
    library.write("new.lab", 7)
    library.index()
    assert (set(library.labels().values()), library.info()["alphabet"]) == ({"C:maj"}, "majmin")
    chordtool("index", library.store, library.root, "--alphabet=none")
    library.write("newer.lab", 8)
    library.index()
    assert (set(library.labels().values()), library.info()["alphabet"]) == ({"C:maj7"}, None)


def test_a_program_that_rewrites_the_json_makes_no_edit(library):
    library.write("a.lab", 1)
    [song] = api.extract_songs(library.root)
    library.index(json.loads(json.dumps(song.record(), sort_keys=True).replace(".0,", ",")))
    assert library.info()["edited"] == 0


def test_a_slow_rescan_does_not_undo_an_edit_made_meanwhile(library):
    def edit_once(done, found):
        if done and not library.info()["edited"]:
            api.index(library.store, library.songs()["a.lab"].record() | {"chords": [[0, 9, "Dm"]]})

    library.write("a.lab", 1)
    library.index(library.root)
    library.index(reextract=True, progress=edit_once)
    assert library.labels() == {"a.lab": "D:min"}
