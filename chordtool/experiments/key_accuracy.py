"""Key finding against the annotated tonics of the McGill Billboard songs, beside the published rule."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chordtool.errors import InputError
from chordtool.experiments.correlation import ranks
from chordtool.formats.annotations import read_annotation
from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord
from chordtool.harmony.distances import tps_distance
from chordtool.harmony.keys import find_keys, summary, timed_chords
from chordtool.harmony.labels import parse_label

# A mode's I, IV, V and VI, and the semitones up to the major scale that it uses.
_MODES = (
    ([(0, "maj"), (5, "maj"), (7, "maj"), (9, "min")], 0),
    ([(0, "min"), (5, "min"), (7, "maj"), (8, "maj")], 3),
)


@dataclass(frozen=True)
class KeyedSong:
    split: str
    tonic: int
    chords: Sequence[Chord]
    durations: Sequence[float]

    def changes(self) -> list[Chord]:
        return [chord for at, chord in enumerate(self.chords) if at == 0 or chord != self.chords[at - 1]]


def single_key_songs(folder: Path, on_skip: Callable[[InputError], None]) -> list[KeyedSong]:
    """From `songs.tsv` and `truth/`. A song with several tonics has them separated by commas."""
    songs = []
    with open(folder / "songs.tsv", encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if "," not in row["tonic"] and (tonic := parse_label(row["tonic"] or "N")):
                try:
                    song = read_annotation(str(folder / "truth" / f"{row['id']}.lab"))
                except InputError as error:
                    on_skip(error)
                else:
                    songs.append(KeyedSong(row["split"], tonic.root, *timed_chords(song)))
    return [song for song in songs if song.chords]


def published_key(chords: Sequence[Chord], durations: Sequence[float]) -> int:
    """De Haas's rule: the key whose main chords rank nearest to the song, with credit for its two ends."""
    totals, credits = [], []
    for degrees, to_major in _MODES:
        for tonic in range(12):
            main = [Chord((tonic + degree) % 12, QUALITIES[quality]) for degree, quality in degrees]
            distances = tps_distance(main, chords, tonic + to_major)
            totals.append(distances @ durations)
            credits.append(4 * np.count_nonzero(distances[0, [0, -1]] <= 2))
    return int(np.argmin([4, 1, 1, 1] @ ranks(np.transpose(totals)) - credits))


def key_accuracy(folder: Path, on_skip: Callable[[InputError], None]) -> dict[str, dict[str, float]]:
    """For each split: its number of songs, and the share whose tonic each way of finding keys gets."""
    right: dict[str, list[list[bool]]] = {}
    for song in single_key_songs(folder, on_skip):
        changes = song.changes()
        evidence = (song.chords, song.durations), (changes, [1.0] * len(changes))
        keys = [key for given in evidence for key in (published_key(*given), find_keys(*summary(*given))[0])]
        right.setdefault(song.split, []).append([key % 12 == song.tonic for key in keys])
    ways = "published", "ours", "published_changes", "ours_changes"
    return {
        split: {"songs": len(rows), **dict(zip(ways, np.mean(rows, axis=0).tolist(), strict=True))}
        for split, rows in right.items()
    }
