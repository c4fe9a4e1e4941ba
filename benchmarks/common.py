"""What the benchmarks share: the data, made-up songs, a stopwatch and a table."""

import os
import time
from functools import cache
from pathlib import Path

import numpy as np

from chordtool.collection import Collection, encode_id
from chordtool.formats.annotations import read_annotation
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.ragged import Ragged, offsets_of

ROOT = Path(__file__).parent.parent
DATA = (ROOT / os.environ.get("CHORDTOOL_DATA", "../shared/data")).resolve()
CHORDTOOL = str(ROOT / "bin" / "chordtool")


def ace_files(system):
    """The 600 songs' files for "CM1" (Chordino) or "Ground-Truth", in the same order."""
    files = sorted(DATA.glob(f"ace-output/2018/*/{system}/**/*.lab"))
    if not files:
        raise SystemExit(f"no data in {DATA}: set CHORDTOOL_DATA")
    return files


@cache
def ace_songs(system):
    return Collection.of(read_annotation(str(path), None) for path in ace_files(system))


def ace_identities():
    """A number for each of the 600 songs. Billboard's repeats, which have equal chords, share theirs."""
    first = {}
    chords = (tuple(label for _, _, label in song.chords) for song in ace_songs("Ground-Truth"))
    return np.array([first.setdefault(labels, row) for row, labels in enumerate(chords)])


def recombined_songs(count, seed=0, real=None, pieces=4):
    """Songs as long as real ones, each made of stretches of several, at one new key and tempo."""
    real = ace_songs("CM1") if real is None else real
    parts = [
        _recombined(
            real, range(start, min(start + 50_000, count)), np.random.default_rng([seed, start]), pieces
        )
        for start in range(0, count, 50_000)
    ]
    return Collection.join(parts)


def _recombined(real, numbers, random, pieces):
    chords = [parse_label(label) for label in real.labels]
    moved = [
        ["N" if chord is None else chord_label(chord.transposed(t)) for chord in chords] for t in range(12)
    ]
    labels, moved_codes = np.unique(moved, return_inverse=True)
    moved_codes = moved_codes.reshape(12, -1).astype(np.uint16)
    durations = real.ends.values.astype(np.int64) - real.starts.values
    commonest = [np.bincount(real.codes[row], durations[slice(*real.codes.offsets[row : row + 2])]).argmax()
                 for row in range(len(real))]  # fmt: skip
    homes = np.array([chords[code].root if chords[code] else 0 for code in commonest])

    sources = random.integers(len(real), size=(len(numbers), pieces))
    whole = real.codes.lengths[sources]
    lengths = np.maximum(whole // pieces, 1)
    firsts = real.codes.offsets[sources] + random.integers(whole - lengths + 1)
    shifts = (random.integers(12, size=(len(numbers), 1)) - homes[sources]) % 12
    picks = np.repeat(firsts.ravel() - offsets_of(lengths.ravel())[:-1], lengths.ravel()) + np.arange(
        lengths.sum()
    )
    codes = moved_codes[np.repeat(shifts.ravel(), lengths.ravel()), real.codes.values[picks]]
    song_lengths = lengths.sum(axis=1)
    offsets = offsets_of(song_lengths)
    spans = (durations[picks] * np.repeat(random.uniform(0.85, 1.15, len(numbers)), song_lengths)).astype(
        np.int64
    )
    clock = offsets_of(spans)
    ends = clock[1:] - np.repeat(clock[offsets[:-1]], song_lengths)
    return Collection(
        Ragged.of_bytes([encode_id(f"/made-up/{number:07d}.mp3") for number in numbers]),
        Ragged.of_bytes([b"{}"] * len(numbers)),
        np.ones(len(numbers), bool),
        tuple(labels.tolist()),
        Ragged(codes, offsets),
        Ragged((ends - spans).astype(np.uint32), offsets),
        Ragged(ends.astype(np.uint32), offsets),
        Ragged.of_bytes([b""] * len(numbers)),
        Ragged.of_bytes([b""] * len(numbers), np.uint32),
        np.arange(len(numbers)),
    )


def best_time(function, repeats=3):
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(rows):
    """Rows are dicts with equal keys, or sequences of which the first is the header."""
    rows = list(rows)
    if isinstance(rows[0], dict):
        rows = [list(rows[0]), *(list(row.values()) for row in rows)]
    cells = [[f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip(), flush=True)
