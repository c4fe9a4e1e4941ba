"""Each song's likeliest versions, without comparing all pairs.

Songs are sorted many times over by min-hashes of their phrases. Those that share much land side by side.
"""

import numpy as np

from chordtool.jit import kernel
from chordtool.ragged import Ragged, offsets_of
from chordtool.search.versions.sketches import PHRASES, Sketches
from chordtool.threads import map_ranges

_ROUNDS, _ORDERS_A_ROUND, _HASHES_AN_ORDER = 12, 8, 4
_NEIGHBOURS = 8
_LEAST_COSINE = 0.12


def neighbours(sketches: Sketches, rows: np.ndarray) -> Ragged:
    """For each of `rows`, some others of them, the most alike first."""
    random = np.random.default_rng(0)
    pairs, cosines = np.empty((0, 2), np.int64), np.empty(0)
    for _ in range(_ROUNDS):
        # A rarer phrase is likelier to draw the least hash.
        draws = (
            random.exponential(size=(PHRASES, _ORDERS_A_ROUND * _HASHES_AN_ORDER)) / sketches.rarity[:, None]
        )
        keys = _sort_keys(sketches.phrases, rows, draws.argsort(axis=0).argsort(axis=0).astype(np.uint16))
        orders = np.argsort(keys.T, kind="stable")
        codes = np.unique(
            np.minimum(orders[:, 1:], orders[:, :-1]) * len(rows) + np.maximum(orders[:, 1:], orders[:, :-1])
        )
        found = np.column_stack(np.divmod(codes, len(rows)))
        alike = sketches.cosines(rows[found])
        found, alike = found[alike >= _LEAST_COSINE], alike[alike >= _LEAST_COSINE]
        pairs, cosines = _closest(
            np.concatenate((pairs, found, found[:, ::-1])), np.concatenate((cosines, alike, alike))
        )
    return Ragged(rows[pairs[:, 1]], offsets_of(np.bincount(pairs[:, 0], minlength=len(rows))))


def _closest(pairs: np.ndarray, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best few different pairs for each first song."""
    order = np.lexsort((pairs[:, 1], -cosines, pairs[:, 0]))
    order = order[np.diff(pairs[order], axis=0, prepend=-1).any(axis=1)]
    firsts = pairs[order, 0]
    order = order[np.arange(len(order)) - np.searchsorted(firsts, firsts) < _NEIGHBOURS]
    return pairs[order], cosines[order]


def _sort_keys(phrases: Ragged, rows: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    least = np.full((len(rows), hashes.shape[1]), 0xFFFF, np.uint16)
    map_ranges(
        lambda a, b: _minima(phrases.offsets, phrases.values, rows[a:b], hashes, least[a:b]), len(rows), 8192
    )
    return least.view("<u8")


@kernel
def _minima(
    offsets: np.ndarray, phrases: np.ndarray, rows: np.ndarray, hashes: np.ndarray, least: np.ndarray
) -> None:
    for index, row in enumerate(rows):
        for at in range(offsets[row], offsets[row + 1]):
            for k in range(_ORDERS_A_ROUND * _HASHES_AN_ORDER):
                least[index, k] = min(least[index, k], hashes[phrases[at], k])
