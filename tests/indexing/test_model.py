"""Random ordinary commands, after each of which nothing may be gone that the user did not remove."""

import itertools
import json
import random
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

import chordtool as api


class User:
    """Each piece of music, corrected chord and note has a number of its own, by which it is found."""

    def __init__(self, folder, seed):
        self.folder, self.store, self.chance = folder, folder / "music.h5", random.Random(seed)
        self.numbers, self.unplugged = itertools.count(1000), False
        self.corrections, self.own_songs = set(), {}
        self.notes = {}  # each with the file that it is about
        for drive in ("home", "drive"):
            for name in ("keep", "p", "q", "r"):
                self.write(folder / drive / f"{name}.jams", next(self.numbers))
        (folder / "link").symlink_to("home")
        self.index(folder / "home", folder / "drive")

    def write(self, path, music):
        annotation = {"namespace": "chord", "data": [{"time": 0, "duration": music, "value": "C:maj7"}]}
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps({"file_metadata": {"title": f"{next(self.numbers)}"}, "annotations": [annotation]})
        )

    def files(self):
        return sorted(path for drive in ("home", "drive") for path in (self.folder / drive).glob("*.jams"))

    def a_file(self):
        paths = [path for path in self.files() if path.stem != "keep" and music_of(path)]
        return self.chance.choice(paths) if paths else self.add()

    def a_name(self):
        return (
            self.folder
            / ("home" if self.unplugged else self.chance.choice(["home", "drive"]))
            / f"{next(self.numbers)}.jams"
        )

    def songs(self):
        return {song.id: song for song in api.export(self.store)}

    def index(self, *inputs, **options):
        """Runs it dry and then for real, and checks that the two agree. Returns the advice, if any."""
        before, listed, outcomes = self.songs() if self.store.exists() else {}, [], []
        for dry_run in (True, False):
            skipped, refusal = [], ""
            try:
                note = listed.append if dry_run else None
                api.index(
                    self.store, *inputs, dry_run=dry_run, on_change=note, on_skip=skipped.append, **options
                )
            except api.ChordtoolError as error:
                refusal = str(error)
                assert "nothing was removed" in refusal
            outcomes.append((refusal, list(map(str, skipped))))
        assert outcomes[0] == outcomes[1]
        after, stored = (
            self.songs(),
            {change.id for change in listed if change.action in ("add", "update", "move")},
        )
        taken = {change.was or change.id for change in listed if change.action in ("move", "remove")}
        assert after.keys() == before.keys() - taken | stored
        assert all(before[name].chords == after[name].chords for name in after.keys() - stored)
        if self.unplugged:
            assert not any("/drive/" in name for name in before.keys() - after.keys())
        return [shlex.split(line.partition("run: ")[2])[4:] for line in refusal.splitlines()[1:]]

    def add(self):
        self.write(path := self.a_name(), next(self.numbers))
        return path

    def retag(self):
        self.write(path := self.a_file(), music_of(path))

    def copy(self):
        shutil.copy(self.a_file(), self.a_name())

    def change_music(self):
        self.write(self.a_file(), next(self.numbers))
        self.update()

    def move(self):
        self.update()
        self.rename(self.a_file(), self.a_name())
        self.update()

    def swap(self):
        self.update()
        first, second, spare = self.a_file(), self.a_file(), self.a_name()
        if first.read_bytes() != second.read_bytes():
            for old, new in ((first, spare), (second, first), (spare, second)):
                self.rename(old, new)
        self.update()

    def move_and_retag(self):
        self.update()
        self.rename(self.a_file(), path := self.a_name())
        self.write(path, music_of(path))
        self.update()

    def rename(self, old, new):
        old.rename(new)
        self.notes = {note: new if path == old else path for note, path in self.notes.items()}

    def delete(self):
        path = self.a_file()
        self.chance.choice([path.unlink, lambda: path.write_text("")])()
        self.notes = {note: about for note, about in self.notes.items() if about != path}

    def plug(self):
        names = ("away", "drive") if self.unplugged else ("drive", "away")
        if not self.unplugged:
            self.update()
        (self.folder / names[0]).rename(self.folder / names[1])
        self.unplugged = not self.unplugged

    def a_song(self):
        path = self.a_file()
        self.update()
        return path, self.songs()[str(path)]

    def correct(self):
        _, song = self.a_song()
        self.corrections.add(end := next(self.numbers))
        self.index(song.record() | {"chords": [*song.chords, (song.chords[-1][1], end, "D:min")]})

    def annotate(self):
        path, song = self.a_song()
        self.notes[note := f"note {next(self.numbers)}"] = path
        self.index(song.record() | {note: True})

    def simplify(self):
        self.index(list(api.simplify(self.a_song()[1], alphabet="majmin")))

    def arrange(self):
        [song] = api.extract_songs(self.a_file())
        name = self.chance.choice(["mine {}.jams", f"{self.folder}/home/mine {{}}.jams"]).format(
            next(self.numbers)
        )
        self.own_songs[name] = [(0, 5, "E:min")]
        self.index(song.record() | {"id": name, "chords": self.own_songs[name]})

    def import_stream(self):
        self.write(path := self.folder / "home/friend" / f"{next(self.numbers)}.jams", next(self.numbers))
        [song] = api.extract_songs(path.parent)
        shutil.rmtree(path.parent)
        self.own_songs[song.id] = song.chords
        self.index(song)

    def pipeline(self):
        self.index(list(api.extract_songs(self.folder / self.chance.choice(["home", "link"]), on_skip=id)))

    def by_link(self):
        self.index(self.folder / "link")

    def reextract(self):
        self.index(reextract=True)

    def remove(self):
        path, song = self.a_song()
        api.remove(self.store, path)
        self.corrections -= {end for _, end, _ in song.chords}
        self.notes = {note: about for note, about in self.notes.items() if note not in song.fields}

    def update(self):
        for paths in self.index():
            if paths != [str(self.folder / "drive")]:
                assert self.index(*paths, prune=True) == []
        songs = self.songs()
        for path in filter(music_of, self.files()):
            song = songs[str(path)]
            assert song.fields["title"] == json.loads(path.read_text())["file_metadata"]["title"]
            assert song.chords[0][1] == music_of(path) or len(song.chords) > 1

    def check(self):
        songs = self.songs()
        assert self.corrections <= {end for song in songs.values() for _, end, _ in song.chords}
        assert self.notes.keys() <= {name for song in songs.values() for name in song.fields}
        assert {name: songs[name].chords for name in self.own_songs} == self.own_songs
        assert max(Counter(Path(name).resolve() for name in songs).values()) == 1


def music_of(path):
    text = path.read_text()
    return text and json.loads(text)["annotations"][0]["data"][0]["duration"]


ACTIONS = [
    *(
        User.add,
        User.retag,
        User.copy,
        User.change_music,
        User.move,
        User.swap,
        User.move_and_retag,
        User.delete,
    ),
    *(User.correct, User.annotate) * 2,
    *(User.simplify, User.arrange, User.import_stream, User.pipeline, User.by_link, User.reextract),
    *(User.plug, User.remove, User.update),
]


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_gone_unless_the_user_removed_it(tmp_path, seed):
    user = User(tmp_path, seed)
    for action in user.chance.choices(ACTIONS, k=50):
        action(user)
        user.check()
