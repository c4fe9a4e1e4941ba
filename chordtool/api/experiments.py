"""Measuring retrieval, and how far two annotations agree."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from chordtool.api.arguments import (
    Input,
    OnSkip,
    Path,
    ScoringLike,
    check_choice,
    check_least,
    chosen_scoring,
    warn,
)
from chordtool.api.songs import extract_songs
from chordtool.errors import UsageError

if TYPE_CHECKING:
    from chordtool.collection import Collection
    from chordtool.experiments.evaluation import Evaluation

Classes = Path | Mapping[Any, str]


def evaluate(
    store: Path,
    classes: Classes,
    *,
    queries: Input | None = None,
    query_classes: Classes | None = None,
    scoring: ScoringLike | None = None,
    exhaustive: bool = False,
    on_skip: OnSkip = warn,
) -> "Evaluation":
    """How well versions are found. Classes are a table's path, or each id's class."""
    if (queries is None) != (query_classes is None):
        raise UsageError("queries and query_classes go together")

    from chordtool.experiments.evaluation import evaluate_store
    from chordtool.store.file import read_store

    loaded = read_store(os.fspath(store))
    return evaluate_store(
        loaded,
        _classes(classes),
        None if scoring is None else chosen_scoring(scoring),
        None if queries is None else extract_songs(queries, **vars(loaded.options), on_skip=on_skip),
        None if query_classes is None else _classes(query_classes),
        exhaustive,
        on_skip,
    )


def fcc_scores(
    songs: Input, *, scoring: ScoringLike = "freedman", scheduler: str | None = None, on_skip: OnSkip = warn
) -> Iterator[tuple[str, str, float]]:
    """Two ids and their score, for every pair, in order of id."""
    from chordtool.collection import Collection
    from chordtool.experiments.pairs import all_pairs

    chosen = chosen_scoring(scoring)
    collection = Collection.of(extract_songs(songs, scheduler=scheduler, on_skip=on_skip))
    ids, rows = all_pairs(collection, chosen, scheduler)
    return (
        (ids[row], other, score)
        for row, scores in enumerate(rows)
        for other, score in zip(ids[row + 1 :], scores.tolist(), strict=True)
    )


def fcc(
    truth: Input, extracted: Input, *, scoring: ScoringLike = "freedman", on_skip: OnSkip = warn
) -> dict[str, Any]:
    """How well two annotations of the same songs agree on the scores of all pairs."""
    from chordtool.experiments.tasks import Fcc

    chosen = chosen_scoring(scoring)
    return Fcc(*_paired(truth, extracted, on_skip)).report(chosen)


def qbn(
    truth: Input,
    extracted: Input,
    *,
    scoring: ScoringLike = "freedman",
    query_seed: int = 0,
    on_skip: OnSkip = warn,
) -> dict[str, Any]:
    """How well two annotations of the same songs agree on the answers to random queries."""
    from chordtool.experiments.tasks import Qbn

    chosen = chosen_scoring(scoring)
    return Qbn(*_paired(truth, extracted, on_skip), query_seed).report(chosen)


def anneal(
    truth: Input,
    extracted: Input,
    *,
    task: str,
    objective: str = "p",
    iterations: int = 1000,
    seed: int = 0,
    query_seed: int = 0,
    holdout: bool = False,
    log: Path | None = None,
    on_skip: OnSkip = warn,
) -> dict[str, Any]:
    """The scoring that correlates best on `fcc` or `qbn`, with its report. It can be passed as `scoring`."""
    from chordtool.experiments.annealing import OBJECTIVES
    from chordtool.experiments.tuning import Search, tune_on

    check_choice("task", task, ("fcc", "qbn"))
    check_choice("objective", objective, OBJECTIVES)
    check_least("iterations", iterations, 1)
    check_least("seed", seed, 0)
    best, _ = tune_on(
        task,
        *_paired(truth, extracted, on_skip),
        Search(iterations, seed, objective),
        query_seed=query_seed,
        holdout=holdout,
        log=None if log is None else os.fspath(log),
    )
    return best


def _paired(truth: Input, extracted: Input, on_skip: OnSkip) -> "tuple[Collection, Collection]":
    from chordtool.experiments.tasks import paired

    return paired(extract_songs(truth, on_skip=on_skip), extract_songs(extracted, on_skip=on_skip), on_skip)


def _classes(given: Classes) -> Mapping[str, str]:
    from chordtool.formats.classes import read_classes

    if isinstance(given, Mapping):
        return {os.fspath(song_id): name for song_id, name in given.items()}
    return read_classes(os.fspath(given))
