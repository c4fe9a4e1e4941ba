"""Finds the stored songs that are heard in a long recording.

Short windows of it propose songs. The surest window goes first: its best song is followed both ways to
the ends of the passage, and the windows that this covers are not looked at again.
"""

from collections.abc import Iterator

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.ragged import Ragged
from chordtool.search.match import Match
from chordtool.search.passages.rows import Appearance
from chordtool.search.passages.shared import excerpt, passage_expect, shared_passages
from chordtool.search.versions.placing import track
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import COARSE_MS, Comparison, comparisons
from chordtool.song import Song, text_of

DEFAULT_MAX_EXPECT = 0.005
_WINDOW_STEPS = 24
_MOST_SONGS_FOR_OVERLAP = 30_000  # In a larger store the windows do not overlap, which halves the work.
_PROPOSED = 16  # songs for each window
_SCORES_AT_ONCE = 2**22
_MOST_WINDOW_EXPECT = 3  # for a song to be followed beyond the window
_CROSSFADE_MS = 10_000  # by which two passages may overlap
_LONGEST_BREAK_SECONDS = 20  # between two passages of one song that are one appearance


def scan(search: VersionSearch, song: Song, max_expect: float | None = None) -> list[Appearance]:
    """In order. The recording itself, if it is stored, is left out."""
    if not song.timed:
        raise ChordtoolError(f"{song.id}: a chord sheet has no times to scan")
    max_expect = DEFAULT_MAX_EXPECT if max_expect is None else max_expect
    query, own_row = Collection.of([song]), search.songs.find(song.id)
    rows = np.setdiff1d(np.flatnonzero(search.songs.timed), search.songs.rows_of_file(song.id))
    is_taken = np.zeros(int(query.bounds_ms(np.zeros(1, int))[1, 0]) // 1000 + 2, bool)  # each second
    found = [
        appearance
        for comparison, some in comparisons(query, search.songs, rows)
        if comparison.view.timed
        for appearance in _appearances(search, comparison, some, own_row, max_expect, is_taken)
    ]
    return _joined(sorted(found))


def _appearances(
    search: VersionSearch,
    comparison: Comparison,
    rows: np.ndarray,
    own_row: int | None,
    max_expect: float,
    is_taken: np.ndarray,
) -> Iterator[Appearance]:
    view = comparison.view
    ours = track(comparison.query, 0, view, view.excerpt_step_ms)
    assert ours.times is not None
    seconds = ours.times[:, 0] // 1000
    for times, proposed in _proposals(search.songs, comparison, rows):
        window = slice(*np.searchsorted(ours.times[:, 0], times).tolist())
        free = window.start + np.flatnonzero(~is_taken[seconds[window]])
        if 2 * len(free) <= window.stop - window.start:
            continue
        window = slice(int(free[0]), int(free[-1]) + 1)
        best = search.judge(comparisons(excerpt(ours, window), search.songs, proposed))[:1]
        if not best or search.expects(np.array([best[0].log_odds]), own_row)[0] > _MOST_WINDOW_EXPECT:
            continue
        theirs = track(search.songs, best[0].row, view, int(view.excerpt_step_ms / best[0].tempo))
        around = _free_around(
            window, len(theirs.symbols), _CROSSFADE_MS // view.excerpt_step_ms, is_taken, seconds
        )
        passages = shared_passages(ours, theirs, view, around, best[0].transpose)
        passage = next(
            (each for each in passages if _overlap(each.alignment.query, window) >= len(free) / 3), None
        )
        if passage and (expect := passage_expect(search, passage, own_row)) <= max_expect:
            is_taken[seconds[passage.alignment.query]] = True
            yield _appearance(passage, expect)


def _proposals(
    songs: Collection, comparison: Comparison, rows: np.ndarray
) -> list[tuple[tuple[int, int], np.ndarray]]:
    """Each window's start and end in ms, and its best rows. The one whose best stands out most is first."""
    hop = _WINDOW_STEPS // 2 if len(rows) <= _MOST_SONGS_FOR_OVERLAP else _WINDOW_STEPS
    view = comparison.view
    ours = track(comparison.query, 0, view, COARSE_MS)
    length, times = len(ours.symbols), ours.times
    assert times is not None
    windows = [
        slice(start, min(start + _WINDOW_STEPS, length)) for start in range(0, max(length - hop // 2, 1), hop)
    ]
    queries = Ragged.of((ours.symbols[window] for window in windows), np.uint16)
    # A score and the rank of a song's id in one number, so that ties go to the lower id.
    best, at_once = np.empty((len(windows), 0), np.int64), max(_SCORES_AT_ONCE // len(windows), 1024)
    for some in np.split(rows, range(at_once, len(rows), at_once)):
        scores = best_scores(queries, view.steps(songs, COARSE_MS, some), view.lenient.any_key)
        best = np.hstack((best, songs.id_ranks[some] - scores * len(songs)))
        best = np.partition(best, min(_PROPOSED, best.shape[1] - 1), axis=1)[:, :_PROPOSED]
    negated, ranks = np.divmod(np.sort(best), len(songs))
    order = np.argsort(negated[:, 0] - negated[:, -1], kind="stable")
    return [
        ((times[windows[at].start, 0], times[windows[at].stop - 1, 1]), songs.id_order[ranks[at]])
        for at in order
    ]


def _free_around(
    window: slice, reach: int, crossfade: int, is_taken: np.ndarray, seconds: np.ndarray
) -> slice:
    """The steps within `reach` of the window, up to a crossfade into the passages already found."""
    first, stop = max(window.start - reach, 0), min(window.stop + reach, len(seconds))
    taken = first + np.flatnonzero(is_taken[seconds[first:stop]])
    before, after = taken[taken < window.start], taken[taken >= window.stop]
    return slice(
        max(int(before.max(initial=0)) - crossfade, first),
        min(int(after.min(initial=stop)) + crossfade, stop),
    )


def _overlap(first: slice, second: slice) -> int:
    return min(first.stop, second.stop) - max(first.start, second.start)


def _appearance(passage: Match, expect: float) -> Appearance:
    songs, row = passage.song.songs, passage.song.row
    (start, end), (song_start, song_end) = (
        passage.query.seconds(passage.alignment.query),
        passage.song.seconds(passage.alignment.song),
    )
    assert not (start is None or end is None or song_start is None or song_end is None)
    title, artist = map(text_of, map(songs.fields_of(row).get, ("title", "artist")))
    return Appearance(
        start,
        end,
        songs.id(row),
        song_start,
        song_end,
        passage.transpose,
        passage.tempo_ratio(),
        expect,
        title,
        artist,
    )


def _joined(appearances: list[Appearance]) -> list[Appearance]:
    """A song that goes on after a loop, a cut or a break is one appearance."""
    joined: list[Appearance] = []
    for later in appearances:
        if (
            joined
            and (earlier := joined[-1]).id == later.id
            and later.start - earlier.end <= _LONGEST_BREAK_SECONDS
        ):
            joined[-1] = min(earlier, later, key=lambda each: each.expect)._replace(
                start=earlier.start,
                end=max(earlier.end, later.end),
                song_start=earlier.song_start,
                song_end=later.song_end,
            )
        else:
            joined.append(later)
    return joined
