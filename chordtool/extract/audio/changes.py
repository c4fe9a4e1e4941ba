"""From the moments when chords change to the spans of a song."""

from collections.abc import Iterable
from itertools import groupby

from chordtool.song import Span

ChordChange = tuple[float, str]  # seconds, and the Harte label from then on


def spans_of(changes: Iterable[ChordChange], seconds: float) -> list[Span]:
    """Spans in whole milliseconds that cover 0 to `seconds`. Of changes at one moment, the last counts."""
    end = max(round(seconds, 3), 0.001)
    label_from = {round(time, 3): label for time, label in changes if round(time, 3) < end} or {0.0: "N"}
    runs = [next(run) for _, run in groupby(label_from.items(), lambda change: change[1])]
    bounds = [0.0, *(time for time, _ in runs[1:]), end]
    return [(bounds[index], bounds[index + 1], label) for index, (_, label) in enumerate(runs)]
