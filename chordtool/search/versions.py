"""Our ranking of versions of a song."""

from typing import NamedTuple

import numpy as np

from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.search.match import Match
from chordtool.search.plain import PlainSearch

_SCORING = Scoring("harte", 10, 5, 6, 3, "none", "timed", "majmin")


class Ranking(NamedTuple):
    rows: np.ndarray


class VersionSearch:
    def __init__(self, songs: Collection) -> None:
        self._plain = PlainSearch(songs, _SCORING)

    def ranking(self, query: Collection, own_row: int | None, top: int, exhaustive: bool) -> Ranking:
        return Ranking(self._plain.ranking(query, own_row, _SCORING, top))

    def search(self, query: Collection, own_row: int | None, top: int, exhaustive: bool) -> list[Match]:
        return self._plain.search(query, own_row, _SCORING, top, True)
