"""Best local alignment scores of many queries against many songs, on all cores.

Sequences are Ragged arrays of uint16 symbols. Work starts in the narrowest integers that suit it,
and the transpositions of pairs that saturate them are done again one width up.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chordtool.align.kernel import COLUMNS, score_tasks
from chordtool.align.vectors import TILE_BYTES, VECTOR_BYTES
from chordtool.ragged import Ragged
from chordtool.threads import map_threads, thread_count

_WIDTHS = (np.int8, np.int16, np.int32, np.int64)
_CHORDS_A_GROUP = 4096  # of queries, times transpositions: their running scores stay in the cache
_CELLS_A_THREAD = 10**7  # Less work than this does not repay starting one.
_PIECES_A_THREAD = 16
_NO_BASES = np.empty(0, np.int64)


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
    return _Job(*costs.distinct_rows, queries, songs, rows, costs).run()


def transposed_scores(
    query: np.ndarray, songs: Ragged, costs: Costs, rows: np.ndarray | None = None
) -> np.ndarray:
    """(transpositions, songs): one query's score in each."""
    scores, which = costs.distinct_rows
    queries = Ragged(which[:, query].ravel(), np.arange(len(which) + 1) * len(query))
    return _Job(scores, np.arange(len(scores))[None], queries, songs, rows, costs).run()


def pair_scores(songs: Ragged, costs: Costs) -> np.ndarray:
    """Every pair i < j once, in the order of scipy's `pdist`. The costs must be symmetric."""
    order = np.argsort(songs.lengths, kind="stable")
    ordered = songs.take(order)
    scores = _Job(*costs.distinct_rows, ordered, ordered, None, costs).run(triangle=True)
    places = np.argsort(order)
    first, second = (places[index] for index in np.triu_indices(len(songs), 1))
    return scores[np.maximum(first, second), np.minimum(first, second)]


class _Job:
    """`scores[which[t, a], b]` scores query symbol a, in transposition t, against song symbol b."""

    def __init__(
        self,
        scores: np.ndarray,
        which: np.ndarray,
        queries: Ragged,
        songs: Ragged,
        rows: np.ndarray | None,
        costs: Costs,
        bases: np.ndarray = _NO_BASES,
    ) -> None:
        used = np.zeros(len(scores), bool)
        used[which[:, np.bincount(queries.values, minlength=which.shape[1]) > 0]] = True
        self.scores, self.which = scores[used], (np.cumsum(used) - 1)[which]
        self.queries, self.songs, self.costs, self.bases = queries, songs, costs, bases
        self.rows = np.arange(len(songs)) if rows is None else np.ascontiguousarray(rows, np.int64)
        self.lengths = songs.lengths if rows is None else songs.lengths[self.rows]
        self.out = np.zeros((len(queries), len(self.rows)), np.int64)

    def run(self, triangle: bool = False, widths: list[type] | None = None) -> np.ndarray:
        if not (self.scores.size and self.out.size):
            return self.out
        columns = np.arange(len(self.rows))
        if np.any(self.lengths[1:] < self.lengths[:-1]):
            columns = np.argsort(np.minimum(self.lengths, 0xFFFF).astype(np.uint16), kind="stable")
        first, *wider = widths or self._widths(columns)
        self._execute(first, self._tasks(first, triangle), columns)
        saturated = np.flatnonzero(self.out.min(axis=1) < 0)
        map_threads(lambda query: self._redo(query, wider), saturated.tolist())
        return self.out

    def _redo(self, query: int, widths: list[type]) -> None:
        """Here the songs are transposed rather than the query, so one batch serves all transpositions."""
        columns = np.flatnonzero(self.out[query] < 0)
        places, shifts = np.nonzero(self._saturated(self.out[query, columns]))
        symbols, renumbered = np.unique(self.queries[query], return_inverse=True)
        scores = self.scores[self.which[:, symbols].T].reshape(len(symbols), -1)
        bases = shifts * self.scores.shape[1] + (self.bases[columns[places]] if len(self.bases) else 0)
        which, alone = np.arange(len(symbols))[None], Ragged.of([renumbered], np.intp)
        job = _Job(scores, which, alone, self.songs, self.rows[columns[places]], self.costs, bases)
        np.maximum.at(self.out[query], columns[places], job.run(widths=widths)[0])

    def _saturated(self, results: np.ndarray) -> np.ndarray:
        """(results, transpositions)"""
        return np.maximum(-results, 0)[:, None] >> np.arange(len(self.which)) & 1

    def _widths(self, columns: np.ndarray) -> list[type]:
        """The types that hold the costs, less 8 bits if a sample shows that too much would be done twice."""
        largest = max(int(np.abs(self.scores).max()), self.costs.gap_open)
        widths: list[type] = [width for width in _WIDTHS if largest <= np.iinfo(width).max]
        if widths[0] is not np.int8 or int(self.scores.max()) * self.queries.lengths.max() < 255:
            return widths
        if self.out.size < 8 * VECTOR_BYTES:
            return widths[1:]
        typical = int(np.argsort(self.queries.lengths)[len(self.queries) // 2])
        sample = columns[:: -(-len(columns) // VECTOR_BYTES)].copy()
        self._execute(np.int8, np.array([[typical, typical + 1, 0, len(sample)]]), sample)
        outgrown = self._saturated(self.out[typical, sample]).mean()
        self.out[typical, sample] = 0
        return widths[1:] if outgrown > 0.25 else widths

    def _tasks(self, width: type, triangle: bool) -> np.ndarray:
        queries, count = self.out.shape
        # A profile with many rows takes more queries to repay its making.
        group = self.queries.offsets[:-1] * len(self.which) // max(_CHORDS_A_GROUP, 48 * len(self.scores))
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
        if triangle:  # The longer song is the query: batches of long songs are the most uneven.
            tasks[:, 0] = np.maximum(tasks[:, 0], tasks[:, 2] + 1)
        return tasks[tasks[:, 0] < tasks[:, 1]]

    def _execute(self, width: type, tasks: np.ndarray, columns: np.ndarray) -> None:
        tile = TILE_BYTES // np.dtype(width).itemsize
        rows, symbols = self.scores.shape
        table: np.ndarray = np.full((symbols + 1, -(-rows // tile) * tile), np.iinfo(width).min, width)
        table[:symbols, :rows] = self.scores.T
        patterns = (
            (self.which * (COLUMNS * _lanes(width))).astype(np.uint32).take(self.queries.values, axis=1)
        )
        gap_open, gap_extend = int(self.costs.gap_open), int(self.costs.gap_extend)
        chords = (self.queries.offsets[tasks[:, 1]] - self.queries.offsets[tasks[:, 0]]) * len(patterns)
        cells = chords * (tasks[:, 3] - tasks[:, 2]) * self.lengths[columns[tasks[:, 3] - 1]]
        pieces = min(len(tasks), int(cells.sum()) // _CELLS_A_THREAD + 1, thread_count() * _PIECES_A_THREAD)
        tasks = tasks[np.argsort(-cells)]  # The longest first, so that threads finish together.

        def work(piece: int) -> None:
            score_tasks(
                tasks[piece::pieces].copy(), table, patterns, self.queries.offsets,
                self.songs.values, self.songs.offsets, self.rows, self.bases, columns,
                gap_open or None, gap_extend if gap_extend < gap_open else None, self.out,
            )  # fmt: skip

        map_threads(work, range(pieces))


def _lanes(width: type) -> int:
    return VECTOR_BYTES // np.dtype(width).itemsize
