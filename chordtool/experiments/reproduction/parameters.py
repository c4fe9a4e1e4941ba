"""The tables of Freedman's section 5.3: mean P over the iterations, by the values tried."""

from collections.abc import Container, Mapping, Sequence
from statistics import fmean
from typing import Any

from chordtool.experiments.annealing import Iteration
from chordtool.experiments.reproduction.markdown import cell, table

Filter = Mapping[str, Container[Any]]
Grid = Mapping[str, Mapping[str, Filter]]  # by row, then column

_GAPS = {"0": range(1), "1 to 8": range(1, 9), "over 8": range(9, 128)}
_FACTORS = {"1 to 9": range(1, 10), "10 to 19": range(10, 20), "20 to 30": range(20, 31)}
_NORMALIZE = {"SW": ["none"], "SW normalised": ["self"]}
_DISTANCES = {"Harte": ["harte"], "TPS": ["tps"]}


def parameter_tables(histories: Mapping[str, Sequence[Iteration]]) -> str:
    """`histories` holds FCC's iterations, then QBN's. The numbers here are the paper's."""
    functions: Grid = {
        row: {
            column: {"normalize": normalize, "distance": distance} for column, distance in _DISTANCES.items()
        }
        for row, normalize in _NORMALIZE.items()
    }
    gaps: Grid = {
        f"cost {row}": {"gap open": {"gap_open": costs}, "gap extend": {"gap_extend": costs}}
        for row, costs in _GAPS.items()
    }
    factors: Grid = {
        f"subtractor {row}": {
            f"× {column}": {"subtractor": subtractors, "multiplier": multipliers}
            for column, multipliers in _FACTORS.items()
        }
        for row, subtractors in _FACTORS.items()
    }
    published: list[list[Sequence[float]]] = [
        [(0.59, 0.68, 0.40, 0.49), (0.56, 0.62, 0.35, 0.53)],
        [(0.71, 0.64, 0.69, 0.49), (0.67, 0.62, 0.46, 0.49), (0.61, 0.64, 0.34, 0.47)],
        [
            (0.67, 0.64, 0.69, 0.62, 0.51, 0.65),
            (0.68, 0.65, 0.65, 0.51, 0.43, 0.49),
            (0.58, 0.58, 0.57, 0.39, 0.38, 0.30),
        ],
    ]
    grids = zip((functions, gaps, factors), published, strict=True)
    return "\n\n".join(_table(histories, grid, paper) for grid, paper in grids)


def mean_p(history: Sequence[Iteration], wanted: Filter) -> float | None:
    chosen = [row for row in history if all(row[key] in values for key, values in wanted.items())]
    values = [row["p"] for row in chosen if row["p"] is not None]
    return fmean(values) if values else None


def _table(
    histories: Mapping[str, Sequence[Iteration]],
    grid: Grid,
    paper: Sequence[Sequence[float]],
) -> str:
    header = [f"{task.upper()}, {column}" for task in histories for column in next(iter(grid.values()))]
    rows = []
    for (name, filters), theirs in zip(grid.items(), paper, strict=True):
        ours = [mean_p(history, wanted) for history in histories.values() for wanted in filters.values()]
        rows.append([name, *(f"{cell(a, 2)} ({b:.2f})" for a, b in zip(ours, theirs, strict=True))])
    return table(["", *header], rows)
