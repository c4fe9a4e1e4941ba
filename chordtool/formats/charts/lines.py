"""Lays a song's chords out as bars, and the bars as lines with repeats folded."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from chordtool.harmony.labels import parse_label
from chordtool.song import Song

BARS_A_LINE = 4
_DIVISIONS = (1, 2, 4, 3, 6, 8)  # of a bar, in order of preference
_POINTS, _TOLERANCE = 24, 3  # A simpler division may be wrong at so many more of so many points in the bar.
_REPEATED_LINES = (1, 2, 3, 4, 5, 6, 8)
# What a line costs, in full lines: a short one, and one that does not begin with a change or with the tonic.
_SHORT_LINE, _WEAK_START, _FOLD = 0.7, 0.08, 0.05


class Cell(NamedTuple):
    """A bar, or a chord where bars are not known."""

    labels: tuple[str, ...]  # one for each of its equal parts
    key: int | None


class Block(NamedTuple):
    first: int  # among the cells
    lines: list[Sequence[Cell]]
    turns: int


def cells_of(song: Song, bars: list[float], keys: Sequence[int | None]) -> tuple[list[Cell], list[float]]:
    """With their start times. `keys` has one for each chord. Silence at either end is left out."""
    starts = [start for start, _, _ in song.chords]
    if bars:
        places = [
            (start, max(bisect_right(starts, (start + end) / 2) - 1, 0)) for start, end in pairwise(bars)
        ]
        labels = [_divided(song, starts, *bar) for bar in pairwise(bars)]
    else:
        runs = [next(run) for _, run in groupby(range(len(starts)), lambda at: song.chords[at][2])]
        places, labels = [(starts[at], at) for at in runs], [(song.chords[at][2],) for at in runs]
    sounding = [at for at, names in enumerate(labels) if any(map(parse_label, names))]
    kept = range(sounding[0], sounding[-1] + 1) if sounding else range(0)
    return [Cell(labels[at], keys[places[at][1]]) for at in kept], [places[at][0] for at in kept]


def _divided(song: Song, starts: list[float], start: float, end: float) -> tuple[str, ...]:
    """The chords of one bar, in the fewest equal parts that fit. A chord a little early or late is moved."""
    points = []
    for point in range(_POINTS):
        time = start + (end - start) * (point + 0.5) / _POINTS
        _, until, label = song.chords[at := max(bisect_right(starts, time) - 1, 0)]
        points.append(label if starts[at] <= time < until else "N")
    fits = {}
    for count in _DIVISIONS:
        parts = [points[at : at + _POINTS // count] for at in range(0, _POINTS, _POINTS // count)]
        labels = tuple(max(part, key=part.count) for part in parts)
        fits[labels] = sum(map(list.count, parts, labels))
    return next(labels for labels, fit in fits.items() if fit + _TOLERANCE >= max(fits.values()))


def folded(cells: Sequence[Cell], fold: bool = True) -> list[Block]:
    """The layout with the fewest lines. No line has two keys."""
    count = len(cells)
    costs, choices = [0.0] * (count + 1), [(0, 0)] * count
    same = dict.fromkeys(
        (BARS_A_LINE * lines for lines in _REPEATED_LINES), 0
    )  # cells equal to those so far on
    in_key = 0
    for at in reversed(range(count)):
        in_key = in_key + 1 if at + 1 < count and cells[at + 1].key == cells[at].key else 1
        start = _start_cost(cells, at)
        options = [
            (1 + start + _SHORT_LINE * (size < BARS_A_LINE and at + size < count) + costs[at + size], size, 1)
            for size in range(min(BARS_A_LINE, in_key), 0, -1)
        ]
        for size in same:
            same[size] = same[size] + 1 if at + size < count and cells[at] == cells[at + size] else 0
            most = min(same[size] + size, in_key) // size if fold else 0
            options += [
                (size / BARS_A_LINE * (1 + start) + _FOLD + costs[at + size * turns], size, turns)
                for turns in (most, most - 1)
                if turns > 1
            ]
        costs[at], size, turns = min(options, key=lambda option: round(option[0], 6))
        choices[at] = size, turns
    blocks, at = [], 0
    while at < count:
        size, turns = choices[at]
        lines = [
            cells[start : min(start + BARS_A_LINE, at + size)] for start in range(at, at + size, BARS_A_LINE)
        ]
        blocks.append(Block(at, lines, turns))
        at += size * turns
    return blocks


def _start_cost(cells: Sequence[Cell], at: int) -> float:
    labels, key = cells[at]
    chord = parse_label(labels[0])
    is_change = at == 0 or cells[at - 1].labels[-1] != labels[0]
    return _WEAK_START * ((not is_change) + (not chord or key is None or chord.root != key % 12))
