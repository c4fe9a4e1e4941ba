"""What two songs share."""

import numpy as np

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.harmony.key_names import key_label
from chordtool.search.key_areas import key_areas
from chordtool.search.match import Match
from chordtool.search.passages.rows import Passage
from chordtool.search.passages.shared import passage_expect, shared_passages
from chordtool.search.query import check_length
from chordtool.search.significance import two_figures
from chordtool.search.versions.placing import track
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import comparisons, played_seconds, traced_seconds
from chordtool.song import Song

DEFAULT_MAX_EXPECT = 0.01
_CUTS_A_PLACE = 4  # The passage was cut to fit, as if so many had been tried at each place in the song.
_SURE_LOG_ODDS = 4


def compare(
    a: Song, b: Song, store: VersionSearch | None, max_expect: float | None, show: bool
) -> list[Passage]:
    """In A's order. `expect` is for this one pair; a store only says what chance gives in its music."""
    query, other = Collection.of([a]), Collection.of([b])
    for song, alone in ((a, query), (b, other)):
        check_length(song)
        if not (played_seconds(alone) or traced_seconds(alone)):
            raise ChordtoolError(f"{song.id}: it has no chords to compare")
    search, passages = VersionSearch(other, store), []
    for whole in search.judge(comparisons(query, other, np.zeros(1, np.int64))):
        view = whole.comparison.view
        ours = track(query, 0, view, view.excerpt_step_ms)
        # The tempo of the whole is that of the longest passage, if there is one, and else a guess.
        tempo = whole.tempo if whole.log_odds > _SURE_LOG_ODDS else 1
        theirs = track(other, 0, view, int(view.excerpt_step_ms / tempo))
        for match in shared_passages(ours, theirs, view, slice(0, len(ours.symbols))):
            steps = match.alignment.query
            tries = _CUTS_A_PLACE * len(ours.symbols) / (steps.stop - steps.start)
            expect = two_figures(np.array([tries * passage_expect(search, match, None)]))[0]
            if expect <= (DEFAULT_MAX_EXPECT if max_expect is None else max_expect):
                passages.append((steps.start, _passage(match, expect, show)))
    return [passage for _, passage in sorted(passages)]


def _passage(match: Match, expect: float, show: bool) -> Passage:
    a_start, a_end = match.query.seconds(match.alignment.query)
    b_start, b_end = match.song.seconds(match.alignment.song)
    key = match.key(key_areas(match.song.songs)[0])
    passage = Passage(
        a_start,
        a_end,
        b_start,
        b_end,
        match.transpose,
        match.tempo_ratio(),
        expect,
        None if key is None else key_label(key),
    )
    if not show:
        return passage
    columns, times = zip(*match.columns(), strict=True)
    return passage._replace(alignment=columns, times=times)
