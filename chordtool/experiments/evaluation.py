"""How well a ranking finds versions, by the measures of Hanna, Rocher and Robine (2009)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chordtool.align.scoring import Scoring
from chordtool.errors import ChordtoolError
from chordtool.progress import Progress
from chordtool.search.searcher import Searcher
from chordtool.song import Song

DEPTH = 10_000  # Versions ranked below this count as not found.


class Measures(NamedTuple):
    first_tier: float
    second_tier: float
    top_10: float
    top_20: float
    mrr: float
    map: float


@dataclass(frozen=True)
class Evaluation:
    queries: int
    classes: int
    over_queries: Measures
    over_classes: Measures
    unmatched: tuple[str, ...]  # ids in the class tables that name no song


def evaluate(
    searcher: Searcher,
    classes: Mapping[str, str],
    scoring: Scoring | None = None,
    queries: Iterable[Song] | None = None,
    query_classes: Mapping[str, str] | None = None,
    exhaustive: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Each song that has a version in the store is a query: the store's own, or else those of `queries`."""
    songs = searcher.songs
    class_of_row, unmatched = match_classes([songs.id(row) for row in range(len(songs))], classes)
    members = defaultdict(set)
    for row, name in class_of_row.items():
        members[name].add(row)
    if queries is None:
        asked = [(songs.song(row), name) for row, name in class_of_row.items() if len(members[name]) > 1]
    else:
        given = list(queries)
        class_of_query, absent = match_classes([song.id for song in given], query_classes or {})
        asked = [(given[index], name) for index, name in class_of_query.items()]
        unmatched += absent

    by_class, progress = defaultdict(list), progress or Progress()
    progress.found(len(asked))
    for song, name in sorted(asked, key=lambda pair: pair[0].id):
        if versions := members[name] - {songs.find(song.id)}:
            ranking = searcher.ranking(song, DEPTH, scoring, exhaustive)
            by_class[name].append(measure(np.flatnonzero(np.isin(ranking, [*versions])) + 1, len(versions)))
        progress.done()
    if not by_class:
        cause = (
            "no query has a version in the store"
            if class_of_row
            else "no id in the class table names a stored song"
        )
        raise ChordtoolError(f"nothing to evaluate: {cause}")
    everything = [measures for of_class in by_class.values() for measures in of_class]
    over_classes = _mean([_mean(of_class) for of_class in by_class.values()])
    return Evaluation(len(everything), len(by_class), _mean(everything), over_classes, tuple(unmatched))


def measure(ranks: np.ndarray, versions: int) -> Measures:
    """From the ranks, in order, at which a query's versions came. Its class has `versions` + 1 songs."""
    recalls = (np.count_nonzero(ranks <= depth) / versions for depth in (versions, 2 * versions + 1, 10, 20))
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return Measures._make((*recalls, precisions[:1].sum(), precisions.sum() / versions))


def match_classes(ids: list[str], classes: Mapping[str, str]) -> tuple[dict[int, str], list[str]]:
    """The class of each id that ends in a listed path (the longest, if several), and the paths unused."""
    listed = {path.replace("\\", "/").removeprefix("./"): path for path in classes}
    claimed: dict[str, int] = {}
    for index, song_id in enumerate(ids):
        parts = song_id.replace("\\", "/").split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        path = next((listed[ending] for ending in endings if ending in listed), None)
        if path is not None and claimed.setdefault(path, index) != index:
            raise ChordtoolError(
                f"'{path}' in the class table could be {ids[claimed[path]]} or {song_id}: lengthen it"
            )
    return {index: classes[path] for path, index in claimed.items()}, [p for p in classes if p not in claimed]


def _mean(measures: list[Measures]) -> Measures:
    return Measures._make(np.mean(measures, axis=0).tolist())
