"""How the commands that compare a store with itself grow: `python -m benchmarks.growth [SONGS...]`."""

import sys
import tempfile

from benchmarks.common import print_table
from benchmarks.scale import apart, run, write_songs

MOST_FOR_ALL_PAIRS = 10_000


def measure(count):
    with tempfile.TemporaryDirectory() as folder:
        apart(write_songs, f"{folder}/songs.h5", count)
        for command in ("dupes", "fcc")[: 1 + (count <= MOST_FOR_ALL_PAIRS)]:
            seconds, peak = run(folder, command, "songs.h5")
            yield {"command": command, "songs": count, "seconds": seconds, "MB": peak // 10**6}


if __name__ == "__main__":
    list(measure(100))  # Compiles whatever is not yet cached.
    print_table(row for count in [*map(int, sys.argv[1:])] or [400, 4000, 100_000] for row in measure(count))
