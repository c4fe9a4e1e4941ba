"""Where in the two songs a version matches."""

import numpy as np

from chordtool.align.sequences import change_chords
from chordtool.align.traceback import align
from chordtool.collection import Collection
from chordtool.search.match import Match, Track
from chordtool.search.triads import triads_of
from chordtool.search.versions.chord_steps import SHEET_CHORD_MS
from chordtool.search.versions.views import Comparison, View


def placed(
    comparison: Comparison,
    songs: Collection,
    row: int,
    transpose: int,
    tempo: float,
    score: float,
    expect: float,
) -> Match:
    """The song's best alignment with the query, in the given key and at the given tempo."""
    query, view = comparison.query, comparison.view
    ours = track(query, 0, view, comparison.step_ms)
    theirs = track(songs, row, view, int(comparison.step_ms / tempo))
    costs = view.lenient.any_key
    return Match(ours, theirs, costs, align(ours.symbols, theirs.symbols, costs, transpose), score, expect)


def track(songs: Collection, row: int, view: View, step_ms: int) -> Track:
    symbols = view.steps(songs, step_ms, np.array([row]))[0]
    if view.step_numbers:
        return Track.sampled(songs, row, symbols, view.step_numbers(songs, row, step_ms), step_ms)
    chords = change_chords(songs, triads_of(songs.labels), row)
    return Track(songs, row, symbols, np.repeat(chords, SHEET_CHORD_MS // step_ms, axis=0))
