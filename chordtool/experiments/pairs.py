"""The score of every pair of songs, a block at a time, so that memory does not grow with the pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chordtool.align.encoding import Encoded, costs_of, encode, normalized
from chordtool.align.scores import Costs, best_scores
from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.workers.pool import ordered_map

_PAIRS_A_BLOCK = 2**20
_LEAST_BLOCKS = 16  # A block is a rectangle, so it also scores a few pairs twice: 1 in this many.


def all_pairs(
    songs: Collection, scoring: Scoring, scheduler: str | None = None
) -> tuple[list[str], Iterator[np.ndarray]]:
    """The ids in order, and for each but the last its scores against the songs after it."""
    songs = songs.take(songs.id_order)
    ids = [songs.id(row) for row in range(len(songs))]
    for one, following in pairwise(ids):
        if one == following:
            raise ChordtoolError(f"two songs have the id '{one}'")
    return ids, pair_rows(encode(songs, scoring), scoring, scheduler)


def pair_rows(songs: Encoded, scoring: Scoring, scheduler: str | None = None) -> Iterator[np.ndarray]:
    lengths = songs.sequences.lengths
    last = len(lengths) - 1
    if last < 1:
        return
    height = max(1, min(last // _LEAST_BLOCKS, _PAIRS_A_BLOCK // last))
    blocks = [range(start, min(start + height, last)) for start in range(0, last, height)]
    score = _BlockScorer(songs, scoring)
    # On this machine the kernel's own threads fill the cores.
    tables = ordered_map(score, blocks, scheduler=scheduler, lead=2) if scheduler else map(score, blocks)
    for index, table in enumerate(tables):
        for skip, row in enumerate(blocks[index]):
            yield normalized(table[skip, skip:], lengths[row], lengths[row + 1 :], scoring)


@dataclass(frozen=True, eq=False)
class _BlockScorer:
    songs: Encoded
    scoring: Scoring

    @cached_property
    def costs(self) -> Costs:
        """Made where the work is done: the matrices can outweigh the songs."""
        return costs_of(self.songs, self.songs, self.scoring)

    def __call__(self, rows: range) -> np.ndarray:
        """These songs against all that follow the first of them."""
        sequences = self.songs.sequences
        later = np.arange(rows.start + 1, len(sequences))
        scores = best_scores(sequences.take(rows), sequences, self.costs, later)
        return scores.astype(np.min_scalar_type(scores.max()))
