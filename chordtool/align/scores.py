"""Best local alignment scores of many queries against many songs, on all cores.

Sequences are Ragged arrays of uint16 symbols. Work starts in the narrowest integers that suit it,
and the pairs that saturate them are done again one width up.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chordtool.align.kernel import COLUMNS, SATURATED, score_tasks
from chordtool.align.vectors import TILE_BYTES, VECTOR_BYTES
from chordtool.ragged import Ragged
from chordtool.threads import map_threads, thread_count

_WIDTHS = (np.int8, np.int16, np.int32, np.int64)
_CHORDS_A_GROUP = 4096  # of queries, times transpositions: their running scores stay in the cache
_CELLS_A_THREAD = 10**7  # Less work than this does not repay starting one.
_PIECES_A_THREAD = 16


@dataclass(frozen=True, eq=False)
class Costs:
    """`matrices[t, a, b]` scores query symbol a, moved up t semitones, against song symbol b.

    A gap of k positions costs `gap_open + gap_extend * (k - 1)`, and gaps may follow each other.
    """

    matrices: np.ndarray
    gap_open: int
    gap_extend: int

    @cached_property
    def distinct_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The different rows of the matrices, and which of them each (t, a) is. Most repeat 12 times."""
        transpositions, symbols, width = self.matrices.shape
        rows = self.matrices.reshape(transpositions * symbols, width)
        first: dict[bytes, int] = {}
        same = np.array([first.setdefault(row.tobytes(), index) for index, row in enumerate(rows)], np.intp)
        kept, which = np.unique(same, return_inverse=True)
        return rows[kept], which.reshape(transpositions, symbols)


def best_scores(queries: Ragged, songs: Ragged, costs: Costs, rows: np.ndarray | None = None) -> np.ndarray:
    """(queries, songs): the best score over the transpositions. `rows` picks among the songs."""
    patterns = costs.distinct_rows[1][:, queries.values]
    return _Job(patterns, queries.offsets, songs, rows, costs).run()


def transposed_scores(
    query: np.ndarray, songs: Ragged, costs: Costs, rows: np.ndarray | None = None
) -> np.ndarray:
    """(transpositions, songs): one query's score in each."""
    patterns = costs.distinct_rows[1][:, query]
    return _Job(patterns.reshape(1, -1), np.arange(len(patterns) + 1) * len(query), songs, rows, costs).run()


def pair_scores(songs: Ragged, costs: Costs) -> np.ndarray:
    """Every pair i < j once, in the order of scipy's `pdist`. The costs must be symmetric."""
    order = np.argsort(songs.lengths, kind="stable")
    ordered = songs.take(order)
    patterns = costs.distinct_rows[1][:, ordered.values]
    scores = _Job(patterns, ordered.offsets, ordered, None, costs).run(triangle=True)
    places = np.argsort(order)
    first, second = (places[index] for index in np.triu_indices(len(songs), 1))
    return scores[np.minimum(first, second), np.maximum(first, second)]


