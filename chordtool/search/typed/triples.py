"""Which songs have which three changes in a row, in any key: an exact filter for typed progressions."""

import numpy as np

from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.triads import RELATIVE, TRIADS
from chordtool.threads import map_ranges

_SONGS_A_PIECE = 16_384  # whole cache lines of bits, so that threads share none


class Triples:
    def __init__(self, changes: Ragged) -> None:
        self._songs = len(changes)
        self._bits = np.zeros((2 * TRIADS**2, -(-len(changes) // 8)), np.uint8)
        map_ranges(
            lambda *span: _mark(changes.values, changes.offsets, *span, self._bits),
            len(changes),
            _SONGS_A_PIECE,
        )

    def missing(self, query: np.ndarray) -> np.ndarray:
        """For each song, how many of the query's triples it lacks. None with a wildcard, -1, counts."""
        counts = np.zeros(self._songs, np.uint8)
        for at in (at for at in range(len(query) - 2) if query[at : at + 3].min() >= 0):
            counts += np.unpackbits(~self._bits[_triple(query, at)], count=self._songs, bitorder="little")
        return counts


@kernel(inline="always")
def _triple(triads: np.ndarray, at: int) -> int:
    first = triads[at]
    return ((first >= 12) * TRIADS + RELATIVE[first, triads[at + 1]]) * TRIADS + RELATIVE[
        first, triads[at + 2]
    ]


@kernel
def _mark(values: np.ndarray, offsets: np.ndarray, start: int, stop: int, bits: np.ndarray) -> None:
    for row in range(start, stop):
        song = values[offsets[row] : offsets[row + 1]]
        for at in range(len(song) - 2):
            bits[_triple(song, at), row >> 3] |= 1 << (row & 7)
