"""Groups of copies and versions: songs joined by hits that chance does not explain."""

import math
from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.harmony.labels import parse_label
from chordtool.limits import MAX_QUERY_CHORDS, MAX_QUERY_SECONDS
from chordtool.progress import Progress
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.versions.model import shipped_models
from chordtool.search.versions.neighbours import neighbours
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import Comparison, comparisons

DEFAULT_MAX_EXPECT = 0.002
_PLAIN_HITS = 20
_ROUGH_SLACK = 10  # A quick alignment may overstate `expect` by this factor.

Link = tuple[int, int, float]  # two rows, and `expect`


class Member(NamedTuple):
    id: str
    expect: float  # of its surest link within the group; 0 for an exact copy


def find_groups(
    searcher: Searcher,
    max_expect: float = DEFAULT_MAX_EXPECT,
    scoring: Scoring | None = None,
    progress: Progress | None = None,
) -> list[list[Member]]:
    """Groups and their members come in id order. Only our own ranking avoids comparing all pairs."""
    songs = searcher.songs
    originals, links = _copies(songs)
    find = (
        _plain_links(searcher, originals, max_expect, scoring)
        if scoring
        else _links(searcher, originals, max_expect)
    )
    progress = progress or Progress()
    progress.found(len(originals))
    for found in find:
        links += found
        progress.done()
    return _groups(songs, links)


def _copies(songs: Collection) -> tuple[np.ndarray, list[Link]]:
    """The songs with chords, in id order, less exact copies in any key. Those need no test, however plain."""
    chords = [chord or (-1, 0, 0) for chord in map(parse_label, songs.labels)]
    table = np.array(chords, np.int16).reshape(-1, 3)  # root, intervals, bass
    first_with, links = dict[bytes, int](), []
    for row in songs.id_order.tolist():
        played = table[songs.codes[row]]
        sounding = played[:, 0] >= 0
        if sounding.any():
            played, durations = played[sounding], (songs.ends[row] - songs.starts[row])[sounding]
            played[:, 0] = (played[:, 0] - played[0, 0]) % 12
            digest = blake2b(played.tobytes() + durations.tobytes(), digest_size=16).digest()
            if first_with.setdefault(digest, row) != row:
                links.append((first_with[digest], row, 0.0))
    return np.array([*first_with.values()], np.int64), links


def _links(searcher: Searcher, rows: np.ndarray, max_expect: float) -> Iterator[list[Link]]:
    if len(rows) < 2:
        return
    search, songs = searcher.versions, searcher.songs
    near, linked = neighbours(search.sketches, rows), set[tuple[int, int]]()
    for place, row in enumerate(rows.tolist()):
        links = []
        others = np.array([other for other in near[place].tolist() if (other, row) not in linked], np.int64)
        if len(others) and _can_ask(songs, row):
            judged = search.judge(_promising(search, row, others, max_expect))
            expects = search.expects(np.array([song.log_odds for song in judged]), row)
            links = [
                (row, song.row, expect)
                for song, expect in zip(judged, expects, strict=True)
                if expect <= max_expect
            ]
        linked.update(link[:2] for link in links)
        yield links


def _promising(
    search: VersionSearch, row: int, others: np.ndarray, max_expect: float
) -> Iterator[tuple[Comparison, np.ndarray]]:
    """Those of the others that one quick alignment does not rule out, for each view."""
    for comparison, rows in comparisons(search.songs.take([row]), search.songs, others):
        panel = search.panel(comparison.view)
        odds = shipped_models()[comparison.kind].log_odds(
            panel.rough_leads(comparison.query, rows), panel.made_up_share
        )
        if len(kept := rows[np.array(search.expects(odds, row)) <= _ROUGH_SLACK * max_expect]):
            yield comparison, kept


def _plain_links(
    searcher: Searcher, rows: np.ndarray, max_expect: float, scoring: Scoring
) -> Iterator[list[Link]]:
    songs = searcher.songs
    for row in rows.tolist():
        query = Query(like=songs.id(row), top=_PLAIN_HITS, scoring=scoring, max_expect=max_expect)
        hits = searcher.search(query) if _can_ask(songs, row) else []
        yield [(row, other, hit.expect or 0.0) for hit in hits if (other := songs.find(hit.id)) is not None]


def _can_ask(songs: Collection, row: int) -> bool:
    """A song too long to be a query can still be found by the others."""
    return len(songs.codes[row]) <= MAX_QUERY_CHORDS and songs.ends[row][-1] <= 1000 * MAX_QUERY_SECONDS


def _groups(songs: Collection, links: list[Link]) -> list[list[Member]]:
    from scipy.cluster.hierarchy import DisjointSet

    surest: dict[int, float] = defaultdict(lambda: math.inf)
    joined = DisjointSet({row for link in links for row in link[:2]})
    for first, second, expect in links:
        joined.merge(first, second)
        surest[first], surest[second] = min(surest[first], expect), min(surest[second], expect)
    return sorted(sorted(Member(songs.id(row), surest[row]) for row in group) for group in joined.subsets())