class _Job:
    def __init__(
        self, patterns: np.ndarray, offsets: np.ndarray, songs: Ragged, rows: np.ndarray | None, costs: Costs
    ) -> None:
        all_rows = costs.distinct_rows[0]
        used = np.bincount(patterns.ravel(), minlength=len(all_rows)) > 0
        self.scores = all_rows[used]
        self.patterns = np.ascontiguousarray((np.cumsum(used) - 1)[patterns])
        self.offsets, self.songs = offsets, songs
        self.rows = np.arange(len(songs)) if rows is None else np.ascontiguousarray(rows, np.int64)
        self.lengths = songs.lengths if rows is None else songs.lengths[self.rows]
        self.gap_open = int(costs.gap_open) or None
        self.gap_extend = int(costs.gap_extend) if costs.gap_extend < costs.gap_open else None
        self.out = np.zeros((len(offsets) - 1, len(self.rows)), np.int64)

    def run(self, triangle: bool = False) -> np.ndarray:
        if not (self.scores.size and self.out.size):
            return self.out
        columns = np.arange(len(self.rows))
        if np.any(self.lengths[1:] < self.lengths[:-1]):
            columns = np.argsort(np.minimum(self.lengths, 0xFFFF).astype(np.uint16), kind="stable")
        widths = self._widths(columns)
        self._execute(widths[0], self._all_tasks(widths[0], triangle), columns)
        for width in widths[1:]:
            if self.out.min() != SATURATED:
                break
            queries, again = np.nonzero(self.out == SATURATED)
            again = again[np.lexsort((self.lengths[again], queries))]
            self._execute(width, self._retry_tasks(width, queries), again)
        return self.out

    def _widths(self, columns: np.ndarray) -> list[type]:
        """The types that hold the costs, less 8 bits if a sample shows that most pairs outgrow them."""
        largest = max(int(np.abs(self.scores).max()), self.gap_open or 0)
        widths: list[type] = [width for width in _WIDTHS if largest <= np.iinfo(width).max]
        query_lengths = np.diff(self.offsets)
        if widths[0] is not np.int8 or int(self.scores.max()) * query_lengths.max() < 255:
            return widths
        if self.out.size < 8 * VECTOR_BYTES:
            return widths[1:]
        typical = int(np.argsort(query_lengths)[len(query_lengths) // 2])
        sample = columns[:: -(-len(columns) // VECTOR_BYTES)].copy()
        self._execute(np.int8, np.array([[typical, typical + 1, 0, len(sample)]]), sample)
        outgrown = np.mean(self.out[typical, sample] == SATURATED)
        self.out[typical, sample] = 0
        return widths[1:] if outgrown > 0.3 else widths

    def _all_tasks(self, width: type, triangle: bool) -> np.ndarray:
        queries, count = self.out.shape
        # A profile with many rows takes more queries to repay its making.
        group = self.offsets[:-1] * len(self.patterns) // max(_CHORDS_A_GROUP, 48 * len(self.scores))
        edges = [*np.flatnonzero(np.diff(group, prepend=-1)).tolist(), queries]
        lanes = _lanes(width)
        step = lanes * max(1, count // (lanes * thread_count() * _PIECES_A_THREAD))
        tasks = np.array(
            [
                (first, last, start, min(start + step, count))
                for start in range(0, count, step)
                for first, last in pairwise(edges)
            ]
        )
        if triangle:
            tasks[:, 1] = np.minimum(tasks[:, 1], tasks[:, 3] - 1)
        return tasks[tasks[:, 0] < tasks[:, 1]]

    def _retry_tasks(self, width: type, queries: np.ndarray) -> np.ndarray:
        """One task for each batch of one query's saturated songs."""
        place = np.arange(len(queries)) - np.searchsorted(queries, queries)
        starts = np.flatnonzero(place % _lanes(width) == 0)
        return np.column_stack((queries[starts], queries[starts] + 1, starts, [*starts[1:], len(queries)]))

    def _execute(self, width: type, tasks: np.ndarray, columns: np.ndarray) -> None:
        tile = TILE_BYTES // np.dtype(width).itemsize
        rows, symbols = self.scores.shape
        table: np.ndarray = np.full((symbols + 1, -(-rows // tile) * tile), np.iinfo(width).min, width)
        table[:symbols, :rows] = self.scores.T
        patterns = (self.patterns * (COLUMNS * _lanes(width))).astype(np.uint32)
        chords = (self.offsets[tasks[:, 1]] - self.offsets[tasks[:, 0]]) * len(patterns)
        cells = chords * (tasks[:, 3] - tasks[:, 2]) * self.lengths[columns[tasks[:, 3] - 1]]
        pieces = min(len(tasks), int(cells.sum()) // _CELLS_A_THREAD + 1, thread_count() * _PIECES_A_THREAD)
        tasks = tasks[np.argsort(-cells)]  # The longest first, so that threads finish together.

        def work(piece: int) -> None:
            score_tasks(
                tasks[piece::pieces].copy(), table, patterns, self.offsets,
                self.songs.values, self.songs.offsets, self.rows, columns,
                self.gap_open, self.gap_extend, self.out,
            )  # fmt: skip

        map_threads(work, range(pieces))


def _lanes(width: type) -> int:
    return VECTOR_BYTES // np.dtype(width).itemsize
