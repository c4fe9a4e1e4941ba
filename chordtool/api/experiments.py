"""Measuring retrieval, and how far two annotations agree."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from chordtool.api.checks import Path, choice, whole_number
from chordtool.api.named_scoring import ScoringLike, chosen_scoring
from chordtool.api.reader import Input, Reader, ReadingOptions, warn
from chordtool.errors import InputError, OnSkip, OptionError, UsageError
from chordtool.progress import OnProgress

if TYPE_CHECKING:
    import numpy as np

    from chordtool.collection import Collection
    from chordtool.experiments.evaluation import Evaluation
    from chordtool.experiments.reproduction.workspace import Watcher

Classes = Path | Mapping[Any, str]

_MOST_ITERATIONS = 1_000_000


def evaluate(
    store: Path,
    classes: Classes,
    *,
    queries: Input | None = None,
    query_classes: Classes | None = None,
    scoring: ScoringLike | None = None,
    exhaustive: bool = False,
    on_skip: OnSkip = warn,
    progress: OnProgress | None = None,
) -> "Evaluation":
    """How well versions are found. Classes are a table's path, or each id's class."""
    if (queries is None) != (query_classes is None):
        raise OptionError("queries and their classes go together")
    chosen = None if scoring is None else chosen_scoring(scoring)

    from chordtool.experiments import evaluation
    from chordtool.search.loaded import LoadedStore

    tables = [None if table is None else _classes(table) for table in (classes, query_classes)]
    loaded = LoadedStore(os.fspath(store))
    reader = Reader(**vars(loaded.store.options), on_skip=on_skip, progress=progress)
    asked = None if queries is None else map(loaded.store.simplified, reader.songs(queries))
    found = evaluation.evaluate(
        loaded.searcher, tables[0] or {}, chosen, asked, tables[1], exhaustive, reader.progress
    )
    for listed in found.unmatched:
        on_skip(InputError(listed, "it is in a class table, but no song has this id"))
    return found


def fcc_rows(
    songs: Input, *, scoring: ScoringLike = "freedman", **reading: Unpack[ReadingOptions]
) -> "tuple[list[str], Iterator[np.ndarray]]":
    """The ids in order, and for each but the last its scores against the songs after it."""
    chosen, reader = chosen_scoring(scoring), Reader(**reading)

    from chordtool.collection import Collection
    from chordtool.experiments.pairs import all_pairs

    return all_pairs(Collection.of(reader.songs(songs)), chosen, reading.get("scheduler"))


def fcc_scores(
    songs: Input, *, scoring: ScoringLike = "freedman", **reading: Unpack[ReadingOptions]
) -> Iterator[tuple[str, str, float]]:
    """Two ids and their score, for every pair, in order of id."""
    ids, rows = fcc_rows(songs, scoring=scoring, **reading)
    return (
        (ids[row], other, score)
        for row, scores in enumerate(rows)
        for other, score in zip(ids[row + 1 :], scores.tolist(), strict=True)
    )


def fcc(
    truth: Input, extracted: Input, *, scoring: ScoringLike = "freedman", **reading: Unpack[ReadingOptions]
) -> dict[str, Any]:
    """How well two annotations of the same songs agree on the scores of all pairs."""
    chosen, collections = chosen_scoring(scoring), _paired(truth, extracted, Reader(**reading))

    from chordtool.experiments.tasks import Fcc

    return Fcc(*collections, reading.get("scheduler")).report(chosen)


def qbn(
    truth: Input,
    extracted: Input,
    *,
    scoring: ScoringLike = "freedman",
    query_seed: int = 0,
    **reading: Unpack[ReadingOptions],
) -> dict[str, Any]:
    """How well two annotations of the same songs agree on the answers to random queries."""
    chosen, query_seed = chosen_scoring(scoring), whole_number("query_seed", query_seed)
    collections = _paired(truth, extracted, Reader(**reading))

    from chordtool.experiments.tasks import Qbn

    return Qbn(*collections, query_seed).report(chosen)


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
    plot: Path | None = None,
    **reading: Unpack[ReadingOptions],
) -> dict[str, Any]:
    """The scoring that correlates best on `fcc` or `qbn`, with its report. It can be passed as `scoring`."""
    task, objective = choice("task", task, ("fcc", "qbn")), choice("objective", objective, ("p", "partial"))
    iterations = whole_number("iterations", iterations, 1, _MOST_ITERATIONS)
    seed, query_seed = whole_number("seed", seed), whole_number("query_seed", query_seed)
    if plot is not None:
        _check_picture(os.fspath(plot))
    reader = Reader(**reading)
    collections = _paired(truth, extracted, reader)

    from chordtool.experiments.tuning import Search, tune_on

    reader.progress.found(iterations)
    best, history = tune_on(
        task,
        *collections,
        Search(iterations, seed, objective),
        query_seed=query_seed,
        holdout=holdout,
        log=None if log is None else os.fspath(log),
        on_iteration=reader.progress.done,
    )
    if plot is not None:
        from chordtool.experiments.figures import draw_annealing, figure

        marks = {"length alone": best["p_length_only"]} if objective == "p" else {}
        with figure(plot) as axes:
            draw_annealing(axes, history, objective, f"{task.upper()}, {best['songs']} songs", marks)
    return best


def reproduce(out: str, quick: bool, repository: str, commit: str, watch: "Watcher") -> tuple[str, list[str]]:
    """Repeats both papers' experiments. Returns the report's path, and what had to be left out."""
    if len(commit) != 40 or commit.strip("0123456789abcdef"):
        raise OptionError(f"commit takes a full hash, not {commit!r}")

    from pathlib import Path

    from chordtool.experiments.reproduction import report
    from chordtool.experiments.reproduction.datasets import Repository
    from chordtool.experiments.reproduction.workspace import Workspace

    work, data = (
        Workspace(Path(out), quick, watch),
        Path(os.environ.get("CHORDTOOL_DATA") or "../shared/data"),
    )
    return str(report.reproduce(work, data, Repository(repository, commit))), work.left_out


def _check_picture(path: str) -> None:
    """Checked before the search, which may be long."""
    if not path.lower().endswith((".png", ".svg", ".pdf")):
        raise OptionError(f"plot takes a file name that ends in .png, .svg or .pdf, not '{path}'")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise OptionError(f"plot names a folder that does not exist: '{os.path.dirname(path)}'")


def _paired(truth: Input, extracted: Input, reader: Reader) -> "tuple[Collection, Collection]":
    if all(isinstance(side, str) and side == "-" for side in (truth, extracted)):
        raise UsageError("only one of the two collections can be standard input")

    from chordtool.experiments.tasks import paired

    return paired(reader.songs(truth), reader.songs(extracted), reader.on_skip)


def _classes(given: Classes) -> Mapping[str, str]:
    from chordtool.formats.classes import read_classes

    if isinstance(given, Mapping):
        return {os.fspath(song_id): name for song_id, name in given.items()}
    return read_classes(os.fspath(given))
