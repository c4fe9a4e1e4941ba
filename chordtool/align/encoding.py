"""Turns songs into the symbols, and a scoring into the matrices, that the kernel aligns."""

from dataclasses import dataclass

import numpy as np

from chordtool.align.scores import Costs
from chordtool.align.scoring import ROUNDING, Scoring
from chordtool.align.sequences import changes, sampled
from chordtool.collection import Collection
from chordtool.harmony.alphabets import simplify_chord
from chordtool.harmony.chord import Chord
from chordtool.harmony.distances import consonance_similarity, harte_similarity, tps_similarity
from chordtool.harmony.keys import find_keys, triad_of
from chordtool.harmony.labels import parse_label
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.threads import map_ranges

_SONGS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Encoded:
    sequences: Ragged  # uint16, into `chords`
    chords: tuple[Chord, ...]
    key_shifts: np.ndarray  # semitones, 0 to 11, that each song was moved up; zeros but for TPS


def encode(collection: Collection, scoring: Scoring) -> Encoded:
    """Each song's sequence. Only the scoring's alphabet, sequence and distance matter here."""
    symbol_of_label, chords = label_symbols(collection, scoring.alphabet)
    sequences = (sampled if scoring.sequence == "timed" else changes)(collection, symbol_of_label)
    if scoring.distance == "tps" and chords:
        return _moved_to_c(sequences, chords)
    return Encoded(sequences, chords, np.zeros(len(collection), np.int64))


def label_symbols(collection: Collection, alphabet: str) -> tuple[np.ndarray, tuple[Chord, ...]]:
    """The symbol of each of the collection's labels (-1 for N and X), and the chord of each symbol."""
    simplified = [chord and simplify_chord(chord, alphabet) for chord in map(parse_label, collection.labels)]
    chords = tuple(sorted({chord for chord in simplified if chord}))
    symbol_of = {chord: symbol for symbol, chord in enumerate(chords)}
    return np.array([symbol_of[chord] if chord else -1 for chord in simplified], np.int32), chords


def similarities(query: tuple[Chord, ...], songs: tuple[Chord, ...], distance: str) -> np.ndarray:
    """From 0 to 1, [12, query chords, song chords]: the query's chords moved up 0 to 11 semitones."""
    tables = np.empty((12, len(query), len(songs)))
    for shift in range(12):
        moved = [chord.transposed(shift) for chord in query]
        if distance == "tps":
            tables[shift] = tps_similarity(moved, songs, shift)
        else:
            tables[shift] = (harte_similarity if distance == "harte" else consonance_similarity)(moved, songs)
    return tables


def scaled(similarity: np.ndarray, scoring: Scoring) -> np.ndarray:
    return np.floor(scoring.multiplier * similarity - scoring.subtractor + ROUNDING).astype(np.int32)


def substitution(query: Encoded, songs: Encoded, scoring: Scoring) -> np.ndarray:
    """The matrices of `Costs`, int32[12, query symbols, song symbols]."""
    return scaled(similarities(query.chords, songs.chords, scoring.distance), scoring)


def costs_of(query: Encoded, songs: Encoded, scoring: Scoring) -> Costs:
    return Costs(substitution(query, songs, scoring), scoring.gap_open, scoring.gap_extend)


def normalized(
    scores: np.ndarray, query_lengths: np.ndarray, song_lengths: np.ndarray, scoring: Scoring
) -> np.ndarray:
    """The scores as the scoring reports them. The sequences' lengths broadcast against the scores."""
    if scoring.normalize == "none":
        return scores
    # No pair of chords outscores two equal ones, so a sequence's best alignment with itself is the whole.
    return scores / np.maximum(scoring.match * np.maximum(query_lengths, song_lengths), 1)


def _moved_to_c(sequences: Ragged, chords: tuple[Chord, ...]) -> Encoded:
    """Every song in C major or A minor."""
    triads = np.array([triad_of(chord) for chord in chords])
    values, offsets = sequences.values, sequences.offsets
    shifts = np.empty(len(sequences), np.int64)
    used = np.zeros((12, len(chords)), bool)

    def find_shifts(start: int, stop: int) -> None:
        bounds = offsets[start : stop + 1]
        keys = find_keys(*_summaries(values, bounds, triads))
        shifts[start:stop] = (np.where(keys < 12, 0, 9) - keys) % 12
        _mark(values, bounds, shifts[start:stop], used)

    map_ranges(find_shifts, len(sequences), _SONGS_AT_ONCE)
    moved = [chords[symbol].transposed(shift) for shift, symbol in np.argwhere(used).tolist()]
    symbol_of = {chord: symbol for symbol, chord in enumerate(sorted(set(moved)))}
    table = np.zeros(used.shape, np.uint16)
    table[used] = [symbol_of[chord] for chord in moved]
    return Encoded(Ragged(_renumber(values, offsets, shifts, table), offsets), tuple(symbol_of), shifts)


@kernel
def _summaries(values: np.ndarray, offsets: np.ndarray, triads: np.ndarray) -> tuple[np.ndarray, ...]:
    """The arguments of `find_keys`."""
    count = len(offsets) - 1
    amounts = np.zeros((count, 24), np.int32)
    first_roots, last_roots = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for song in range(count):
        symbols = values[offsets[song] : offsets[song + 1]]
        for symbol in symbols:
            amounts[song, triads[symbol]] += 1
        if len(symbols):
            first_roots[song], last_roots[song] = triads[symbols[0]] % 12, triads[symbols[-1]] % 12
    return amounts, first_roots, last_roots


@kernel
def _mark(values: np.ndarray, offsets: np.ndarray, shifts: np.ndarray, used: np.ndarray) -> None:
    for song, shift in enumerate(shifts):
        for symbol in values[offsets[song] : offsets[song + 1]]:
            if not used[shift, symbol]:  # Threads share the table: reading is free, writing is not.
                used[shift, symbol] = True


@kernel
def _renumber(values: np.ndarray, offsets: np.ndarray, shifts: np.ndarray, table: np.ndarray) -> np.ndarray:
    moved = np.empty_like(values)
    for song, shift in enumerate(shifts):
        for place in range(offsets[song], offsets[song + 1]):
            moved[place] = table[shift, values[place]]
    return moved
