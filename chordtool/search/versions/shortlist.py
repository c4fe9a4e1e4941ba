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
from chordtool.search.versions.views import ONLY_ROW, Comparison

SHORTLIST = 96
_BY_CHANGES_ALONE = 16  # These places go to songs that may be at a very different tempo.
_SONGS_AT_ONCE = 65_536  # Steps are made as they are needed, not kept.
_STEPS_WEIGHT = 2  # against the changes' 1
# A longer song has more chances: scores grow about as this power of its length plus a few symbols.
_SONG_POWER, _EXCERPT_POWER, _ADDED_LENGTH = 0.5, 0.15, 25
_LONGEST_COUNTED = 600  # symbols, past which a song is an album or a mix


def shortlist(
    comparison: Comparison,
    songs: Collection,
    rows: np.ndarray,
    count: int,
    by_changes_alone: int = _BY_CHANGES_ALONE,
) -> np.ndarray:
    """Up to `count` of the rows. Those that come first do not depend on it."""
    query, view = comparison.query, comparison.view
    power = _EXCERPT_POWER if comparison.is_excerpt else _SONG_POWER
    our_changes = changes(query, triads_of(query.labels))
    our_steps = view.steps(query, comparison.step_ms, ONLY_ROW)
    by_changes, by_steps = np.zeros((2, len(rows)))
    for start in range(0, len(rows), _SONGS_AT_ONCE):
        part = slice(start, start + _SONGS_AT_ONCE)
        if comparison.trusts_chords:
            theirs = changes(songs, triads_of(songs.labels), rows[part])
            by_changes[part] = _scores(our_changes, theirs, CHANGE_COSTS, power)
        if view.timed:
            theirs = view.steps(songs, comparison.step_ms, rows[part])
            by_steps[part] = _scores(our_steps, theirs, view.lenient.any_key, power)
    tie_breaks = songs.id_ranks[rows]
    totals = by_changes + _STEPS_WEIGHT * by_steps
    if by_changes_alone:
        totals[best_first(by_changes, tie_breaks, by_changes_alone)] = np.inf
    return rows[best_first(totals, tie_breaks, count)]


def _scores(query: Ragged, songs: Ragged, costs: Costs, power: float) -> np.ndarray:
    """Alignment scores on a log scale, with a positive bonus for shortness. 0 where nothing aligns."""
    scores = best_scores(query, songs, costs)[0]
    shortness = power * np.log(
        np.iinfo(np.int32).max / (np.minimum(songs.lengths, _LONGEST_COUNTED) + _ADDED_LENGTH)
    )
    return np.where(scores > 0, np.round(damped(scores) + shortness, 6), 0)
