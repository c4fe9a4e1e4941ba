"""Picks, by two plain alignments, the few songs that are worth a close look."""

import numpy as np

from chordtool.align.scores import Costs, best_scores
from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.ragged import Ragged
from chordtool.search.match import best_first
from chordtool.search.triads import triads_of
from chordtool.search.versions.evidence import CHANGE_COSTS
from chordtool.search.versions.panel import damped
from chordtool.search.versions.views import ONLY_ROW, Comparison, trace_view

SHORTLIST = 160
_BY_CHANGES_ALONE = 24  # These places go to songs that may be at a very different tempo.
_SONGS_AT_ONCE = 65_536  # Steps are made as they are needed, not kept.
_STEPS_WEIGHT = 2  # against the changes' 1
# A longer song has more chances: scores grow about as this power of its length plus a few symbols.
_LENGTH_POWER, _ADDED_LENGTH = 0.3, 25


def shortlist(comparison: Comparison, songs: Collection, rows: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of the rows, or SHORTLIST if that is more. The first SHORTLIST do not depend on it."""
    query, view, _ = comparison
    step_ms = comparison.step_ms if comparison.is_excerpt else view.shortlist_step_ms
    our_changes, our_steps = changes(query, triads_of(query.labels)), view.steps(query, step_ms, ONLY_ROW)
    by_changes, by_steps = np.zeros((2, len(rows)))
    for start in range(0, len(rows), _SONGS_AT_ONCE):
        part = slice(start, start + _SONGS_AT_ONCE)
        by_changes[part] = _scores(
            our_changes, changes(songs, triads_of(songs.labels), rows[part]), CHANGE_COSTS
        )
        if view.timed:
            by_steps[part] = _scores(our_steps, view.steps(songs, step_ms, rows[part]), view.lenient.any_key)
    tie_breaks = songs.id_ranks[rows]
    totals = by_steps if view is trace_view() else by_changes + _STEPS_WEIGHT * by_steps
    totals[best_first(by_changes, tie_breaks, _BY_CHANGES_ALONE)] = np.inf
    return rows[best_first(totals, tie_breaks, max(count, SHORTLIST))]


def _scores(query: Ragged, songs: Ragged, costs: Costs) -> np.ndarray:
    """Alignment scores, allowing for each song's length, on a log scale. 0 where nothing aligns."""
    scores = best_scores(query, songs, costs)[0]
    allowance = _LENGTH_POWER * np.log((songs.lengths + _ADDED_LENGTH) / np.iinfo(np.int32).max)
    return np.where(scores > 0, np.round(damped(scores) - allowance, 6), 0)
