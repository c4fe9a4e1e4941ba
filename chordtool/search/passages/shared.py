"""Finds the several passages that a query shares with one song."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chordtool.align.scores import transposed_scores
from chordtool.align.traceback import align
from chordtool.collection import Collection
from chordtool.ragged import Ragged
from chordtool.search.match import Match, Track
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import View, comparisons

_SHORTEST_MS = 8000


def shared_passages(
    ours: Track, theirs: Track, view: View, within: slice, transpose: int | None = None
) -> Iterator[Match]:
    """The best alignment of a stretch of our steps, then those of what is left on each side, and so on.

    So each of our steps is in one passage at most, while theirs may come back. The steps are the
    view's finest.
    """
    costs, shortest = view.strict.any_key, _SHORTEST_MS // view.excerpt_step_ms
    song, stretches = Ragged.of([theirs.symbols], np.uint16), [within]
    while stretches:
        stretch = stretches.pop()
        if len(symbols := ours.symbols[stretch]) < shortest:
            continue
        shift = int(transposed_scores(symbols, song, costs).argmax()) if transpose is None else transpose
        found = align(symbols, theirs.symbols, costs, shift)
        start, stop = stretch.start + found.query.start, stretch.start + found.query.stop
        if stop - start >= shortest:
            yield Match(ours, theirs, costs, replace(found, query=slice(start, stop)), found.score)
        if found.score >= view.least_passage_score:
            stretches += slice(stop, stretch.stop), slice(stretch.start, start)


def passage_expect(search: VersionSearch, passage: Match, own_row: int | None) -> float:
    """That of its song, with the query's side of the passage as an excerpt."""
    steps, rows = passage.alignment.query, np.array([passage.song.row])
    judged = search.judge(comparisons(excerpt(passage.query, steps), search.songs, rows, is_excerpt=True))
    return search.expects(np.array([judged[0].log_odds if judged else -np.inf]), own_row)[0]


def excerpt(track: Track, steps: slice) -> Collection:
    """Those steps of a query, as a query."""
    first, last = steps.start, steps.stop - 1
    if track.times is not None:
        return track.songs.section(track.row, track.times[first, 0], track.times[last, 1])
    starts, ends = track.songs.starts[track.row], track.songs.ends[track.row]
    return track.songs.section(track.row, starts[track.chords[first, 0]], ends[track.chords[last, 1]])
