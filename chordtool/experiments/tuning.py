"""The job behind `anneal`: annealing with a log that it resumes from, and songs held out."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from chordtool import __version__
from chordtool.align.encoding import encode
from chordtool.align.scoring import PRESETS, scoring_from
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.experiments.annealing import Iteration, anneal, best_iteration
from chordtool.experiments.pairs import pair_rows
from chordtool.experiments.tasks import Fcc, Task, make_task

# Two songs are copies where nine tenths of their chord changes match exactly, in some key.
_SAME_CHORDS = replace(PRESETS["freedman"], distance="harte", multiplier=1, subtractor=0.5, normalize="self")
_COPY_SCORE = 0.9


@dataclass(frozen=True)
class Search:
    iterations: int = 1000
    seed: int = 0
    objective: str = "p"


def tune_on(
    name: str,
    truth: Collection,
    extracted: Collection,
    search: Search,
    *,
    query_seed: int = 0,
    holdout: bool = False,
    log: str | None = None,
    on_iteration: Callable[[], object] = lambda: None,
) -> tuple[dict[str, Any], list[Iteration]]:
    """`tune` for the task of this name. With `holdout`, on half of the songs, reporting the rest apart."""
    parts = [(truth, extracted)]
    if holdout:
        parts = [(truth.take(rows), extracted.take(rows)) for rows in halves(truth, extracted, search.seed)]
    task, *held_out = (make_task(name, *part, query_seed) for part in parts)
    best, history = tune(task, search, log, on_iteration)
    for other in held_out:
        best |= {f"holdout_{key}": value for key, value in other.figures(scoring_from(best)).items()}
    return best, history


def tune(
    task: Task, search: Search, log: str | None = None, on_iteration: Callable[[], object] = lambda: None
) -> tuple[dict[str, Any], list[Iteration]]:
    """The best scoring's values with its report, and every iteration."""
    history: list[Iteration] = []
    with _opened_log(log, _run_name(task, search)) as (done, append):
        for iteration in anneal(task.agreement, search.iterations, search.seed, search.objective, done):
            if len(history) >= len(done):
                append(iteration)
            history.append(iteration)
            on_iteration()
    best = best_iteration(history, search.objective)
    scoring = scoring_from(best)
    return asdict(scoring) | task.report(scoring) | {"iteration": best["iteration"]}, history


def halves(truth: Collection, extracted: Collection, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to tune on and the rows to hold out. Copies, by either annotation, stay together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    copies = [
        (row, row + 1 + later)
        for songs in (truth, extracted)
        for row, scores in enumerate(pair_rows(encode(songs, _SAME_CHORDS), _SAME_CHORDS))
        for later in np.flatnonzero(scores >= _COPY_SCORE)
    ]
    first, second = np.array(copies, np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(truth), len(truth)))
    count, groups = connected_components(links, directed=False)
    sides: tuple[list[int], list[int]] = [], []
    for group in np.random.default_rng(seed).permutation(count):
        min(sides, key=len).extend(np.flatnonzero(groups == group))
    if min(map(len, sides)) < Fcc.least_songs:
        raise ChordtoolError(f"too few different songs to hold half of them out: {count}")
    return np.sort(sides[0]), np.sort(sides[1])


def _run_name(task: Task, search: Search) -> str:
    """A digest of all that decides the iterations. The songs' ids do not, so their folders may move."""
    digest = hashlib.sha256(repr((__version__, task.name, task.query_seed, search)).encode())
    for collection in task.collections:
        for song in collection:
            digest.update(repr(song.chords).encode())
    return digest.hexdigest()[:16]


@contextmanager
def _opened_log(
    path: str | None, run: str
) -> Iterator[tuple[list[Iteration], Callable[[Iteration], object]]]:
    """The iterations logged so far, and a function that logs one more."""
    if path is None:
        yield [], lambda iteration: None
        return
    if os.path.exists(path) and not os.path.isfile(path):
        raise ChordtoolError(f"{path}: the log must be a regular file, to be read again on resuming")
    with open(path, "a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ChordtoolError(f"{path}: another run is writing this log") from None
        file.seek(0)
        opening = json.dumps({"run": run})[:-1].encode()
        if not opening.startswith(file.read(len(opening))):
            raise ChordtoolError(
                f"{path}: not the log of these songs and options: name another, or remove it"
            )
        file.seek(0)
        lines = [line for line in file if line.endswith(b"\n")]  # A kill may have cut the last one short.
        done = [_logged(line, number, path) for number, line in enumerate(lines, 1)]
        file.truncate(sum(map(len, lines)))

        def append(iteration: Iteration) -> None:
            file.write(json.dumps({"run": run, **iteration}).encode() + b"\n")
            file.flush()

        yield done, append


def _logged(line: bytes, number: int, path: str) -> Iteration:
    try:
        record = json.loads(line)
        if record["iteration"] == number:
            return {key: None if record[key] is None else float(record[key]) for key in ("p", "p_partial")}
    except (ValueError, TypeError, KeyError):
        pass
    raise ChordtoolError(f"{path}: line {number} is damaged: remove it and those after it to resume")
