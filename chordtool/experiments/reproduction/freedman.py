"""Freedman, Kohler and Tutschku (2015) on Billboard2012: human labels against Chordino's."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from chordtool.align.scoring import PRESETS, scoring_from
from chordtool.experiments.annealing import mean_entry
from chordtool.experiments.correlation import ranks
from chordtool.experiments.figures import draw_annealing, draw_rank_histogram
from chordtool.experiments.reproduction.datasets import CHORDINOS, TRUTHS
from chordtool.experiments.reproduction.markdown import REPORT_COLUMNS, cell, describe, report_cells, table
from chordtool.experiments.reproduction.parameters import parameter_tables
from chordtool.experiments.reproduction.workspace import Workspace
from chordtool.experiments.tasks import Task, make_task, paired
from chordtool.experiments.tuning import Search, tune

ITERATIONS, QUICK_ITERATIONS = 1000, 25
_PAPER_P, _PAPER_ADR = {"fcc": 0.7619, "qbn": 0.7790}, {"fcc": 0.7664, "qbn": 0.7900}
_PRINTED = {
    "fcc": replace(PRESETS["freedman"], multiplier=5, subtractor=9),
    "qbn": replace(
        PRESETS["freedman"], multiplier=1, subtractor=10, gap_open=1, gap_extend=82, normalize="self"
    ),
}


class Freedman:
    def __init__(self, work: Workspace, ace_output: Path) -> None:
        self.work, self.folders = work, [ace_output / TRUTHS[0], ace_output / CHORDINOS[0]]
        self.iterations = QUICK_ITERATIONS if work.quick else ITERATIONS
        self.best: dict[str, dict[str, Any]] = {}
        self.histories = {}
        for name in _PAPER_P:
            self.best[name], self.histories[name] = self._anneal(name, "p")
        self.best_partial, _ = self._anneal("fcc", "partial")

    @cached_property
    def tasks(self) -> dict[str, Task]:
        truth, extracted = map(self.work.read, self.folders)
        collections = paired(truth, extracted, self.work.skip)
        return {name: make_task(name, *collections) for name in _PAPER_P}

    def sections(self) -> Iterator[str]:
        yield "## Freedman, Kohler and Tutschku (2015)"
        yield from self._results()
        yield from self._figures()
        yield "### Section 5.3: which values correlate best"
        yield "Mean P over the iterations that tried such values. The paper's figure is in brackets."
        yield parameter_tables(self.histories)
        yield from self._differences()

    def _anneal(self, name: str, objective: str) -> Any:
        search = Search(self.iterations, objective=objective)
        return self.work.long_step(
            f"anneal {name} for {objective}",
            self.folders,
            self.iterations,
            lambda log, advance: tune(self.tasks[name], search, log, advance),
        )

    def _results(self) -> Iterator[str]:
        yield "### Table 2: how well retrieval from Chordino's chords agrees with retrieval from human labels"
        rows: list[list[Any]] = []
        for name, best in self.best.items():
            paper = [describe(asdict(_PRINTED[name])), _PAPER_P[name], None, _PAPER_ADR[name], None, None]
            rows.append([f"{name.upper()}, the paper", 529, *paper])
            rows.append([f"{name.upper()}, ours", best["songs"], describe(best), *report_cells(best)])
        partial = self.best_partial
        rows.append(
            ["FCC, ours, tuned for partial P", partial["songs"], describe(partial), *report_cells(partial)]
        )
        yield table(["", "songs", "best scoring", *REPORT_COLUMNS], rows)
        fcc, qbn = ({key: cell(value, 2) for key, value in best.items()} for best in self.best.values())
        yield (
            f"Each search ran for {self.iterations:,} iterations. Long songs score high under both"
            " annotations, which the paper does not control for: ranking by length alone gives"
            f" {fcc['p_length_only']} for FCC and {qbn['p_length_only']} for QBN, against P of {fcc['p']} and"
            f" {qbn['p']}. Partial P is the agreement"
            f" that is left once the lengths are regressed out: {fcc['p_partial']} and"
            f" {qbn['p_partial']}, or {cell(partial['p_partial'], 2)} for FCC when it is the objective."
        )

    def _figures(self) -> Iterator[str]:
        yield "### Figures 2 to 4"
        with self.work.figure("annealing", 2) as panels:
            for axes, number, name in zip(panels, (2, 4), self.best, strict=True):
                marks = {"the paper": _PAPER_P[name], "length alone": self.best[name]["p_length_only"]}
                draw_annealing(axes, self.histories[name], "p", f"Figure {number}: {name.upper()}", marks)
        yield "![P at each iteration of the annealing](annealing.png)"
        best = self.best["fcc"]
        truth, extracted = (ranks(scores)[0] for scores in self.tasks["fcc"].scores(scoring_from(best)))
        with self.work.figure("ranks", projection="3d") as axes:
            draw_rank_histogram(axes, truth, extracted, f"Figure 3: FCC's ranks at P = {best['p']:.2f}")
        yield "![The pairs' ranks under the two annotations](ranks.png)"

    def _differences(self) -> Iterator[str]:
        yield "### What differs from the paper"
        yield (
            f"- **The songs.** These are the {self.best['fcc']['songs']} of MIREX's Billboard2012, a few"
            " of them repeated, with Chordino's output from MIREX. The paper does not list its 529.\n"
            "- **Acceptance.** Read literally, the paper's rule also rejects large gains. Here every gain is"
            " accepted, and a loss of up to the temperature.\n"
            "- **Keys.** The paper does not say whose key TPS uses. Here it is the mean of the distances in"
            " both songs' keys, which are found by a fitted rule rather than de Haas's.\n"
            "- **Its optima cannot be run as printed.** With (5, 9) or (1, 10) no pair of chords scores above"
            " zero, so every alignment is empty. If the division by 13 was left out, they are the rows marked"
            " as a guess below. The paper's own rule wants a negative mean entry."
        )
        cases = [(name, "freedman preset", PRESETS["freedman"]) for name in _PRINTED]
        cases += [
            (name, "a guess", replace(at, multiplier=13 * at.multiplier)) for name, at in _PRINTED.items()
        ]
        reports = self.work.step(
            "published optima", self.folders, lambda: [self.tasks[name].figures(at) for name, _, at in cases]
        )
        rows = [
            [
                f"{name.upper()}, {kind}",
                describe(asdict(scoring)),
                cell(mean_entry(scoring), 2),
                *report_cells(report),
            ]
            for (name, kind, scoring), report in zip(cases, reports, strict=True)
        ]
        yield table(["", "scoring", "mean entry", *REPORT_COLUMNS], rows)
