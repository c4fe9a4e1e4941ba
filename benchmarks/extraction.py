"""`chordtool extract` against a plain loop of `librosa.load` and `vamp.collect`, on the real recordings."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import librosa
import vamp
from threadpoolctl import threadpool_limits

from benchmarks.common import CHORDTOOL, DATA, best_time, print_table
from chordtool.extract.audio.plugin import CHORDINO, plugin_folders
from chordtool.extract.audio.reader import read_audio
from chordtool.extract.options import ExtractOptions

RECORDINGS = sorted(DATA.glob("audio/*"))
COPIES = 6


def plain(path):
    samples, rate = librosa.load(path, sr=44_100)
    return vamp.collect(samples, rate, CHORDINO)["list"]


def one_core():
    """One MP3 file, decoding included, with every library loaded beforehand."""
    path = str(next(path for path in RECORDINGS if path.suffix == ".mp3"))
    loop = best_time(lambda: plain(path))
    yield "one MP3, one core", "plain loop", loop, 1.0
    for engine in ("chordino", "native"):
        seconds = best_time(partial(read_audio, path, ExtractOptions(engine)))
        yield "one MP3, one core", engine, seconds, loop / seconds


def two_cores(folder):
    """The command pays for its start-up; the loop, already warm, does not."""
    files = [
        shutil.copy(path, folder / f"{copy}-{path.name}") for copy in range(COPIES) for path in RECORDINGS
    ]
    loop, job = best_time(lambda: list(map(plain, files)), 1), f"{len(files)} files, two cores"
    yield job, "plain loop", loop, 1.0
    for engine in ("chordino", "native"):
        command = [CHORDTOOL, "extract", "--jobs=2", f"--engine={engine}", folder]
        seconds = best_time(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL), 1)
        yield job, engine, seconds, loop / seconds


if __name__ == "__main__":
    if not RECORDINGS:
        sys.exit(f"no data in {DATA}: set CHORDTOOL_DATA")
    os.environ["VAMP_PATH"] = os.pathsep.join(plugin_folders())
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        print_table([("job", "by", "seconds", "times as fast"), *one_core(), *two_cores(Path(scratch))])
