"""The experiments' pictures. Each function draws on axes that `figure` provides."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np

from chordtool.experiments.annealing import OBJECTIVES, Iteration

_BLUE, _ORANGE, _GREY = "#1f5fa8", "#d1620a", "#555555"
_SMOOTHING = 0.03
_MEASURES = {"p": "P", "p_partial": "partial P", "p_length_only": "length alone"}


@contextmanager
def figure(path: str | PathLike[str], panels: int = 1, **options: Any) -> Iterator[Any]:
    """Axes side by side, saved on leaving in the format that the path's extension names."""
    # On import it announces a font cache being built, or a home folder that it cannot write to.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib.figure import Figure

    canvas = Figure(figsize=(6.4 if panels == 1 else 5 * panels, 4.2), layout="constrained")
    yield canvas.subplots(1, panels, sharey=panels > 1, subplot_kw=options)
    canvas.savefig(path, dpi=100)


def draw_annealing(
    axes: Any, history: Sequence[Iteration], objective: str, title: str, marks: Mapping[str, float | None]
) -> None:
    """The paper's figures 2 and 4. `marks` are levels to compare with."""
    key = OBJECTIVES[objective]
    points = np.array([(row["iteration"], row[key]) for row in history if row[key] is not None])
    average = [points[0, 1]]
    for count, value in enumerate(points[1:, 1], 2):
        average.append(average[-1] + max(_SMOOTHING, 1 / count) * (value - average[-1]))
    best = points[points[:, 1].argmax()]
    axes.scatter(*points.T, s=6, color=_BLUE, alpha=0.35, linewidths=0, label="each scoring tried")
    axes.plot(points[:, 0], average, color=_BLUE, label="moving average")
    axes.plot(*best, "*", color=_ORANGE, markersize=12, label=f"best: {best[1]:.4f}")
    for (name, level), style in zip(marks.items(), ("--", ":"), strict=False):
        if level is not None:
            axes.axhline(level, color=_GREY, linestyle=style, linewidth=1, label=f"{name}: {level:.4f}")
    axes.set(xlabel="iteration", ylabel=_MEASURES[key], title=title)
    axes.legend(loc="lower right", fontsize="small")


def draw_rank_histogram(axes: Any, truth: np.ndarray, extracted: np.ndarray, title: str) -> None:
    """The paper's figure 3, on 3D axes, from centred ranks."""
    from matplotlib import colormaps

    bins = 20
    percentiles = [100 * (ranks / len(ranks) + 0.5) for ranks in (truth, extracted)]
    counts, edges, _ = np.histogram2d(percentiles[0], percentiles[1], bins, [(0, 100)] * 2)
    across, back = np.meshgrid(edges[:-1], edges[:-1], indexing="ij")
    colours = colormaps["viridis"](np.sqrt(counts.ravel() / counts.max()))
    axes.bar3d(across.ravel(), back.ravel(), 0, 100 / bins, 100 / bins, counts.ravel(), color=colours)
    axes.set(xlabel="rank by human labels (%)", ylabel="rank by Chordino (%)", zlabel="pairs", title=title)
    axes.view_init(elev=32, azim=-62)
    axes.set_box_aspect(None, zoom=0.88)  # Or the labels fall off the page.


def draw_estimators(
    axes: Any, accuracies: Mapping[str, float], reports: Mapping[str, Any], title: str
) -> None:
    """Each estimator's P, with its interval and controls, against its chord accuracy."""
    names = sorted(accuracies, key=accuracies.__getitem__)
    places = [accuracies[name] for name in names]
    column = {key: np.array([reports[name][key] for name in names], float) for key in reports[names[0]]}
    axes.vlines(places, column["p_low"], column["p_high"], color=_BLUE, alpha=0.3)
    for (key, label), marker, colour in zip(_MEASURES.items(), "osx", (_BLUE, _ORANGE, _GREY), strict=True):
        axes.plot(places, column[key], marker, color=colour, markersize=5, label=label)
    for index, name in enumerate(names):
        place = places[index], 0.02 + 0.1 * (index % 2)  # Neighbours' names would overlap at one height.
        axes.annotate(name, place, xycoords=("data", "axes fraction"), rotation=90, ha="center", fontsize=8)
    axes.set(xlabel="chord accuracy (majmin)", title=title, ylim=(-0.4, 1))
    axes.grid(axis="y", alpha=0.2)
    axes.legend(loc="center", fontsize="small")
