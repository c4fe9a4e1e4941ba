"""An update of 50,000 unchanged files, beside listing and stat-ing them: python -m benchmarks.rescan"""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.common import CHORDTOOL, best_time, print_table
from chordtool.store.stamp import store_stamp

FILES = 50_000
CHORDS = 100


def write_library(root):
    """Artists of four albums of twelve tracks."""
    rows = "".join(f"{beat} {beat + 1} {'CFGA'[beat % 4]}:maj\n" for beat in range(CHORDS - 1))
    for number in range(FILES):
        album = root / f"artist {number // 48}" / f"album {number // 12 % 4}"
        album.mkdir(parents=True, exist_ok=True)
        (album / f"track {number % 12}.lab").write_text(f"{rows}{CHORDS - 1} {CHORDS + number / 100} C:maj\n")


def list_and_stat(root):
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))


def main(folder):
    def index(*arguments):
        subprocess.run([CHORDTOOL, "index", store, *arguments], check=True)

    root, store = folder / "music", str(folder / "music.h5")
    write_library(root)
    first = best_time(lambda: index(root), 1)
    stamp = store_stamp(store)
    listing = best_time(lambda: list_and_stat(root))
    update = best_time(lambda: index("--update"))
    rewritten = store_stamp(store) != stamp
    root = root.rename(folder / "moved")
    moved = best_time(lambda: index(root), 1)
    print_table(
        [
            (f"{FILES:,} files", "seconds"),
            ("first index", first),
            ("list and stat", listing),
            ("unchanged update", update),
            ("  its limit, 3 x listing + 1", 3 * listing + 1),
            ("  store rewritten", "yes" if rewritten else "no"),
            ("library moved", moved),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
