"""The songs that stand for chance: a sample of the store, filled up with made-up ones if it is small."""

from copy import copy

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.collection import Collection
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.match import best_first
from chordtool.search.triads import triads_of
from chordtool.search.versions.made_up import made_up_songs
from chordtool.search.versions.views import COARSE_MS, ONLY_ROW, ROUGH_MS, View, trace_view

PANEL_SONGS = 128
_BEST_OF_PANEL = slice(3, 11)  # The very best may be the song itself, or its versions.
_MOST_SPREADS = 4
_SHORTEST_MS, _LONGEST_MS, _HASHED_CHORDS = 60_000, 600_000, 16
_MOST_SHEET_CHORDS = 400
_COPIES_A_SONG = 32  # that are allowed for, on average, when the hashes are cut to the panel's size
_SCORE_DAMPING = 5.0
_WINDOW_STEPS = 20


class Panel:
    """For one view of some songs."""

    def __init__(self, songs: Collection, view: View) -> None:
        self._store, self._view = songs, view
        sample = _without_takes(songs.take(_sample(songs, view)), view)
        self.songs = Collection.join([sample, made_up_songs(PANEL_SONGS - len(sample))])
        self.made_up_share = 1 - len(sample) / PANEL_SONGS
        self._steps = view.steps(self.songs, ROUGH_MS, np.arange(PANEL_SONGS))
        self.own_hubness = self._measure_hubness(self._steps)
        self._hubness = np.full(len(songs), np.nan, np.float32)

    def for_songs(self, songs: Collection) -> "Panel":
        """The same panel, beside other songs."""
        panel = copy(self)
        panel._store, panel._hubness = songs, np.full(len(songs), np.nan, np.float32)
        return panel

    def hubness(self, rows: np.ndarray) -> np.ndarray:
        """How much each song resembles everything. Measured when first wanted, so indexing pays nothing."""
        unknown = rows[np.isnan(self._hubness[rows])]
        self._hubness[unknown] = self._measure_hubness(self._view.steps(self._store, ROUGH_MS, unknown))
        return self._hubness[rows]

    def rough_leads(self, query: Collection, rows: np.ndarray) -> np.ndarray:
        """The songs' leads by one quick alignment alone."""
        ours, theirs = (
            self._view.steps(query, ROUGH_MS, ONLY_ROW),
            self._view.steps(self._store, ROUGH_MS, rows),
        )
        return leads(
            damped(best_scores(ours, Ragged.join([self._steps, theirs]), self._view.lenient.any_key)[0])
        )

    def window_leads(self, query: Collection, rows: np.ndarray) -> np.ndarray:
        """[windows, rows]: how far each song is ahead of the panel's best, in each stretch of the query."""
        view, ours = self._view, self._view.steps(query, COARSE_MS, ONLY_ROW)[0]
        windows = Ragged.of(np.array_split(ours, max(len(ours) // _WINDOW_STEPS, 1)), np.uint16)
        sides = (self.songs, np.arange(PANEL_SONGS)), (self._store, rows)
        scores = best_scores(
            windows,
            Ragged.join([view.steps(songs, COARSE_MS, some) for songs, some in sides]),
            view.lenient.any_key,
        )
        return scores[:, PANEL_SONGS:] - good_by_chance(scores[:, :PANEL_SONGS])[:, None]

    def _measure_hubness(self, steps: Ragged) -> np.ndarray:
        scores = best_scores(steps, self._steps, self._view.lenient.any_key)
        return good_by_chance(damped(scores)).astype(np.float32)


def leads(totals: np.ndarray) -> np.ndarray:
    """How far the songs that follow the panel's are ahead of its best."""
    return totals[PANEL_SONGS:] - good_by_chance(totals[:PANEL_SONGS])


def damped(scores: np.ndarray) -> np.ndarray:
    """Scores are compared by their ratios, except the smallest."""
    return np.log(scores + _SCORE_DAMPING)


def good_by_chance(panel_scores: np.ndarray) -> np.ndarray:
    """What the luckiest unrelated songs score, from scores against the panel along the last axis."""
    ordered = -np.sort(-panel_scores)
    # In a store full of one song's versions the best are not chance, but the lower half still shows it.
    middle, low = ordered[..., PANEL_SONGS // 2], ordered[..., PANEL_SONGS * 5 // 6]
    return np.minimum(ordered[..., _BEST_OF_PANEL].mean(axis=-1), middle + _MOST_SPREADS * (middle - low))


def _sample(songs: Collection, view: View) -> np.ndarray:
    """Rows picked by a hash of their music, so neither insertion order nor names matter.

    A clip, a DJ set or a drone cannot stand for other songs.
    """
    starts, ends = songs.bounds_ms(np.arange(len(songs)))
    usual = songs.timed & (ends - starts >= _SHORTEST_MS) & (ends - starts <= _LONGEST_MS)
    if not view.timed:
        usual |= songs.codes.lengths <= _MOST_SHEET_CHORDS
    if view is trace_view():
        usual &= songs.traces.lengths > 0
    hashes = _hashes(
        songs.codes.offsets, songs.codes.values, songs.ends.values, triads_of(songs.labels), usual
    )
    rows = best_first(hashes, songs.id_ranks, _COPIES_A_SONG * PANEL_SONGS)
    return rows[np.unique(hashes[rows], return_index=True)[1][-PANEL_SONGS:]]


def _without_takes(songs: Collection, view: View) -> Collection:
    """Less each song that is very like an earlier one: takes of one song are not chance to each other."""
    steps = view.steps(songs, ROUGH_MS, np.arange(len(songs)))
    scores = best_scores(steps, steps, view.lenient.any_key)
    own = np.diagonal(scores)
    alike = scores > view.take_share * np.sqrt(np.outer(own, own))
    return songs.take(np.flatnonzero(~np.tril(alike, -1).any(axis=1)))


@kernel
def _hashes(
    offsets: np.ndarray, codes: np.ndarray, ends: np.ndarray, triads: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Of each wanted song's opening. 0 for the others, and for those with too few chords."""
    hashes = np.zeros(len(wanted), np.int64)
    for row in range(len(wanted)):
        start, stop = offsets[row], offsets[row + 1]
        if wanted[row] and stop - start >= _HASHED_CHORDS:
            mixed = np.uint64(stop - start)
            for chord in range(start, start + _HASHED_CHORDS):
                mixed += np.uint64(ends[chord] * 32 + triads[codes[chord]] + 1)
                mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            hashes[row] = mixed >> np.uint64(1)
    return hashes
