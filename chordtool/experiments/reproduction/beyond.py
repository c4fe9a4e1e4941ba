"""Where Freedman's paper could not go: more songs, more estimators, and a check of the keys."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from chordtool.align.encoding import costs_of, encode, normalized
from chordtool.align.scores import best_scores
from chordtool.align.scoring import PRESETS, Scoring, scoring_from
from chordtool.collection import Collection
from chordtool.experiments.figures import draw_estimators
from chordtool.experiments.key_accuracy import key_accuracy
from chordtool.experiments.midi_accuracy import accuracy
from chordtool.experiments.reproduction.datasets import CHORDINOS, ESTIMATORS, TRUTHS
from chordtool.experiments.reproduction.freedman import Freedman
from chordtool.experiments.reproduction.markdown import REPORT_COLUMNS, cell, describe, report_cells, table
from chordtool.experiments.reproduction.workspace import Workspace
from chordtool.experiments.tasks import make_task, paired

_STRICT = replace(
    PRESETS["freedman"], distance="harte", multiplier=30, subtractor=15, gap_open=10, gap_extend=3
)
_NOTES = {"CM1": " (Chordino)", "SB8": " (negative control)"}


def sections(work: Workspace, freedman: Freedman, ace_output: Path, billboard: Path) -> Iterator[str]:
    yield "## Beyond that paper"
    tuned = {name: scoring_from(best) for name, best in freedman.best.items()}
    partial = scoring_from(freedman.best_partial)
    folders = [ace_output / folder for folder in (*TRUTHS, *CHORDINOS)]
    if work.has("The tuned scorings on other songs", *folders):
        yield from _other_songs(work, folders, [*tuned.items(), ("fcc", partial)])
    yield from _estimators(work, ace_output, tuned)
    yield from _own_annotation(work, freedman, [tuned["fcc"], partial, _STRICT])
    if work.has("Key finding", billboard / "songs.tsv"):
        yield from _keys(work, billboard)


def _other_songs(work: Workspace, folders: list[Path], tuned: Sequence[tuple[str, Scoring]]) -> Iterator[str]:
    def measure() -> list[list[Any]]:
        truths, extracted = map(work.read, folders[: len(TRUTHS)]), map(work.read, folders[len(TRUTHS) :])
        sets = [paired(*sides, work.skip) for sides in zip(truths, extracted, strict=True)]
        rows = []
        for title, chosen in (("all three sets", sets), ("the two not tuned on", sets[1:])):
            truth, chordino = (Collection.join(side) for side in zip(*chosen, strict=True))
            for name, scoring in tuned:
                report = make_task(name, truth, chordino).figures(scoring)
                rows.append(
                    [title, report["songs"], name.upper(), describe(asdict(scoring)), *report_cells(report)]
                )
        return rows

    yield "### The tuned scorings on more songs"
    yield "Billboard2012, on which they were tuned, with Isophonics2009 and USPOP2002Chords."
    yield table(["", "songs", "task", "scoring", *REPORT_COLUMNS], work.step("more songs", folders, measure))


def _estimators(work: Workspace, ace_output: Path, tuned: Mapping[str, Scoring]) -> Iterator[str]:
    folders = {name: ace_output / folder for name, folder in ESTIMATORS.items()}
    folders = {name: folder for name, folder in folders.items() if work.has(f"Estimator {name}", folder)}

    def measure() -> tuple[dict[str, float], dict[str, Any]]:
        human, accuracies = work.read(ace_output / TRUTHS[0]), {}
        reports: dict[str, Any] = {task: {} for task in tuned}
        for name, folder in folders.items():
            truth, extracted = paired(human, work.read(folder), work.skip)
            accuracies[name] = accuracy(
                (a.chords, b.chords) for a, b in zip(truth, extracted, strict=True)
            ).overall
            for task, scoring in tuned.items():
                reports[task][name] = make_task(task, truth, extracted).figures(scoring)
        return accuracies, reports

    accuracies, reports = work.step("estimators", [ace_output / TRUTHS[0], *folders.values()], measure)
    with work.figure("estimators", len(tuned)) as panels:
        for axes, task in zip(panels, tuned, strict=True):
            draw_estimators(axes, accuracies, reports[task], task.upper())
    yield "### P against chord accuracy"
    yield (
        "MIREX entries on Billboard2012, under the scorings that were tuned for Chordino. Accuracy is the"
        " share of the time with the right major or minor chord. Some may have trained on these songs."
    )
    measures = {"P": "p", "length alone": "p_length_only", "partial P": "p_partial"}
    header = [f"{task.upper()} {title}" for task in tuned for title in measures]
    rows = [
        [
            name + _NOTES.get(name, ""),
            share,
            *(reports[task][name][key] for task in tuned for key in measures.values()),
        ]
        for name, share in sorted(accuracies.items(), key=lambda item: -item[1])
    ]
    yield table(["estimator", "accuracy", *header], rows, 3)
    yield "![P and its controls against each estimator's accuracy](estimators.png)"


def _own_annotation(work: Workspace, freedman: Freedman, scorings: Sequence[Scoring]) -> Iterator[str]:
    def measure() -> list[list[Any]]:
        task = freedman.tasks["fcc"]
        return [
            [
                describe(asdict(scoring)),
                *task.agreement(scoring).values(),
                found_first(*task.collections, scoring),
            ]
            for scoring in scorings
        ]

    yield "### Does a higher P mean better retrieval?"
    yield (
        "Each of Chordino's outputs is a query among the human annotations. The last column is the share"
        " whose own song comes first. The rows are FCC's two optima and a strict scoring."
    )
    rows = work.step("own annotation", freedman.folders, measure)
    yield table(["scoring", "P", "partial P", "own song first"], rows, 3)


def found_first(truth: Collection, extracted: Collection, scoring: Scoring) -> float:
    """The share of extracted songs whose best match is their own annotation, or a copy of it."""
    queries, songs = encode(extracted, scoring), encode(truth, scoring)
    costs = costs_of(queries, songs, scoring)
    asked, known = queries.sequences, songs.sequences
    scores = normalized(best_scores(asked, known, costs), asked.lengths[:, None], known.lengths, scoring)
    return float(
        np.mean([np.array_equal(known[row], known[best]) for row, best in enumerate(scores.argmax(1))])
    )


def _keys(work: Workspace, billboard: Path) -> Iterator[str]:
    yield "### Key finding"
    yield (
        "The share of the McGill Billboard songs with one annotated tonic for which it is found from the"
        " human chords. Our rule was fitted on `train`."
    )
    splits = work.step("keys", [billboard], lambda: key_accuracy(billboard, work.skip))
    rows = [[split, *(cell(value, 3) for value in figures.values())] for split, figures in splits.items()]
    yield table(["split", "songs", "de Haas", "ours", "de Haas, no durations", "ours, no durations"], rows)
