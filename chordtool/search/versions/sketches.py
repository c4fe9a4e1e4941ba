"""The prefilter: each song as a bag of short phrases, compared by weighted cosine.

A phrase is the triads at four moments two seconds apart, relative to the first root, so it is the
same in every key and survives a short wrong chord.
"""

import numpy as np

from chordtool.collection import Collection
from chordtool.jit import kernel
from chordtool.ragged import Ragged, offsets_of
from chordtool.search.triads import RELATIVE, TRIADS, triads_of
from chordtool.search.versions.chord_steps import paced
from chordtool.search.versions.views import COARSE_MS
from chordtool.threads import map_ranges

PHRASES = 2 * TRIADS**3
_LAG = 2
_SONGS_A_PIECE = 8192
# A query is heard at each of these tempos, and as a chord sheet, for this much of its weight.
_TEMPO_WEIGHTS = {1: 1, 0.94: 0.8, 1.06: 0.8, 0.85: 0.5, 1.18: 0.5, 0.72: 0.3, 1.4: 0.3, 0.5: 0.2, 2: 0.2}
_VARIANTS = [*((tempo, True, weight) for tempo, weight in _TEMPO_WEIGHTS.items()), (1, False, 0.2)]


class Sketches:
    def __init__(self, songs: Collection) -> None:
        pieces = map_ranges(lambda *span: _sketch_rows(songs, np.arange(*span)), len(songs), _SONGS_A_PIECE)
        counts = sum(np.bincount(phrases.values, minlength=PHRASES) for phrases, _ in pieces)
        self.phrases = Ragged.join([phrases for phrases, _ in pieces])
        self._amounts = np.concatenate([amounts for _, amounts in pieces])
        self.rarity = np.rint(16 * np.log((len(songs) + 2) / (counts + 1))).astype(np.int32) + 1
        self._norms = np.empty(len(songs))
        map_ranges(
            lambda *span: _norms(*self._arrays, self.rarity, *span, self._norms), len(songs), _SONGS_A_PIECE
        )

    @property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.phrases.offsets, self.phrases.values, self._amounts

    def likeness(self, query: Collection) -> np.ndarray:
        """Every song's likeness to the query, on no particular scale."""
        weights = np.zeros(PHRASES, np.int32)
        for tempo, timed, weight in _VARIANTS:
            phrases, amounts = _sketch(
                paced(query, triads_of(query.labels), int(COARSE_MS * tempo), None, timed)
            )
            rarity = self.rarity[phrases.values]
            found = (weight * amounts * rarity * np.sqrt(rarity)).astype(np.int32)
            weights[phrases.values] = np.maximum(weights[phrases.values], found)
        products = np.empty(len(self._norms))
        map_ranges(
            lambda *span: _products(*self._arrays, weights, *span, products),
            len(products),
            8 * _SONGS_A_PIECE,
        )
        return products / self._norms

    def cosines(self, pairs: np.ndarray) -> np.ndarray:
        """From 0 to 1, for (n, 2) rows; quickest when pairs with one first song are together."""
        products = np.empty(len(pairs))
        map_ranges(
            lambda *span: _pair_products(*self._arrays, self.rarity, pairs, *span, products),
            len(pairs),
            2**16,
        )
        return products / (self._norms[pairs[:, 0]] * self._norms[pairs[:, 1]])


def shared_phrases(query: Ragged, songs: Ragged) -> np.ndarray:
    """How many different phrases each song has in common with the one query. Both are steps."""
    ours, theirs = (_sketch(Ragged(side.values % TRIADS, side.offsets))[0] for side in (query, songs))
    return np.diff(offsets_of(np.isin(theirs.values, ours.values))[theirs.offsets])


def _sketch_rows(songs: Collection, rows: np.ndarray) -> tuple[Ragged, np.ndarray]:
    triads, timed = triads_of(songs.labels), songs.timed[rows]
    if timed.all():
        return _sketch(paced(songs, triads, COARSE_MS, rows, True))
    kinds = Ragged.join(
        [paced(songs, triads, COARSE_MS, rows[timed == kind], kind) for kind in (False, True)]
    )
    return _sketch(kinds.take(np.argsort(np.argsort(timed, kind="stable"))))


def _sketch(triads: Ragged) -> tuple[Ragged, np.ndarray]:
    """Each song's different phrases, and the square root of how often each comes (times 16)."""
    phrases, amounts, lengths = _count_phrases(triads.values, triads.offsets)
    return Ragged(phrases, offsets_of(lengths)), amounts


@kernel
def _count_phrases(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    roots = (16 * np.sqrt(np.arange(256))).astype(np.uint8)
    phrases, amounts = np.empty(len(values) + 1, np.uint16), np.empty(len(values), np.uint8)
    lengths, counts = np.zeros(len(offsets) - 1, np.int64), np.zeros(PHRASES, np.uint8)
    total = 0
    for row in range(len(lengths)):
        song, start = values[offsets[row] : offsets[row + 1]], total
        for at in range(len(song) - 3 * _LAG):
            phrase = np.int64(song[at] >= 12)
            for moment in range(1, 4):
                phrase = phrase * TRIADS + RELATIVE[song[at], song[at + moment * _LAG]]
            phrases[total] = phrase
            total += counts[phrase] == 0
            counts[phrase] = min(counts[phrase] + 1, 255)
        for at in range(start, total):
            amounts[at], counts[phrases[at]] = roots[counts[phrases[at]]], 0
        lengths[row] = total - start
    return phrases[:total].copy(), amounts[:total].copy(), lengths


@kernel
def _norms(
    offsets: np.ndarray,
    phrases: np.ndarray,
    amounts: np.ndarray,
    rarity: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    for row in range(start, stop):
        total = 1
        for at in range(offsets[row], offsets[row + 1]):
            total += np.int64(amounts[at]) ** 2 * rarity[phrases[at]]
        out[row] = np.sqrt(total)


@kernel(inline="always")
def _product(
    offsets: np.ndarray, phrases: np.ndarray, amounts: np.ndarray, weights: np.ndarray, row: int
) -> int:
    total = 0
    for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
        total += np.int64(amounts[at]) * weights[phrases[at]]
    return total


@kernel
def _products(
    offsets: np.ndarray,
    phrases: np.ndarray,
    amounts: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    for row in range(start, stop):
        out[row] = _product(offsets, phrases, amounts, weights, row)


@kernel
def _pair_products(
    offsets: np.ndarray,
    phrases: np.ndarray,
    amounts: np.ndarray,
    rarity: np.ndarray,
    pairs: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    weights, held = np.zeros(PHRASES, np.int32), pairs[start, 0]
    for pair in range(start, stop):
        if pair == start or pairs[pair, 0] != held:
            for at in range(offsets[held], offsets[held + 1]):
                weights[phrases[at]] = 0
            held = pairs[pair, 0]
            for at in range(offsets[held], offsets[held + 1]):
                weights[phrases[at]] = amounts[at] * rarity[phrases[at]]
        out[pair] = _product(offsets, phrases, amounts, weights, pairs[pair, 1])
