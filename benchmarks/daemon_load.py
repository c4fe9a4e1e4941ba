"""Many clients on loopback while the store is re-indexed: `python -m benchmarks.daemon_load [QUERIES]`.

Each re-index adds a song that changes the best hits. An answer is right only if it equals a local
search of a version that was on disk at some moment between the request and the answer.
"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import CHORDTOOL, print_table, recombined_songs
from benchmarks.daemon import PROGRESSIONS, serving
from chordtool.daemon.client import Client
from chordtool.errors import ChordtoolError
from chordtool.formats.stream import format_song
from chordtool.harmony.labels import chord_label
from chordtool.harmony.progression import parse_progression
from chordtool.search.loaded import LoadedStore
from chordtool.search.query import Query
from chordtool.song import Song
from chordtool.store.file import write_store
from chordtool.store.stamp import store_stamp

SONGS, CLIENTS, REINDEXES = 2_000, 16, 20
QUERIES = [*(Query(text, top=REINDEXES + 1) for text in PROGRESSIONS), Query(like="/made-up/0000000.mp3")]


def new_song(number):
    chords = parse_progression(" ".join(PROGRESSIONS[:3] * 4)) + parse_progression(PROGRESSIONS[3]) * 4
    return Song(f"/new/{number}", [(2 * i, 2 * i + 2, chord_label(chord)) for i, chord in enumerate(chords)])


def right_answers(store):
    loaded = LoadedStore(store)
    return loaded.store.stamp, [loaded.searcher.search(query) for query in QUERIES]


def main(total=10_000):
    token, answers, memory = secrets.token_hex(), [], []
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/songs.h5"
        write_store(store, recombined_songs(SONGS))
        versions = [right_answers(store)]
        environment = os.environ | {"CHORDTOOL_TOKEN": token}
        with serving(store, "--listen=127.0.0.1:0", env=environment) as (daemon, url):
            client = Client(("127.0.0.1", int(url.rpartition(":")[2])), token=token)

            def ask(number):
                # The clients keep pace with the re-indexes, so that each of those meets traffic.
                while len(versions) + 0.5 < number * (REINDEXES + 1) / total:
                    time.sleep(0.01)
                kind, before = number % len(QUERIES), store_stamp(store)
                try:
                    hits = client.search(QUERIES[kind])
                except ChordtoolError:
                    hits = None
                answers.append((kind, before, store_stamp(store), hits))

            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                asked = clients.map(ask, range(total))
                for number in range(1, REINDEXES + 1):
                    while len(answers) < (number - 0.5) * total / (REINDEXES + 1):
                        time.sleep(0.01)
                    memory.append(daemon.memory_info().rss // 2**20)
                    subprocess.run(
                        [CHORDTOOL, "index", store], input=format_song(new_song(number)), check=True
                    )
                    versions.append(right_answers(store))
                list(asked)
            seconds = time.perf_counter() - start

    order = [stamp for stamp, _ in versions]
    wrong = sum(
        all(hits != right[kind] for _, right in versions[order.index(before) : order.index(after) + 1])
        for kind, before, after, hits in answers
        if hits is not None
    )
    figures = {
        "clients": CLIENTS,
        "queries": len(answers),
        "versions met": len({before for _, before, _, _ in answers}),
        "across a change": sum(before != after for _, before, after, _ in answers),
        "errors": sum(hits is None for *_, hits in answers),
        "wrong": wrong,
        "seconds": seconds,
    }
    print_table([figures])
    print("The daemon's MiB before each re-index:", *memory)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
