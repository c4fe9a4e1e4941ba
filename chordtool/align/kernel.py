"""The vector Smith-Waterman kernel. `scores` prepares its arguments.

Each lane holds its own song. Songs advance four chords at a time: the scores of those chords against
every query symbol are looked up once (the profile), then each query runs down the four columns in
registers. Zero is stored as the type's minimum, so saturation does the clamp at zero.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from chordtool.align.vectors import (
    TILE_BYTES,
    VECTOR_BYTES,
    gather_tile,
    load,
    maximum,
    minus,
    plus,
    splat,
    store,
)
from chordtool.jit import kernel

COLUMNS = 4

# The sweeps do no allocation, so they need no reference counting.
_inner = register_jitable(_nrt=False, forceinline=True)


@_inner
def _sweep_free(profile: Any, pattern: Any, state: Any, at: int, lanes: int, zero: Any) -> Any:
    """With gaps that cost nothing, scores never fall, so the last cell is the best."""
    h0 = h1 = h2 = h3 = corner = zero
    for i in range(len(pattern)):
        row, left = pattern[i], load(state, at)
        n0 = maximum(maximum(plus(corner, load(profile, row)), h0), left)
        n1 = maximum(maximum(plus(h0, load(profile, row + lanes)), h1), n0)
        n2 = maximum(maximum(plus(h1, load(profile, row + 2 * lanes)), h2), n1)
        n3 = maximum(maximum(plus(h2, load(profile, row + 3 * lanes)), h3), n2)
        corner, h0, h1, h2, h3 = left, n0, n1, n2, n3
        store(state, at, h3)
        at += lanes
    return h3


@_inner
def _sweep_linear(profile: Any, pattern: Any, state: Any, at: int, lanes: int, zero: Any, gap: Any) -> Any:
    h0 = h1 = h2 = h3 = corner = best = zero
    for i in range(len(pattern)):
        row, left = pattern[i], load(state, at)
        n0 = maximum(plus(corner, load(profile, row)), minus(maximum(h0, left), gap))
        beside1 = maximum(h1, n0)
        n1 = maximum(plus(h0, load(profile, row + lanes)), minus(beside1, gap))
        n2 = maximum(plus(h1, load(profile, row + 2 * lanes)), minus(maximum(h2, n1), gap))
        beside3 = maximum(h3, n2)
        n3 = maximum(plus(h2, load(profile, row + 3 * lanes)), minus(beside3, gap))
        # Those two already cover two cells each, which halves the cost of keeping the best.
        best = maximum(best, maximum(beside1, beside3))
        corner, h0, h1, h2, h3 = left, n0, n1, n2, n3
        store(state, at, h3)
        at += lanes
    return maximum(best, maximum(h1, h3))


@_inner
def _affine_cell(matched: Any, across: Any, down: Any, gap_open: Any, gap_extend: Any) -> Any:
    """A cell's score, and the scores of gaps that go on from it across and down."""
    score = maximum(maximum(matched, down), across)
    opened = minus(score, gap_open)
    return score, maximum(minus(across, gap_extend), opened), maximum(minus(down, gap_extend), opened)


@_inner
def _sweep_affine(
    profile: Any, pattern: Any, state: Any, at: int, lanes: int, zero: Any, gap_open: Any, gap_extend: Any
) -> Any:
    h0 = h1 = h2 = f0 = f1 = f2 = f3 = corner = best = zero
    for i in range(len(pattern)):
        row, e = pattern[i], load(state, at + lanes)
        matched = plus(corner, load(profile, row))
        corner = load(state, at)
        after0 = plus(h0, load(profile, row + lanes))
        h0, e, f0 = _affine_cell(matched, e, f0, gap_open, gap_extend)
        after1 = plus(h1, load(profile, row + 2 * lanes))
        h1, e, f1 = _affine_cell(after0, e, f1, gap_open, gap_extend)
        after2 = plus(h2, load(profile, row + 3 * lanes))
        h2, e, f2 = _affine_cell(after1, e, f2, gap_open, gap_extend)
        h3, e, f3 = _affine_cell(after2, e, f3, gap_open, gap_extend)
        best = maximum(maximum(best, maximum(h0, h1)), maximum(h2, h3))
        store(state, at, h3)
        store(state, at + lanes, e)
        at += 2 * lanes
    return best


