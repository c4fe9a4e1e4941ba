"""Each command through each interface, with peak memory: `python -m benchmarks.scale [SONGS...]`.

The songs are recombined Chordino output. The queries are human annotations, picked at random.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.common import CHORDTOOL, ace_files, print_table, recombined_songs
from chordtool.daemon.client import Client
from chordtool.formats.annotations import read_annotation
from chordtool.formats.stream import format_song
from chordtool.search.query import Query

QUERIES = 20


def apart(function, *arguments):
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_songs(path, count):
    from chordtool.store.file import write_store

    write_store(path, recombined_songs(count, seed=2))


def pick_queries():
    draw = random.Random(2)
    songs = [read_annotation(str(path), None) for path in draw.sample(ace_files("Ground-Truth"), 2 * QUERIES)]
    changes = [
        [label for label, _ in groupby(c[2] for c in song.chords if c[2] not in "NX")] for song in songs
    ]
    starts = [(labels, draw.randrange(len(labels) - 7)) for labels in changes if len(labels) >= 8]
    return [" ".join(labels[start : start + 8]) for labels, start in starts[:QUERIES]], songs[:QUERIES]


def run(folder, *arguments, stdin=os.devnull, stdout=os.devnull):
    """Seconds, and peak bytes."""
    with open(Path(folder, stdin)) as given, open(Path(folder, stdout), "w") as written:
        start = time.perf_counter()
        process = subprocess.Popen([CHORDTOOL, *arguments], cwd=folder, stdin=given, stdout=written)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def peak_bytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def time_searches(library, interface, pid, progressions, songs):
    rows = {}
    for kind, queries in (
        ("typed", map(Query, progressions)),
        ("--like", (Query(song=song) for song in songs)),
    ):
        times = []
        for query in queries:
            start = time.perf_counter()
            library.search(query)
            times.append(time.perf_counter() - start)
        rows[f"{kind}, {interface}, median"] = np.median(times), peak_bytes(pid)
        rows[f"{kind}, {interface}, slowest"] = max(times), peak_bytes(pid)
    return rows


def through_python(store, progressions, songs):
    import chordtool

    library = chordtool.Library(store, daemon=False)
    library.search(Query("C F G"))
    library.search(Query(like="/made-up/0000000.mp3"))
    return time_searches(library, "Python", os.getpid(), progressions, songs)


def through_daemon(folder, progressions, songs):
    start = time.perf_counter()
    with subprocess.Popen(
        [CHORDTOOL, "serve", f"{folder}/songs.h5"], stdout=subprocess.PIPE, text=True
    ) as daemon:
        try:
            socket = daemon.stdout.readline().split()[-1]
            rows = {"serve, until ready": (time.perf_counter() - start, peak_bytes(daemon.pid))}
            rows |= time_searches(Client(socket), "daemon", daemon.pid, progressions, songs)
            return rows | {"typed, command with daemon": run(folder, "query", "songs.h5", progressions[0])}
        finally:
            daemon.terminate()


def measure(count, progressions, songs):
    with tempfile.TemporaryDirectory() as folder:
        apart(write_songs, f"{folder}/made.h5", count)
        Path(folder, "typed.txt").write_text("\n".join(progressions))
        Path(folder, "one.jsonl").write_bytes(format_song(songs[0]))
        Path(folder, "ten.jsonl").write_bytes(b"".join(map(format_song, songs[-10:])))
        rows = {
            "export": run(folder, "export", "made.h5", stdout="songs.jsonl"),
            "simplify, pipe": run(folder, "simplify", stdin="songs.jsonl"),
            "index, pipe": run(folder, "index", "songs.h5", stdin="songs.jsonl"),
            "index, ten more": run(folder, "index", "songs.h5", stdin="ten.jsonl"),
            "index, merging a store": run(folder, "index", "merged.h5", "made.h5"),
            "info": run(folder, "info", "songs.h5", "--json", stdout="info.json"),
            "typed, command": run(folder, "query", "songs.h5", progressions[0]),
            f"typed, pipe of {QUERIES}": run(folder, "query", "songs.h5", "--batch", stdin="typed.txt"),
            "--like, command": run(folder, "query", "songs.h5", "--like=one.jsonl"),
            "--like, command, exhaustive": run(
                folder, "query", "songs.h5", "--like=one.jsonl", "--exhaustive"
            ),
        }
        assert json.loads(Path(folder, "info.json").read_text())["songs"] == count + 10
        rows |= apart(through_python, f"{folder}/songs.h5", progressions, songs)
        rows |= through_daemon(folder, progressions, songs)
        return rows


def main(counts):
    progressions, songs = pick_queries()
    measure(100, progressions, songs)  # Compiles whatever is not yet cached.
    results = {count: measure(count, progressions, songs) for count in counts}
    table = [["songs", *(f"{count:,}" for count in counts)]]
    for job in results[counts[0]]:
        table.append(
            [job, *(f"{rows[job][0]:.3g} s, {rows[job][1] / 1e6:,.0f} MB" for rows in results.values())]
        )
    print_table(table)


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or [1000, 100_000, 1_000_000])
