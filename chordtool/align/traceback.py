"""Where one pair aligns. Scalar code, for the few songs that are reported."""

from dataclasses import dataclass

import numpy as np

from chordtool.align.scores import Costs
from chordtool.jit import kernel

_MATCH, _ACROSS, _DOWN, _ACROSS_GOES_ON, _DOWN_GOES_ON = 0, 1, 2, 4, 8
_NO_MOVES = np.empty((0, 0), np.uint8)


@dataclass(frozen=True)
class Alignment:
    score: int
    transpose: int  # which of the costs' matrices
    query: slice
    song: slice


def align(query: np.ndarray, song: np.ndarray, costs: Costs, transpose: int | None = None) -> Alignment:
    """The best local alignment, in linear memory. Ties go to the lowest transposition, then the earliest."""
    gaps = costs.gap_open, costs.gap_extend
    tried = range(len(costs.matrices)) if transpose is None else [transpose]
    ends = {shift: _fill(costs.matrices[shift], query, song, *gaps, _NO_MOVES) for shift in tried}
    transpose = max(ends, key=lambda shift: ends[shift][0])
    score, query_stop, song_stop = ends[transpose]
    backwards = query[:query_stop][::-1].copy(), song[:song_stop][::-1].copy()
    _, query_length, song_length = _fill(costs.matrices[transpose], *backwards, *gaps, _NO_MOVES)
    return Alignment(
        score,
        transpose,
        slice(query_stop - query_length, query_stop),
        slice(song_stop - song_length, song_stop),
    )


def path(
    query: np.ndarray, song: np.ndarray, costs: Costs, alignment: Alignment
) -> list[tuple[int | None, int | None]]:
    """The alignment's columns, as positions in the query and the song; None is a gap."""
    query, song = query[alignment.query], song[alignment.song]
    moves = np.empty((len(song), len(query)), np.uint8)
    _fill(costs.matrices[alignment.transpose], query, song, costs.gap_open, costs.gap_extend, moves)
    columns = []
    i, j, in_gap = len(query) - 1, len(song) - 1, _MATCH
    while i >= 0 and j >= 0:
        cell = int(moves[j, i])
        move = in_gap or cell & (_ACROSS | _DOWN)
        columns.append(
            (
                None if move == _ACROSS else alignment.query.start + i,
                None if move == _DOWN else alignment.song.start + j,
            )
        )
        goes_on = cell & (_ACROSS_GOES_ON if move == _ACROSS else _DOWN_GOES_ON)
        in_gap = move if goes_on else _MATCH
        i, j = i - (move != _ACROSS), j - (move != _DOWN)
    return columns[::-1]


@kernel
def _fill(
    matrix: np.ndarray, query: np.ndarray, song: np.ndarray, gap_open: int, gap_extend: int, moves: np.ndarray
) -> tuple[int, int, int]:
    """The best score and the lengths at which it is first reached. Fills `moves` unless that is empty."""
    scores = np.zeros(len(query), np.int64)
    across = np.zeros(len(query), np.int64)
    best = query_stop = song_stop = 0
    for j in range(len(song)):
        corner = above = down = 0
        for i in range(len(query)):
            matched, corner = corner + matrix[query[i], song[j]], scores[i]
            across_goes_on, down_goes_on = across[i] - gap_extend, down - gap_extend
            across[i] = max(across_goes_on, corner - gap_open)
            down = max(down_goes_on, above - gap_open)
            move = _ACROSS_GOES_ON * (across_goes_on > corner - gap_open)
            move += _DOWN_GOES_ON * (down_goes_on > above - gap_open)
            scores[i] = above = max(matched, across[i], 0, down)
            if moves.size:
                moves[j, i] = move + (
                    _MATCH if above == matched else _ACROSS if above == across[i] else _DOWN
                )
            if above > best:
                best, query_stop, song_stop = above, i + 1, j + 1
    return best, query_stop, song_stop
