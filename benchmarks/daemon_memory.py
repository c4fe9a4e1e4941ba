"""The daemon's memory, also while it loads a new version: `python -m benchmarks.daemon_memory [SONGS]`."""

import os
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.common import print_table, recombined_songs
from benchmarks.daemon import PROGRESSIONS, serving
from chordtool.daemon.client import Client
from chordtool.search.query import Query
from chordtool.store.file import write_store


def measured(step, start, daemon):
    status = Path(f"/proc/{daemon.pid}/status").read_text()
    now, peak = (int(re.search(rf"{name}:\s*(\d+)", status)[1]) * 1024 / 1e9 for name in ("VmRSS", "VmHWM"))
    return {"after": step, "seconds": time.perf_counter() - start, "GB": now, "peak GB so far": peak}


def main(songs=1_000_000):
    queries = [*map(Query, PROGRESSIONS), *(Query(like=f"/made-up/{number:07d}.mp3") for number in range(4))]
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/songs.h5"
        write_store(store, recombined_songs(songs))
        print(f"{songs:,} songs, {os.path.getsize(store) / 1e9:.2f} GB on disk")
        start = time.perf_counter()
        with serving(store) as (daemon, socket), ThreadPoolExecutor(16) as clients:
            client = Client(socket, store=store)
            rows = [measured("starting", start, daemon)]
            start = time.perf_counter()
            list(clients.map(client.search, queries * 2))
            rows.append(measured("16 queries at once", start, daemon))
            for number in (1, 2):
                start = time.perf_counter()
                os.utime(store)
                client.search(queries[0])
                rows.append(measured(f"reload {number} and a query", start, daemon))
        print_table(rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
