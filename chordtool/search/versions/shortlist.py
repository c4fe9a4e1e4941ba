"""Picks, by two plain alignments, the few songs that are worth a close look."""

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.search.match import best_first
from chordtool.search.triads import triads_of
from chordtool.search.versions.evidence import CHANGE_COSTS, damped
from chordtool.search.versions.model import Model
from chordtool.search.versions.steps import COARSE_MS, steps

SHORTLIST = 160
_BY_CHANGES_ALONE = 24  # These places go to songs that may be at a very different tempo.
_SONGS_AT_ONCE = 65_536  # Steps are made as they are needed, not kept.


def shortlist(
    query: Collection, songs: Collection, rows: np.ndarray, timed: bool, model: Model, count: int
) -> np.ndarray:
    """Up to `count` of the rows, or SHORTLIST if that is more. The first SHORTLIST do not depend on it."""
    our_changes, our_steps = changes(query, triads_of(query.labels)), steps(query, COARSE_MS)
    by_changes, by_both = np.zeros((2, len(rows)))
    for start in range(0, len(rows), _SONGS_AT_ONCE):
        part = slice(start, start + _SONGS_AT_ONCE)
        theirs = changes(songs, triads_of(songs.labels), rows[part])
        by_changes[part] = by_both[part] = _for_length(
            best_scores(our_changes, theirs, CHANGE_COSTS)[0], theirs.lengths
        )
        if timed:
            theirs = steps(songs, COARSE_MS, rows[part])
            by_both[part] += 2 * _for_length(best_scores(our_steps, theirs, model.lenient)[0], theirs.lengths)
    tie_breaks = songs.id_ranks[rows]
    by_both[best_first(by_changes, tie_breaks, _BY_CHANGES_ALONE)] += 100
    return rows[best_first(by_both, tie_breaks, max(count, SHORTLIST))]


def _for_length(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A longer song has more chances. Positive wherever the score is."""
    return np.where(scores > 0, np.round(10 + damped(scores) - 0.3 * np.log(lengths + 25), 6), 0)
