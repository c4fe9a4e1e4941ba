"""Every place where a song matches a progression as well as it does anywhere."""

from typing import NamedTuple

import numpy as np

from chordtool.align.scores import Costs
from chordtool.collection import Collection
from chordtool.jit import kernel
from chordtool.search.match import Track
from chordtool.threads import map_ranges

HAS_NOTES, IS_SAME = 1, 2

# A cell packs its score, then what settles ties between alignments, then where its alignment began.
_START_BITS, _COUNT_BITS = 20, 10
_SAME_AT = _START_BITS
_NOTES_AT = _SAME_AT + _COUNT_BITS
_SCORE_AT = _NOTES_AT + _COUNT_BITS


class Occurrences(NamedTuple):
    """For each song: its best occurrence, the earliest of equals, and the share of its time in any."""

    transpose: np.ndarray
    start: np.ndarray  # among the song's changes
    stop: np.ndarray
    with_notes: np.ndarray  # how many typed chords have all their notes there
    same: np.ndarray  # how many are there exactly
    share: np.ndarray


def find_occurrences(
    query: Track,
    agreement: np.ndarray,
    songs: Collection,
    triads: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    costs: Costs,
) -> Occurrences:
    """`scores` is (12, rows), under `costs`, whose gaps are linear.

    `agreement[t, typed chord, label]` holds HAS_NOTES and IS_SAME.
    """
    found = np.zeros((len(rows), 5), np.int64)
    columns = songs.codes.offsets, songs.codes.values, songs.starts.values, songs.ends.values

    def piece(start: int, stop: int) -> None:
        _scan(
            query.symbols, query.chords, agreement, costs.matrices, costs.gap_open,
            *columns, triads, rows, scores, start, stop, found,
        )  # fmt: skip

    map_ranges(piece, len(rows), 2048)
    transpose, cell, stop, covered, total = found.T
    counts = (1 << _COUNT_BITS) - 1
    start = cell & (1 << _START_BITS) - 1
    share = covered / np.maximum(total, 1)
    return Occurrences(transpose, start, stop, cell >> _NOTES_AT & counts, cell >> _SAME_AT & counts, share)


@kernel
def _scan(
    query: np.ndarray,
    typed_of: np.ndarray,
    agreement: np.ndarray,
    matrices: np.ndarray,
    gap: int,
    offsets: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    triads: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    first: int,
    last: int,
    found: np.ndarray,
) -> None:
    room, best_match = 1, matrices.max()
    for place in range(first, last):
        room = max(room, offsets[rows[place] + 1] - offsets[rows[place]] + 1)
    runs, lengths = np.empty(room, np.int64), np.empty(room, np.int64)
    covered, cells = np.empty(room, np.bool_), np.empty(len(query), np.int64)
    for place in range(first, last):
        count, previous = 0, -1
        for chord in range(offsets[rows[place]], offsets[rows[place] + 1]):
            triad = triads[codes[chord]]
            if triad >= 0:
                if triad != previous:
                    runs[count], lengths[count], covered[count] = chord, 0, False
                    count, previous = count + 1, triad
                lengths[count - 1] += ends[chord] - starts[chord]
        runs[count] = offsets[rows[place] + 1]

        target = 0
        for shift in range(12):
            target = max(target, scores[shift, place])
        for shift in range(12):
            if scores[shift, place] < target:
                continue
            cells[:] = 0
            # Only cells that can still reach the target are filled: for a whole match, one or two a column.
            latest_start, deepest = (best_match * len(query) - target) // best_match, -1
            for j in range(count):
                triad = triads[codes[runs[j]]]
                corner = above = 0
                reach, deepest = max(latest_start, deepest + 1), -1
                for i in range(len(query)):
                    if i > reach and not above:
                        break
                    score = int(matrices[shift, query[i], triad])
                    cell = (corner if corner >> _SCORE_AT else j) + (score << _SCORE_AT)
                    if score > 0:
                        cell += _agreement_counts(
                            agreement, shift, typed_of[i, 0], typed_of[i, 1], codes, runs[j], runs[j + 1]
                        )
                    corner = cells[i]
                    above = max(cell, max(corner, above) - (gap << _SCORE_AT), 0)
                    if (above >> _SCORE_AT) + best_match * (len(query) - 1 - i) < target:
                        above = 0
                    cells[i], deepest = above, i if above else deepest
                    if above >> _SCORE_AT == target:
                        covered[above & (1 << _START_BITS) - 1 : j + 1] = True
                        ours, best = above >> _START_BITS, found[place, 1] >> _START_BITS
                        if ours > best or (ours == best and j + 1 < found[place, 2]):
                            found[place, 0], found[place, 1], found[place, 2] = shift, above, j + 1
        for j in range(count):
            found[place, 3] += lengths[j] * covered[j]
            found[place, 4] += lengths[j]


@kernel(inline="always")
def _agreement_counts(
    agreement: np.ndarray,
    shift: int,
    first_typed: int,
    last_typed: int,
    codes: np.ndarray,
    start: int,
    stop: int,
) -> int:
    """Counts the typed chords of one triad that a song's run on it has; exact ones must come in order."""
    counts, after = 0, start
    for typed in range(first_typed, last_typed + 1):
        has_notes = is_same = 0
        for chord in range(start, stop):
            flags = agreement[shift, typed, codes[chord]]
            has_notes |= flags & HAS_NOTES
            if flags & IS_SAME and not is_same and chord >= after:
                is_same, after = 1, chord + 1
        counts += has_notes << _NOTES_AT | is_same << _SAME_AT
    return counts
