"""Kills `index` at random moments, and checks the store after each: python -m benchmarks.kills [KILLS]"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.common import print_table
from chordtool import index
from chordtool.errors import ChordtoolError
from chordtool.song import Song
from chordtool.store.file import read_store

# The real command, but checkpointing without pause, so that many kills land inside a commit.
HURRIED = """
import chordtool.cli.index, chordtool.cli.main, chordtool.indexing.job, chordtool.indexing.writer
chordtool.indexing.writer.CHECKPOINT_SECONDS = 0.01
print(flush=True)
chordtool.cli.main.main()
"""
BACKLOG = 300  # files that wait to be indexed at each start
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]


def chords_of(number):
    return [(float(beat), beat + 1.0, "CDEFGAB"[number // 7**beat % 7] + ":maj") for beat in range(7)]


def write_files(folder, numbers):
    for number in numbers:
        rows = (f"{start} {end} {label}\n" for start, end, label in chords_of(number))
        (folder / f"{number}.lab").write_text("".join(rows))


def start_index(store):
    return subprocess.Popen(
        [sys.executable, "-c", HURRIED, "index", store, "--update"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )


def let_work(process, seconds):
    """In processor time, so that the moments are spread alike on a busy machine."""
    watched = psutil.Process(process.pid)
    until = sum(watched.cpu_times()[:2]) + seconds
    while process.poll() is None and sum(watched.cpu_times()[:2]) < until:
        time.sleep(0.003)


def right_songs(store):
    """The numbers of the songs that the store holds with the right chords."""
    songs = {int(Path(song.id).stem): song for song in read_store(store).songs}
    return {number for number, song in songs.items() if song.chords == chords_of(number)}, len(songs)


def run_kills(folder, kills, seed):
    chance, music, store = random.Random(seed), folder / "music", str(folder / "music.h5")
    music.mkdir()
    index(store, music, Song("0", chords_of(0)), on_skip=print)
    counts = Counter({"kills": 0, "inside a commit": 0, "bad stores": 0, "songs lost": 0})
    stored, files = {0}, 1
    while counts["kills"] < kills:
        write_files(music, range(files, files := len(stored) + BACKLOG))
        with start_index(store) as process:
            process.stdout.readline()
            let_work(process, chance.uniform(0, 0.15 + len(stored) / 40_000))
            process.send_signal(chance.choice(SIGNALS))
        counts["kills"] += process.returncode != 0
        counts["inside a commit"] += (folder / ".music.h5.lock").exists()
        try:
            right, total = right_songs(store)
        except ChordtoolError:
            counts["bad stores"] += 1
            return counts
        counts["bad stores"] += len(right) != total
        counts["songs lost"] += len(stored - right)
        stored = right
    index(store, update=True, on_skip=print)
    right, counts["songs at the end"] = right_songs(store)
    counts["songs lost"] += files - len(right)
    counts["files left"] = len(set(os.listdir(folder)) - {"music", "music.h5"})
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table([run_kills(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200, seed=0)])
