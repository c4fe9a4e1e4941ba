"""Whether `scan` lists the tracks of DJ mixes of real recordings, and of medleys of other MIDI versions."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import corpus
from benchmarks.common import print_table
from benchmarks.corpus import in_design_half
from benchmarks.recordings import FOLDER, RATE, Excerpt, changed_samples, duration, recordings, write_mp3
from benchmarks.training.variations import stretched
from chordtool.extract.files import extract_file
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.traces import STEP_SECONDS
from chordtool.search.passages.scan import scan
from chordtool.search.versions.ranking import VersionSearch
from chordtool.song import Song, section, trace_field

PART_SECONDS, CROSSFADE_SECONDS, MOST_TEMPO_CHANGE = (30, 90), 5, 0.06
MIX_SECONDS, ABSENT_SHARE, ENDS_SECONDS = 3600, 0.25, 8


class Part(NamedTuple):
    start: float
    end: float
    name: str  # of its class


def dj_mix(seed, sources):
    """Its song, extracted from an MP3 that is written once, and its parts."""
    random, parts, excerpts = np.random.default_rng(seed), [], []
    while not parts or parts[-1].end < MIX_SECONDS:
        for source in random.permutation(sources).tolist():
            tempo = 1 + random.uniform(-1, 1) * MOST_TEMPO_CHANGE
            room = duration(source) - 2 * CROSSFADE_SECONDS
            seconds = int(min(random.uniform(*PART_SECONDS), room / tempo))
            start = parts[-1].end - CROSSFADE_SECONDS if parts else 0
            if start < MIX_SECONDS:
                offset = CROSSFADE_SECONDS + random.uniform(0, room - seconds * tempo)
                excerpts.append(Excerpt("", source, offset, seconds, tempo, int(random.integers(-1, 2))))
                parts.append(Part(start, start + seconds, Path(source).name))
    if not (path := FOLDER / f"mix {seed}.mp3").exists():
        mix = np.zeros(int(parts[-1].end + 1) * RATE, np.float32)
        for part, excerpt in zip(parts, excerpts, strict=True):
            samples = changed_samples(excerpt)
            edges = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
            mix[int(part.start * RATE) :][: len(samples)] += samples * np.minimum(
                edges / RATE / CROSSFADE_SECONDS, 1
            )
        write_mp3(str(path), mix)
    return extract_file(str(path), ExtractOptions("native"))[0], parts


def medley(seed, songs, names):
    """Parts of the songs, one after another, each at its own tempo."""
    random, parts, chords, trace = np.random.default_rng(seed), [], [], b""
    for song, name in zip(songs, names, strict=True):
        song = stretched(song, 1 + random.uniform(-1, 1) * MOST_TEMPO_CHANGE)
        end, start = int(song.chords[-1][1]) - 1, len(trace) * STEP_SECONDS
        seconds = int(min(random.uniform(*PART_SECONDS), end))
        offset = int(random.uniform(0, end - seconds))
        cut = section(song, offset, offset + seconds)
        chords += [(a - offset + start, b - offset + start, label) for a, b, label in cut.chords]
        trace += cut.trace[int(offset / STEP_SECONDS) :][: int(seconds / STEP_SECONDS)]
        parts.append(Part(start, start + seconds, name))
    return Song("medley", chords, {"trace": trace_field(trace)}), parts


def score(song, parts, store, classes):
    """A row is false if its song is not played for most of it."""
    search, start = VersionSearch(store), time.perf_counter()
    rows = [Part(row.start, row.end, classes[store.find(row.id)]) for row in scan(search, song)]
    seconds, stored = time.perf_counter() - start, [part for part in parts if part.name in classes]

    def overlap(row, part):
        return (row.name == part.name) * max(min(row.end, part.end) - max(row.start, part.start), 0)

    return {
        "hours": parts[-1].end / 3600,
        "stored parts": len(stored),
        "found": sum(any(overlap(row, part) for row in rows) for part in stored),
        "with both ends": sum(
            any(
                row.name == part.name
                and max(abs(row.start - part.start), abs(row.end - part.end)) <= ENDS_SECONDS
                for row in rows
            )
            for part in stored
        ),
        "false rows": sum(
            2 * sum(overlap(row, part) for part in parts) < row.end - row.start for row in rows
        ),
        "seconds": seconds,
    }


def dj_scores(design):
    songs, classes = corpus.mixed()
    sources = [path for path in recordings() if in_design_half(Path(path).name) == design]
    for seed in range(2 * design, 2 * design + 2):
        absent = np.random.default_rng(seed).choice(
            sources, round(ABSENT_SHARE * len(sources)), replace=False
        )
        rows = np.setdiff1d(np.arange(len(songs)), [*map(songs.find, absent.tolist())])
        yield score(*dj_mix(seed, sources), songs.take(rows), classes[rows])


def medley_scores(design):
    """One file of each class is taken out of the store, and played. Of a quarter of the classes, all go."""
    songs, classes = corpus.lakh()
    names, counts = np.unique(classes, return_counts=True)
    names = [name for name in names[counts > 1] if in_design_half(name) == design]
    for seed in range(2):
        random = np.random.default_rng(seed)
        played = [
            random.choice(np.flatnonzero((classes == name) & (songs.codes.lengths > 1)))
            for name in random.permutation(names)
        ]
        absent = classes[played[:: round(1 / ABSENT_SHARE)]]
        rows = np.setdiff1d(np.flatnonzero(~np.isin(classes, absent)), played)
        yield score(*medley(seed, songs.take(played), classes[played]), songs.take(rows), classes[rows])


def rows(halves=(False, True)):
    for kind, scores in (("DJ mixes", dj_scores), ("medleys", medley_scores)):
        for design in halves:
            found = list(scores(design))
            totals = {name: sum(each[name] for each in found) for name in found[0]}
            yield {"recordings": kind, "songs": "design" if design else "unseen"} | totals


def main():
    print_table(rows())


if __name__ == "__main__":
    main()
