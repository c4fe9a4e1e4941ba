"""Peak memory of extracting a three-hour MP3 file: `python -m benchmarks.extraction_memory [ENGINE...]`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import print_table
from fixtures.synthesis import SONGS, synthesize, write_samples

HOURS = 3
# The reader itself, as a worker runs it. The peak of the command would leave out its workers.
_READER = """
import json, sys
from chordtool.extract.audio.reader import ExtractOptions, read_audio
print(json.dumps(read_audio(sys.argv[1], ExtractOptions(sys.argv[2])).chords))
"""


def write_long_file(path):
    """MP3 frames with no header can simply be repeated."""
    samples = synthesize(" ".join(chords for _, chords in SONGS.values()).split())
    write_samples(path, samples, options={"write_xing": "0", "id3v2_version": "0"})
    frames = path.read_bytes()
    with path.open("ab") as file:
        for _ in range(HOURS * 3600 * 44_100 // len(samples)):
            file.write(frames)


def measure(path, engine):
    with subprocess.Popen([sys.executable, "-c", _READER, path, engine], stdout=subprocess.PIPE) as reader:
        chords = json.load(reader.stdout)
        usage = os.wait4(reader.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return engine, chords[-1][1] / 3600, len(chords), usage.ru_utime + usage.ru_stime, peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "set.mp3")
        write_long_file(path)
        rows = [measure(path, engine) for engine in sys.argv[1:] or ("native", "chordino")]
    print_table([("engine", "hours", "chords", "CPU seconds", "peak MB"), *rows])