@_inner
def _look_up(
    profile: Any, table: Any, symbols: Any, bounds: Any, column: int, picks: Any, lanes: int
) -> None:
    """Fills the profile for four columns. A song that has ended takes the table's last row, the padding."""
    width = table.shape[1]
    for lane in range(lanes):
        start, stop = np.uintp(bounds[lane, 0] + column), np.uintp(bounds[lane, 1])
        base = bounds[lane, 2]
        if start + np.uintp(COLUMNS) <= stop:
            for k in range(COLUMNS):
                picks[k, lane] = (base + symbols[start + np.uintp(k)]) * width
        else:
            for k in range(COLUMNS):
                at = start + np.uintp(k)
                picks[k, lane] = (base + symbols[at] if at < stop else len(table) - 1) * width
    for k in range(COLUMNS):
        for skip in range(0, width, TILE_BYTES * lanes // VECTOR_BYTES):
            gather_tile(profile, (skip * COLUMNS + k) * lanes, COLUMNS * lanes, table, skip, picks, k * lanes)


@register_jitable
def _vectors(count: int, like: Any) -> Any:
    """Room for `count` vectors, none of which straddles a cache line."""
    room = np.empty((count + 1) * VECTOR_BYTES // like.itemsize, like.dtype)
    skip = (VECTOR_BYTES - np.intp(room.ctypes.data % VECTOR_BYTES)) // like.itemsize
    return room[skip : skip + count * VECTOR_BYTES // like.itemsize]


@kernel
def score_tasks(
    tasks: np.ndarray,
    table: np.ndarray,
    patterns: np.ndarray,
    pattern_offsets: np.ndarray,
    symbols: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    bases: np.ndarray,
    columns: np.ndarray,
    gap_open: int | None,
    gap_extend: int | None,
    out: np.ndarray,
) -> None:
    """Writes `out[query, column]`: the best score against song `rows[column]`.

    Where the type is too narrow, it writes minus a mask of the transpositions that saturated.
    bases: empty, or for each column a number to add to its song's symbols.
    tasks: (n, 4); each is a range of queries and a range of `columns`, best sorted by song length.
    table: (song symbols + 1, profile rows) scores, in the integer type to compute in.
    patterns: (transpositions, all queries' chords), as offsets into the profile.
    gap_open is None where gaps are free, and gap_extend where they cost gap_open a position.
    """
    lanes = VECTOR_BYTES // (np.iinfo(table.dtype).bits // 8)
    least, most = np.iinfo(table.dtype).min, np.iinfo(table.dtype).max
    zero = splat(table, least)
    per_chord = 1 if gap_extend is None else 2
    profile = _vectors(table.shape[1] * COLUMNS, table)
    overall = _vectors(1, table)
    picks = np.empty((COLUMNS, lanes), np.intp)
    bounds = np.zeros((lanes, 3), np.intp)
    for task in range(len(tasks)):
        first_query, last_query = tasks[task, 0], tasks[task, 1]
        chords = pattern_offsets[last_query] - pattern_offsets[first_query]
        state = _vectors(chords * len(patterns) * per_chord, table)
        best = _vectors((last_query - first_query) * len(patterns), table)
        for batch in range(tasks[task, 2], tasks[task, 3], lanes):
            used = min(lanes, tasks[task, 3] - batch)
            longest = 0
            for lane in range(lanes):
                picked = columns[batch + min(lane, used - 1)]
                row = rows[picked]
                bounds[lane, 2] = bases[picked] if len(bases) else 0
                bounds[lane, 0], bounds[lane, 1] = offsets[row], offsets[row + 1]
                longest = max(longest, offsets[row + 1] - offsets[row])
            for at in range(0, len(state), lanes):
                store(state, at, zero)
            for at in range(0, len(best), lanes):
                store(best, at, zero)
            for column in range(0, longest, COLUMNS):
                _look_up(profile, table, symbols, bounds, column, picks, lanes)
                _sweep_queries(
                    profile, patterns, pattern_offsets, first_query, last_query,
                    state, best, lanes, zero, gap_open, gap_extend,
                )  # fmt: skip
            for query in range(first_query, last_query):
                at, found = (query - first_query) * len(patterns) * lanes, zero
                for transposition in range(len(patterns)):
                    found = maximum(found, load(best, at + transposition * lanes))
                store(overall, 0, found)
                for lane in range(used):
                    score = overall[lane] - least
                    if overall[lane] == most:
                        score = 0
                        for transposition in range(len(patterns)):
                            score -= (best[at + transposition * lanes + lane] == most) << transposition
                    out[query, columns[batch + lane]] = score


@_inner
def _sweep_queries(
    profile: Any,
    patterns: Any,
    pattern_offsets: Any,
    first_query: int,
    last_query: int,
    state: Any,
    best: Any,
    lanes: int,
    zero: Any,
    gap_open: int | None,
    gap_extend: int | None,
) -> None:
    """numba keeps only the branch that the gaps' types select."""
    at = best_at = 0
    for query in range(first_query, last_query):
        start, stop = pattern_offsets[query], pattern_offsets[query + 1]
        for transposition in range(len(patterns)):
            pattern = patterns[transposition, start:stop]
            if gap_open is None:
                swept = _sweep_free(profile, pattern, state, at, lanes, zero)
            elif gap_extend is None:
                swept = _sweep_linear(profile, pattern, state, at, lanes, zero, splat(state, gap_open))
            else:
                opening, extending = splat(state, gap_open), splat(state, gap_extend)
                swept = _sweep_affine(profile, pattern, state, at, lanes, zero, opening, extending)
                at += len(pattern) * lanes
            at += len(pattern) * lanes
            store(best, best_at, maximum(load(best, best_at), swept))
            best_at += lanes
