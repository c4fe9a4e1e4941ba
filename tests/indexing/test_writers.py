import json
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.kills import run_kills
from chordtool import index
from chordtool.errors import ChordtoolError
from chordtool.indexing import writer
from chordtool.inputs import extraction
from chordtool.song import Song
from chordtool.store.file import read_store


def ids_in(store):
    return [song.id for song in read_store(str(store)).songs] if os.path.exists(store) else []


def line(song_id, chords=1):
    return json.dumps({"id": song_id, "chords": [[n, n + 1, "C:maj"] for n in range(chords)]}) + "\n"


def test_writers_lose_none_of_each_others_songs(tmp_path):
    def add(name):
        for number in range(8):
            index(str(tmp_path / "s.h5"), [Song(f"{name}{number}", [])], on_skip=pytest.fail)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, "abcd"))
    assert sorted(ids_in(tmp_path / "s.h5")) == [f"{name}{n}" for name in "abcd" for n in range(8)]
    assert os.listdir(tmp_path) == ["s.h5"]


def test_a_slow_writer_does_not_undo_a_quick_one(library, monkeypatch):
    library.fill(3)
    library.index(library.root)
    library.write("000.lab", 10)
    (library.root / "001.lab").unlink()
    library.write("slow.lab", 11)
    extract_file = extraction.extract_file

    def overtaken(path, *rest):
        if path.endswith("slow.lab"):
            changed = [library.write("000.lab", 20), library.write("001.lab", 21)]
            index(library.store, list(map(str, changed)), on_skip=pytest.fail)
        return extract_file(path, *rest)

    monkeypatch.setattr(extraction, "extract_file", overtaken)
    library.index()
    assert library.numbers() == {"000.lab": 20, "001.lab": 21, "002.lab": 2, "slow.lab": 11}


def test_a_writer_cannot_slip_another_engine_past_one_that_finished_first(library):
    def songs():
        yield Song("a.mp3", [], {"engine": "native"})
        library.index([Song("b.mp3", [], {"engine": "chordino"})])

    with pytest.raises(ChordtoolError, match="engine is chordino"):
        index(library.store, songs(), on_skip=pytest.fail)
    assert ids_in(library.store) == ["b.mp3"]


def test_songs_are_saved_while_the_next_is_awaited(tmp_path, monkeypatch):
    def songs():
        yield Song("first", [])
        deadline = time.monotonic() + 60
        while not ids_in(store) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert ids_in(store) == ["first"]
        yield Song("second", [])
        raise KeyboardInterrupt

    store = str(tmp_path / "s.h5")
    monkeypatch.setattr(writer, "CHECKPOINT_SECONDS", 0.05)
    with pytest.raises(KeyboardInterrupt):
        index(store, songs(), on_skip=pytest.fail)
    assert ids_in(store) == ["first", "second"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_what_has_come(tmp_path, number):
    command = [sys.executable, "-m", "chordtool", "index", tmp_path / "s.h5"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL), **pipes) as run:
        run.stdin.write(line("a") + "bad\n")
        run.stdin.flush()
        assert "line 2" in run.stderr.readline()
        run.send_signal(number)
        assert (run.wait(60), run.stderr.read()) == (128 + number, "")
    assert ids_in(tmp_path / "s.h5") == ["a"]


def test_a_full_disk_leaves_the_store_as_it_was(tmp_path, chordtool):
    store = tmp_path / "s.h5"
    chordtool("index", store, input=line("a"))
    before = store.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 2000,) * 2)

    done = chordtool("index", store, input=line("b", 20_000), status=1, preexec_fn=limit)
    assert done.stderr == f"chordtool: {store}: cannot be written: File too large\n"
    assert (store.read_bytes(), os.listdir(tmp_path)) == (before, ["s.h5"])


def test_an_empty_or_cut_off_pipe_loses_nothing(tmp_path, chordtool):
    store = tmp_path / "s.h5"
    assert "is empty" in chordtool("index", store, status=1).stderr
    assert not store.exists()
    done = chordtool("index", store, input=line("a") + line("b")[:20], status=3)
    assert "line 2: the song is cut off" in done.stderr
    chordtool("index", store, status=1)
    assert ids_in(store) == ["a"]


def test_stores_merge_with_their_folders(library, tmp_path):
    library.write("a/1.lab", 1)
    library.write("b/2.lab", 2, "D:min")
    for name in "ab":
        inputs = [str(library.root / name), [Song("both", [(0, 1000 + ord(name), "E")])]]
        index(str(tmp_path / f"{name}.h5"), *inputs, on_skip=pytest.fail)
    library.index(tmp_path / "a.h5", tmp_path / "b.h5")
    assert library.numbers() == {"a/1.lab": 1, "b/2.lab": 2, "both": ord("b")}
    assert library.songs()["b/2.lab"].chords[0][2] == "D:min"
    library.write("b/3.lab", 3)
    library.index()
    assert library.read == ["b/3.lab"]


def test_kills_at_random_moments(tmp_path):
    counts = run_kills(tmp_path, kills=5, seed=1)
    assert counts["kills"] == 5
    assert (counts["bad stores"], counts["songs lost"], counts["files left"]) == (0, 0, 0)


def test_a_signal_that_lands_in_a_finaliser_is_not_lost():
    program = """
import signal, time, weakref
from chordtool.cli.index import _save_work_when_terminated
_save_work_when_terminated()
weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
time.sleep(60)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, b"")
