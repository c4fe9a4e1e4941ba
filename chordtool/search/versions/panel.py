"""The songs that stand for chance: a sample of the store, filled up with made-up ones if it is small."""

import random

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.chord import NOTE_NAMES
from chordtool.jit import kernel
from chordtool.search.match import best_first
from chordtool.search.triads import triads_of
from chordtool.song import Song, Span

PANEL_SONGS = 128
_BEST_OF_PANEL = slice(3, 11)  # The very best may be the song itself, or its versions.
_SHORTEST_MS, _LONGEST_MS = 60_000, 600_000

# Semitones above the major tonic, quality, and roughly how often pop songs use the chord.
_USUAL_CHORDS = (
    (0, "maj", 28), (5, "maj", 22), (7, "maj", 20), (9, "min", 10), (2, "min", 6), (4, "min", 4),
    (10, "maj", 4), (2, "maj", 2), (4, "maj", 1), (9, "maj", 1), (5, "min", 1), (8, "maj", 1),
)  # fmt: skip


def choose_panel(songs: Collection) -> Collection:
    """By a hash of their music, so neither insertion order nor names matter, and copies count once."""
    columns = songs.codes.offsets, songs.codes.values, songs.ends.values
    hashes = _hashes(*columns, triads_of(songs.labels), songs.timed)
    rows = best_first(hashes, songs.id_ranks, 32 * PANEL_SONGS)
    rows = rows[np.unique(hashes[rows], return_index=True)[1][-PANEL_SONGS:]]
    return Collection.join(
        [songs.take(rows), Collection.of(map(made_up_song, range(PANEL_SONGS - len(rows))))]
    )


def good_by_chance(panel_scores: np.ndarray) -> np.ndarray:
    """What the luckiest unrelated songs score, from scores against the panel along the last axis."""
    ordered = -np.sort(-panel_scores)
    # In a store full of one song's versions the best are not chance, but the lower half still shows it.
    middle, low = ordered[..., PANEL_SONGS // 2], ordered[..., PANEL_SONGS * 5 // 6]
    return np.minimum(ordered[..., _BEST_OF_PANEL].mean(axis=-1), middle + 4 * (middle - low))


def made_up_song(seed: int) -> Song:
    """Verse, chorus and bridge, each a loop of usual chords, with the odd wrong one as an estimator gives."""
    draw = random.Random(seed)
    weights = [weight * draw.random() for _, _, weight in _USUAL_CHORDS]
    labels = [f"{NOTE_NAMES[root]}:{quality}" for root, quality, _ in _USUAL_CHORDS]
    bar = 1.5 + 1.5 * draw.random()
    sections = [
        [(label, draw.choices((0.5, 1, 1, 1, 2))[0]) for label in draw.choices(labels, weights, k=length)]
        * repeats
        for length, repeats in draw.choices(((2, 4), (4, 2), (4, 4), (6, 2), (8, 1), (8, 2)), k=3)
    ]
    chords: list[Span] = []
    for section in (0, 0, 1, 0, 1, 2, 1, 1):
        for label, bars in sections[section]:
            start = chords[-1][1] if chords else 0.0
            chords.append(
                (start, start + bars * bar, label if draw.random() > 0.05 else draw.choices(labels)[0])
            )
    return Song("", chords)


@kernel
def _hashes(
    offsets: np.ndarray, codes: np.ndarray, ends: np.ndarray, triads: np.ndarray, timed: np.ndarray
) -> np.ndarray:
    """Of each song's opening. 0 for one that cannot stand for others: a sheet, a clip, a DJ set, a drone."""
    hashes = np.zeros(len(timed), np.int64)
    for row in range(len(timed)):
        start, stop = offsets[row], offsets[row + 1]
        if timed[row] and stop - start >= 16 and _SHORTEST_MS <= ends[stop - 1] <= _LONGEST_MS:
            mixed = np.uint64(stop - start)
            for chord in range(start, start + 16):
                mixed += np.uint64(ends[chord] * 32 + triads[codes[chord]] + 1)
                mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            hashes[row] = mixed >> np.uint64(1)
    return hashes
