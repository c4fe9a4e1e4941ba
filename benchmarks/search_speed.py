"""Typed queries, `stats`, excerpts and `scan` through the daemon, on 100,000 songs that have traces."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import corpus
from benchmarks.common import CHORDTOOL, print_table, recombined_songs
from benchmarks.keys import QUERIES
from benchmarks.mixes import dj_mix
from benchmarks.recordings import recordings
from benchmarks.scale import pick_queries
from chordtool import Client, Query, StatsQuery
from chordtool.collection import Collection
from chordtool.harmony.traces import SILENCE
from chordtool.ragged import Ragged
from chordtool.song import TRACE_STEP_MS
from chordtool.store.file import write_store

PIECE_STEPS = 32


def with_traces(songs, real, random):
    """Each trace is short pieces of real ones, each in a random key. It has nothing to do with the chords."""
    lengths = songs.bounds_ms(np.arange(len(songs)))[1] // TRACE_STEP_MS
    pieces = int(lengths.sum()) // PIECE_STEPS + 1
    windows = np.lib.stride_tricks.sliding_window_view(real[real != SILENCE], PIECE_STEPS)
    symbols = windows[random.integers(len(windows), size=pieces)]
    symbols += (symbols % 12 + random.integers(12, size=(pieces, 1), dtype=np.uint8)) % 12 - symbols % 12
    return replace(songs, traces=Ragged(symbols.ravel()[: lengths.sum()], np.append(0, lengths.cumsum())))


def timed(name, jobs):
    times = []
    for job in jobs:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return {"job": name, "runs": len(times), "median s": float(np.median(times)), "slowest s": max(times)}


def rows(client):
    def searches(queries):
        return [partial(client.search, query) for query in queries]

    clips, mix = corpus.excerpt_songs("native", 15, False)[0], dj_mix(4, recordings())[0]
    asked = (StatsQuery(), StatsQuery(length=8), StatsQuery("IV iv"), StatsQuery("I", 4), StatsQuery(key="G"))
    yield timed("eight chord names", searches(map(Query, pick_queries()[0])))
    yield timed("common numerals", searches(map(Query, QUERIES)))
    yield timed("forms of one triad", searches(map(Query, ("Csus4 C", "Am AmM7 Am7 Am6", "G G7 C"))))
    yield timed("stats", [partial(client.stats, query) for query in asked])
    yield timed("--like, a song", searches(Query(song=song) for song in corpus.lakh()[0].take(range(10))))
    yield timed("--like, 15 s", searches(Query(song=song) for song in clips.take(range(10))))
    yield timed("scan, one hour", [partial(client.scan, mix)])


def main(count=100_000):
    real = corpus.recording_songs("native")[0]
    made_up = with_traces(
        recombined_songs(count - len(real), 2), corpus.lakh()[0].traces.values, np.random.default_rng(0)
    )
    with tempfile.TemporaryDirectory() as folder:
        write_store(store := f"{folder}/songs.h5", Collection.join([real, made_up]))
        with subprocess.Popen([CHORDTOOL, "serve", store], stdout=subprocess.PIPE, text=True) as daemon:
            try:
                print_table(rows(Client(daemon.stdout.readline().split()[-1])))
            finally:
                daemon.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
