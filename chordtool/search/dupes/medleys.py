"""Tells a song that holds several others, such as a medley or an album, from a version of them."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from chordtool.search.dupes.links import Link
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import comparisons

_MOST_OVERLAP = 0.3  # of the places at which it matches two songs, if those are different music
_LEAST_COVER = 0.8  # of a medley, for another to be a version of it
_MOST_COMPARED = 32
_PLACES = 1000


def with_medleys_marked(search: VersionSearch, links: list[Link]) -> list[Link]:
    """A song is a medley if it matches two others in different places. Its links to them become `part`."""
    partners: dict[int, set[int]] = defaultdict(set)
    for first, second, expect, _ in links:
        if expect:
            partners[first].add(second)
            partners[second].add(first)
    parts = set()
    for row, others in partners.items():
        some = sorted(others, key=search.songs.id_ranks.__getitem__)[:_MOST_COMPARED]
        if strangers := [(a, b) for a, b in combinations(some, 2) if b not in partners[a]]:
            places = _matched_places(search, row, np.array([*others]))
            if any(_are_apart(places[a], places[b]) for a, b in strangers):
                parts |= {frozenset((row, other)) for other in others if places[other].mean() < _LEAST_COVER}
    return [link._replace(relation="part") if frozenset(link[:2]) in parts else link for link in links]


def _matched_places(search: VersionSearch, row: int, others: np.ndarray) -> dict[int, np.ndarray]:
    """For each of the others, whether each thousandth of the song fits it better than chance would."""
    places = {other: np.ones(_PLACES, bool) for other in others.tolist()}
    for comparison, rows in comparisons(search.songs.take([row]), search.songs, others):
        leads = search.panel(comparison.view).window_leads(comparison.query, rows)
        spread = leads[np.arange(_PLACES) * len(leads) // _PLACES] > 0
        places |= dict(zip(rows.tolist(), spread.T, strict=True))
    return places


def _are_apart(first: np.ndarray, second: np.ndarray) -> bool:
    return np.count_nonzero(first & second) < _MOST_OVERLAP * min(first.sum(), second.sum())
