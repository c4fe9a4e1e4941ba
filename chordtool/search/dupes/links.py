"""Finds the pairs of songs that are copies or versions of each other, or that share a part."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Literal, NamedTuple

import numpy as np

from chordtool.align.scores import best_scores
from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.harmony.labels import parse_label
from chordtool.limits import MAX_QUERY_CHORDS
from chordtool.ragged import Ragged
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.significance import two_figures
from chordtool.search.versions.model import shipped_models
from chordtool.search.versions.neighbours import neighbours
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.shortlist import shortlist
from chordtool.search.versions.views import COARSE_MS, Comparison, comparisons, played_seconds

Relation = Literal["copy", "version", "part"]

_PLAIN_HITS = 20
_MOST_FOR_ALL_PAIRS = 3000  # songs
_SHORTLISTED = 8  # besides the neighbours
_ROUGH_SLACK = 10  # A quick alignment may overstate `expect` by this factor.
_LONGEST_ASKED_MS = 900_000  # Of a longer song, so much from its middle is the query.
_MOST_LENGTH_RATIO = 2.5  # of two versions, at one tempo


class Link(NamedTuple):
    first: int  # a row
    second: int
    expect: float
    relation: Relation


def exact_copies(songs: Collection) -> tuple[np.ndarray, list[Link]]:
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
                links.append(Link(first_with[digest], row, 0.0, "copy"))
    return np.array([*first_with.values()], np.int64), links


def ranked_links(search: VersionSearch, rows: np.ndarray, max_expect: float) -> Iterator[list[Link]]:
    """Those of each row in turn, by our own ranking."""
    if len(rows) < 2:
        return
    near, linked = neighbours(search.sketches, rows), set[tuple[int, int]]()
    for place, row in enumerate(rows.tolist()):
        query, others = asked_part(search.songs, row), near[place]
        if len(rows) <= _MOST_FOR_ALL_PAIRS:
            lists = comparisons(query, search.songs, rows[rows != row])
            others = np.unique(np.concatenate([others, *(_best_few(search.songs, *each) for each in lists)]))
        others = np.array([other for other in others.tolist() if (other, row) not in linked], np.int64)
        judged = search.judge(_promising(search, query, others, row, max_expect))
        expects = search.expects(np.array([song.log_odds for song in judged]), row)
        links = [
            Link(row, song.row, expect, _relation(search.songs, row, song.row, song.comparison, song.tempo))
            for song, expect in zip(judged, expects, strict=True)
            if expect <= max_expect
        ]
        linked.update(link[:2] for link in links)
        links = [link if link.relation == "part" else _both_ways(search, link) for link in links]
        yield [link for link in links if link.expect <= max_expect]


def plain_links(
    searcher: Searcher, rows: np.ndarray, max_expect: float, scoring: Scoring
) -> Iterator[list[Link]]:
    songs = searcher.songs
    for row in rows.tolist():
        query, links = asked_part(songs, row), []
        if played_seconds(query) and len(query.codes[0]) <= MAX_QUERY_CHORDS:
            for hit in searcher.search(
                Query(song=query.song(0), top=_PLAIN_HITS, scoring=scoring, max_expect=max_expect)
            ):
                other = songs.find(hit.id) or 0
                for comparison, _ in comparisons(query, songs, np.array([other])):
                    links.append(
                        Link(row, other, hit.expect or 0.0, _relation(songs, row, other, comparison, 1))
                    )
        yield links


def asked_part(songs: Collection, row: int) -> Collection:
    middle = int(songs.bounds_ms(np.array([row])).mean())
    return songs.section(row, middle - _LONGEST_ASKED_MS // 2, middle + _LONGEST_ASKED_MS // 2)


def _both_ways(search: VersionSearch, link: Link) -> Link:
    """With the geometric mean of the two songs' `expect` for each other. Look-alikes are often one-sided."""
    query = asked_part(search.songs, link.second)
    back = search.judge(comparisons(query, search.songs, np.array([link.first])))
    expect = search.expects(np.array([back[0].log_odds if back else -np.inf]), link.second)[0]
    return link._replace(expect=two_figures(np.sqrt([link.expect * expect]))[0])


def _best_few(songs: Collection, comparison: Comparison, rows: np.ndarray) -> np.ndarray:
    return shortlist(comparison, songs, rows, _SHORTLISTED, 0)


def _promising(
    search: VersionSearch, query: Collection, others: np.ndarray, row: int, max_expect: float
) -> Iterator[tuple[Comparison, np.ndarray]]:
    """In a large store, only those of the others that one quick alignment does not rule out."""
    for comparison, rows in comparisons(query, search.songs, others):
        if len(search.songs) > _MOST_FOR_ALL_PAIRS:
            panel, model = search.panel(comparison.view), shipped_models()[comparison.kind]
            odds = model.log_odds(panel.rough_leads(query, rows), panel.made_up_share)
            rows = rows[np.array(search.expects(odds, row)) <= _ROUGH_SLACK * max_expect]
        if len(rows):
            yield comparison, rows


def _relation(songs: Collection, row: int, other: int, comparison: Comparison, tempo: float) -> Relation:
    """By their lengths, and by how nearly the query scores against the other as it does against itself."""
    view, query = comparison.view, comparison.query
    both = view.steps(songs, COARSE_MS, np.array([row, other]))
    ratio = (both.lengths[0] + 1) / (both.lengths[1] * tempo + 1)
    if view.timed and max(ratio, 1 / ratio) > _MOST_LENGTH_RATIO:
        return "part"
    ours = view.steps(query, COARSE_MS, np.zeros(1, int))
    own, theirs = best_scores(ours, Ragged.of([ours[0], both[1]], np.uint16), view.lenient.any_key)[0]
    return (
        "copy"
        if theirs * min(ratio, 1) >= view.copy_share * own and ratio < 1 / view.copy_share
        else "version"
    )
