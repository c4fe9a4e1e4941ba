"""Pictures of what `compare` and `scan` found."""

import os
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from scipy.ndimage import convolve

from chordtool.collection import Collection
from chordtool.search.match import Track
from chordtool.search.passages.rows import Appearance, Passage
from chordtool.search.versions.placing import track
from chordtool.search.versions.views import COARSE_MS, ONLY_ROW, comparisons
from chordtool.song import Song, clock, text_of

_MOST_DOTS = 900  # along a side
_SMOOTHED_STEPS = 8
_MOST_LABEL = 60  # characters
_MOST_LABELLED_ROWS = 150


def dot_plot(a: Song, b: Song, passages: Sequence[Passage]) -> Figure:
    """Dark diagonals are where the two run alike, in the keys of the passages, which are drawn over them."""
    figure = Figure(figsize=(9, 8.5), layout="constrained")
    axes, query, other = figure.subplots(), Collection.of([a]), Collection.of([b])
    for comparison, _ in comparisons(query, other, ONLY_ROW):
        view, seconds = comparison.view, max(a.chords[-1][1], b.chords[-1][1])
        step_ms = COARSE_MS * (int(seconds // _MOST_DOTS) + 1 if view.timed else 1)
        ours, theirs = (track(side, 0, view, step_ms) for side in (query, other))
        matrices = view.lenient.any_key.matrices[sorted({each.transpose for each in passages}) or slice(None)]
        kept = [slice(None, None, len(side.symbols) // _MOST_DOTS + 1) for side in (ours, theirs)]
        scores = matrices[:, ours.symbols[kept[0]]][:, :, theirs.symbols[kept[1]]].astype(np.float32)
        if scores.size:
            dots = convolve(scores, np.eye(_SMOOTHED_STEPS)[None], mode="constant").max(axis=0)
            darkest = _SMOOTHED_STEPS * np.median(matrices[0].max(axis=1))
            axes.pcolormesh(
                _starts(ours)[kept[0]],
                _starts(theirs)[kept[1]],
                dots.T,
                cmap="Greys",
                vmin=0,
                vmax=darkest,
                rasterized=True,
            )
    for number, each in enumerate(passages, 1):
        points = [point for point in (*(each.times or ()), (each.a_end, each.b_end)) if None not in point]
        if points:
            axes.plot(*zip(*points, strict=True), color="tab:red", linewidth=5, alpha=0.45)
            axes.annotate(
                f"{number}: +{each.transpose}",
                points[len(points) // 2],
                (10, -14),
                textcoords="offset points",
                color="tab:red",
                weight="bold",
            )
    for axis, name, song in ((axes.xaxis, "A", a), (axes.yaxis, "B", b)):
        axis.set_label_text(f"{name}: {_label(song.id, None)}", parse_math=False)
        if song.timed:
            axis.set_major_formatter(_CLOCK)
    axes.set_title(f"Shared passages: {len(passages)}, each with the semitones from A up to B")
    return figure


def timeline(song_id: str, appearances: Sequence[Appearance]) -> Figure:
    """A bar for each appearance, in a row for each song."""
    rows = {each.id: _label(each.id, each.title) for each in appearances}
    figure = Figure(figsize=(12, 1.5 + 0.25 * min(len(rows), _MOST_LABELLED_ROWS)), layout="constrained")
    axes, places = figure.subplots(), {name: place for place, name in enumerate(rows)}
    for each in appearances:
        axes.barh(places[each.id], each.end - each.start, left=each.start, color="tab:blue")
    if len(rows) <= _MOST_LABELLED_ROWS:
        axes.set_yticks(range(len(rows)), [*rows.values()], parse_math=False)
    axes.set(xlim=(0, None), ylim=(len(rows), -1), axisbelow=True)
    axes.xaxis.set_major_formatter(_CLOCK)
    axes.grid(color="0.9")
    axes.set_title(_label(song_id, None), parse_math=False)
    return figure


_CLOCK = FuncFormatter(lambda seconds, _: clock(max(seconds, 0)))


def _starts(steps: Track) -> np.ndarray:
    starts = steps.songs.starts[steps.row][steps.chords[:, 0]] if steps.times is None else steps.times[:, 0]
    return starts / 1000 + np.arange(len(starts)) * 1e-6  # A sheet has several steps to a chord.


def _label(song_id: str, title: object) -> str:
    return "".join(filter(str.isprintable, text_of(title) or os.path.basename(song_id)))[:_MOST_LABEL]
