"""From an annotation's rows, as untidy as people leave them, to a song's spans."""

from itertools import pairwise

from chordtool.errors import InputError
from chordtool.harmony.labels import LabelError, to_harte, try_harte
from chordtool.limits import MAX_CHORDS, MAX_SECONDS
from chordtool.song import Span

Row = tuple[float, float, str, int]  # start, end, label as written, and line or position

_ROUNDING = 0.001
_MOST_OVERLAP = 0.25  # of their length, in rows that are also out of order


class RowError(Exception):
    """Carries a cause and a row's place to the reader, which knows what a place is in its format."""


def too_many_chords(path: str) -> InputError:
    return InputError(path, f"has more than {MAX_CHORDS:,} chords")


def tidy_spans(rows: list[Row]) -> list[Span]:
    """Sorted, to the microsecond, and each ending by the next one's start.

    Rows of no length are dropped, unless most are so: then every row marks the start of a chord.
    """
    lasting = []
    for start, end, label, place in rows:
        if not (start >= -_ROUNDING and start - _ROUNDING <= end <= MAX_SECONDS):
            raise RowError(_time_fault(start, end), place)
        start, end = (start * 1e6 + 0.5) // 1 / 1e6, (end * 1e6 + 0.5) // 1 / 1e6
        if start < end:
            lasting.append((start, end, label, place))
    if not lasting or _are_marks(rows, lasting):
        lasting = _until_the_next(rows)
    spans: list[Span] = []
    following = float(MAX_SECONDS)
    for start, end, label, place in reversed(_in_order(lasting)):
        if start < 0:
            start = 0.0
        if end > following:
            end = following
        if start < end:
            try:
                spans.append((start, end, to_harte(label)))
            except LabelError as error:
                raise RowError(str(error) if label else "the row has no chord", place) from None
            following = start
    return spans[::-1]


def _are_marks(rows: list[Row], lasting: list[Row]) -> bool:
    """Among Audacity's point labels, a slip of the mouse leaves a few that have a length."""
    if len(rows) <= 2 * len(lasting):
        return False
    edges = {round(time, 3) for row in lasting for time in row[:2]}
    return len({round(row[0], 3) for row in rows} - edges) > len(lasting)


def _time_fault(start: float, end: float) -> str:
    if 0 <= end < start:
        return f"the chord ends at {end:g}, before it starts at {start:g}"
    if start > MAX_SECONDS or end > MAX_SECONDS:
        return f"the time {max(start, end):g} is past {MAX_SECONDS // 3600} hours (times are in seconds)"
    return f"a chord cannot run from {start:g} to {end:g} seconds"


def _in_order(rows: list[Row]) -> list[Row]:
    """Shuffled rows are sorted. Rows that go back over the same time are another song or annotator."""
    back = next((later for earlier, later in pairwise(rows) if later[0] < earlier[0]), None)
    if back is None:
        return rows
    rows = sorted({row[:3]: row for row in rows}.values())
    overlap = sum(max(0, min(earlier[1], later[1]) - later[0]) for earlier, later in pairwise(rows))
    if overlap > _MOST_OVERLAP * (rows[-1][1] - rows[0][0]):
        raise _restart(back)
    return rows


def _restart(row: Row) -> RowError:
    return RowError(
        f"the times go back to {row[0]:g} and cover the same stretch again: is this two songs?", row[3]
    )


def _until_the_next(rows: list[Row]) -> list[Row]:
    """The last chord has no stated end, so it is given the median length. A closing N is the end."""
    seen = set()
    for earlier, later in pairwise(rows):
        seen.add(earlier[0])
        if later[0] < earlier[0] and later[0] in seen:
            raise _restart(later)
    marks = sorted(
        ((round(start, 6), label, place) for start, _, label, place in rows), key=lambda mark: mark[0]
    )
    starts = [mark[0] for mark in marks]
    lengths = sorted(later - earlier for earlier, later in pairwise(starts) if later > earlier) or [1.0]
    closed = len(marks) > 1 and try_harte(marks[-1][1]) == "N"
    ends = starts[1:] + [
        last if closed else round(last + lengths[len(lengths) // 2], 6) for last in starts[-1:]
    ]
    return [(start, end, label, place) for (start, label, place), end in zip(marks, ends, strict=True)]
