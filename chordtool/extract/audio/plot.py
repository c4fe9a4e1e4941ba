"""Draws a song's chroma under its chords, in lines like a score."""

import math
import os
import warnings
from typing import IO, Any

import numpy as np
from matplotlib.figure import Figure

from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.harmony.chord import NOTE_NAMES
from chordtool.song import Song

_LINE_SECONDS = 40
_MOST_LINES = 16
_MOST_COLUMNS = 2000
_WIDTH_INCHES = 14
_FROM_A = NOTE_NAMES[9:] + NOTE_NAMES[:9]


def draw(song: Song, chroma: np.ndarray, file: IO[bytes]) -> None:
    """Writes a PNG."""
    seconds = song.chords[-1][1]
    lines = min(math.ceil(seconds / _LINE_SECONDS), _MOST_LINES)
    figure = Figure(figsize=(_WIDTH_INCHES, 0.4 + 3.2 * lines), layout="constrained")
    title = song.fields.get("title") or os.path.basename(song.id)
    figure.suptitle("".join(filter(str.isprintable, title))[:120], parse_math=False)
    for line, axes in enumerate(figure.subplots(lines, squeeze=False)[:, 0]):
        start, end = seconds * line / lines, seconds * (line + 1) / lines
        _draw_chroma(axes, chroma, start, end)
        _draw_chords(axes, song, start, end)
    axes.set_xlabel("seconds")
    with warnings.catch_warnings(action="ignore"):  # about letters of the title that the font lacks
        figure.savefig(file, format="png", dpi=110)


def _draw_chroma(axes: Any, chroma: np.ndarray, start: float, end: float) -> None:
    first, last = int(start / FRAME_SECONDS), math.ceil(end / FRAME_SECONDS)
    shown = chroma[first : last : 1 + (last - first) // _MOST_COLUMNS].T
    extent = (first * FRAME_SECONDS, last * FRAME_SECONDS, -0.5, 23.5)
    axes.imshow(shown, "Greys", origin="lower", aspect="auto", extent=extent, vmin=0, vmax=3)
    axes.axhline(11.5, color="black", linewidth=0.8)
    axes.set_yticks(range(24), _FROM_A * 2, fontsize=6)
    axes.set(xlim=(start, end), ylabel="bass              treble")


def _draw_chords(axes: Any, song: Song, start: float, end: float) -> None:
    spans = [(max(begin, start), min(stop, end), label) for begin, stop, label in song.chords]
    for begin, stop, label in spans:
        inches = (stop - begin) / (end - start) * _WIDTH_INCHES
        if inches > 0.08:
            axes.axvline(begin, color="tab:red", linewidth=0.7)
            upright = inches < 0.07 * len(label)
            axes.text(begin, 24, label, fontsize=8, rotation=90 * upright, va="bottom")
