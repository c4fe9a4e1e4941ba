"""Reading and analysing the Lakh files on one core, beside other readers, and indexing them on all cores."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import mido
import symusic

from benchmarks.common import CHORDTOOL, DATA, best_time, print_table
from chordtool.extract.midi.piece import read_piece
from chordtool.extract.midi.reader import read_midi

FOLDER = DATA / "lakh" / "clean_midi"


def milliseconds_a_file(read, paths):
    read(paths[0])
    return 1000 * best_time(lambda: [read(path) and None for path in paths]) / len(paths)


def index():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([CHORDTOOL, "index", f"{folder}/lakh.h5", FOLDER], check=True)


def symusic_notes(path):
    return symusic.Score.from_midi(Path(path).read_bytes(), ttype="second", sanitize_data=True)


def main():
    paths = sorted(map(str, FOLDER.glob("*/*.mid")))
    jobs = [
        ("messages: mido", partial(mido.MidiFile, clip=True), paths[::50]),
        ("notes: symusic", symusic_notes, paths),
        ("notes: chordtool", read_piece, paths),
        ("chords: default", read_midi, paths),
        ("chords: hanna", partial(read_midi, method="hanna"), paths),
    ]
    rows = [[name, len(some), milliseconds_a_file(read, some)] for name, read, some in jobs]
    rows.append(["chordtool index, all cores", len(paths), 1000 * best_time(index, 2) / len(paths)])
    print_table([["job", "files", "ms a file"], *rows])


if __name__ == "__main__":
    main()
