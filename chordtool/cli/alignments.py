"""Draws an alignment: one song's chords above the other's, with a mark between each pair."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence

from chordtool.cli.tables import cut
from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.key_names import spelled
from chordtool.search.hit import Column
from chordtool.song import clock

_PIPE_WIDTH = 100
_MARGIN = 12
_MARKS = {"=": "|"}


def drawing(
    alignment: Sequence[Column],
    key: str | None,
    names: tuple[str, str] = ("query", "song"),
    times: Sequence[tuple[float | None, float | None]] = (),
) -> Iterator[str]:
    """A dash is a gap. With `times`, each line starts with its own. A pipe gets Harte labels."""
    is_terminal = sys.stdout.isatty()
    most = max(shutil.get_terminal_size().columns, 2 * _MARGIN) if is_terminal else _PIPE_WIDTH
    spell: Callable[[str], str] = (lambda label: name_in_key(label, key)) if is_terminal else str
    rows: list[str] = []
    for at, (ours, theirs, mark) in enumerate(alignment):
        above, below = (" ".join(map(spell, labels.split())) if labels else "-" for labels in (ours, theirs))
        cells = [
            cut(cell, most - _MARGIN - 1, " ") if is_terminal else cell
            for cell in (above, _MARKS.get(mark, mark), below)
        ]
        size = max(map(len, cells))
        if rows and len(rows[0]) + 1 + size > most:
            yield from (*map(str.rstrip, rows), "")
            rows = []
        if not rows:
            first, second = (
                _margin(name, [each[side] for each in times[at:]]) for side, name in enumerate(names)
            )
            rows = [first, " " * _MARGIN, second]
        rows = [f"{row} {cell:{size}}" for row, cell in zip(rows, cells, strict=True)]
    if rows:
        yield from (*map(str.rstrip, rows), "")


def name_in_key(label: str, key: str | None) -> str:
    return label if label == "?" else chart_name(spelled(label, key) if key else label)


def _margin(name: str, times: Sequence[float | None]) -> str:
    time = next((clock(time) for time in times if time is not None), None)
    return f"  {name} {time:>7} " if time else f"      {name:6}"
