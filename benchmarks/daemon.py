"""What the daemon adds to a search, and what it saves the command: `python -m benchmarks.daemon [SONGS]`."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import psutil

from benchmarks.common import CHORDTOOL, print_table, recombined_songs
from chordtool.daemon.client import Client
from chordtool.search.loaded import LoadedStore
from chordtool.search.query import Query
from chordtool.store.file import write_store

PROGRESSIONS = ("Am F C G", "C G Am Em F C F G", "Dm7 G7 Cmaj7 Fmaj7 Bm7b5 E7 Am", "I bVII IV I")


@contextmanager
def serving(store, *options, env=None):
    """A real daemon: its process, and the address that it announced."""
    command = [CHORDTOOL, "serve", store, *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as daemon:
        try:
            yield daemon, daemon.stdout.readline().split()[-1]
        finally:
            daemon.terminate()


def median_times(jobs, repeats):
    """Milliseconds for each job. They take turns, so that a busy moment costs all alike."""
    times = [[] for _ in jobs]
    for _ in range(repeats):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(1000 * (time.perf_counter() - start))
    return [statistics.median(taken) for taken in times]


def compare_searches(loaded, client, text):
    query = Query(text)
    assert client.search(query) == loaded.searcher.search(query)
    alone, served = median_times([lambda: loaded.searcher.search(query), lambda: client.search(query)], 60)
    return {"progression": text, "search ms": alone, "HTTP ms": served, "HTTP / search": served / alone}


def compare_commands(store, text):
    def query(*options):
        return subprocess.check_output([CHORDTOOL, "query", store, text, *options])

    assert query() == query("--no-daemon")
    alone, served = median_times([lambda: query("--no-daemon"), query], 7)
    return {"command": text, "no daemon ms": alone, "daemon ms": served, "times faster": alone / served}


def main(songs=100_000):
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/songs.h5"
        write_store(store, recombined_songs(songs))
        loaded = LoadedStore(store)
        with serving(store) as (_, socket):
            print(f"{songs:,} songs")
            print_table(compare_searches(loaded, Client(socket, store=store), text) for text in PROGRESSIONS)
            print_table([compare_commands(store, PROGRESSIONS[1])])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
