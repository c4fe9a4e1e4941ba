"""Hanna, Rocher and Robine (2009): chords from MIDI on RWC, and finding versions in Lakh."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from chordtool.align.scoring import PRESETS
from chordtool.collection import Collection
from chordtool.experiments.evaluation import Evaluation, evaluate
from chordtool.experiments.midi_accuracy import midi_accuracy
from chordtool.experiments.reproduction.markdown import table
from chordtool.experiments.reproduction.workspace import Workspace
from chordtool.extract.options import ExtractOptions
from chordtool.formats.classes import read_classes
from chordtool.search.searcher import Searcher

_SYSTEMS = {"hanna": ("its method, ours", PRESETS["hanna"]), "default": ("our defaults", None)}
_QUICK_FILES = 150


def sections(work: Workspace, data: Path) -> list[str]:
    rwc, lakh, blocks = data / "rwc", data / "lakh", list[str]()
    if work.has("Hanna's Table 1", rwc / "midi", rwc / "chords"):
        blocks += _table_1(work, rwc)
    if work.has("Hanna's Table 2", lakh / "clean_midi", lakh / "classes.tsv"):
        blocks += _table_2(work, lakh)
    return ["## Hanna, Rocher and Robine (2009)", *blocks] if blocks else []


def _table_1(work: Workspace, rwc: Path) -> Iterator[str]:
    rows = [["the paper", 155, 83.7, 5.5, 9.8, 42.9, 13.9, 26.5, 1.3]]
    for method, (title, _) in _SYSTEMS.items():
        songs, _, overall, errors = work.step(
            f"chords by {method}", [rwc], partial(midi_accuracy, rwc, method)
        )
        rows.append([title, songs, *(100 * share for share in (overall, *errors))])
    yield "### Table 1: chords from MIDI"
    yield (
        "The percentage of the time with the right root and mode, then how the wrong roots divide by their"
        " distance in semitones. The paper used its own files; ours are RWC's, with human chord labels."
        " Its method is `--midi-method=hanna`."
    )
    yield table(["", "songs", "right", *(f"out by {semitones}" for semitones in range(1, 7))], rows, 1)


def _table_2(work: Workspace, lakh: Path) -> Iterator[str]:
    recordings = work.has("Recordings as queries", lakh / "recordings", lakh / "recordings.tsv")
    rows = [["the paper", "MIDI", 150, 43, "0.68", "0.73", "0.75", "0.78", "0.80"]]
    for method in _SYSTEMS:
        rows += work.step(
            f"versions by {method}", [lakh], partial(_retrieval, work, lakh, method, recordings)
        )
    yield "### Table 2: finding versions"
    yield (
        "Means over classes, with means over queries in brackets. The paper used its own 1,000 files; ours"
        " are Lakh's. Its method is `--midi-method=hanna --scoring=hanna`, whose numbers are our choice,"
        " since it prints none. A recording is Chordino's chords for a commercial release, which the paper"
        " did not try."
    )
    yield table(
        ["", "query", "queries", "classes", "first tier", "second tier", "top 10", "top 20", "MRR"], rows
    )


def _retrieval(work: Workspace, lakh: Path, method: str, recordings: bool) -> list[list[Any]]:
    title, scoring = _SYSTEMS[method]
    paths = (
        sorted((lakh / "clean_midi").rglob("*.mid"))[:_QUICK_FILES] if work.quick else [lakh / "clean_midi"]
    )
    searcher = Searcher(Collection.of(work.read(*paths, options=ExtractOptions(midi_method=method))))
    classes = read_classes(str(lakh / "classes.tsv"))
    rows = [[title, "MIDI", *_cells(evaluate(searcher, classes, scoring))]]
    if recordings:
        queries, query_classes = work.read(lakh / "recordings"), read_classes(str(lakh / "recordings.tsv"))
        rows.append(
            [title, "recording", *_cells(evaluate(searcher, classes, scoring, queries, query_classes))]
        )
    return rows


def _cells(found: Evaluation) -> list[Any]:
    means = zip(found.over_classes[:5], found.over_queries[:5], strict=True)
    return [found.queries, found.classes, *(f"{classes:.2f} ({queries:.2f})" for classes, queries in means)]
