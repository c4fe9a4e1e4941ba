"""Rows of times and chords: `.lab`, Audacity labels, Sonic Annotator's CSV, and tables with a header."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.cells import BLANKS, HEAD_LINES, LONGEST_ROW, heading_words, table_lines
from chordtool.formats.layout import Layout, find_layout
from chordtool.formats.rows import is_comment, label_text, row_cells, seconds
from chordtool.formats.spans import Row, RowError, tidy_spans, too_many_chords
from chordtool.formats.text import Line
from chordtool.harmony.labels import try_harte
from chordtool.limits import MAX_CHORDS
from chordtool.song import Span

_NO_CHORDS = "has no rows of a start time, an end time and a chord"
_NOT_CHORDS = {"key", "tonality", "note", "pitch", "section", "segment"}  # though written like them
_CLEARLY_BETTER = 0.1
_LATEST_FIRST_CHORD = 30  # seconds; the lengths and tempos in a set list are all more


def read_table(path: str, text: str, surely_chords: bool) -> list[Span]:
    """Unless the file is `surely_chords`, text that is mostly something else is not music."""
    try:
        spans = tidy_spans(_plain_rows(text) or _rows(path, text, surely_chords))
    except RowError as error:
        raise InputError(path, *error.args) from None
    if not spans:
        raise InputError(path, _NO_CHORDS)
    return spans


def looks_like_table(text: str) -> bool:
    head = list(islice(table_lines(text), HEAD_LINES))
    layout = find_layout(head, try_harte)
    return layout is not None and _holds_chords(head, layout)


def _plain_rows(text: str) -> list[Row] | None:
    """The short way through a file that has nothing but `start end label` lines."""
    if len(text) > 2**20:
        return None
    try:
        rows = [
            (float(start), float(end), label, number)
            for number, (start, end, label) in enumerate(map(str.split, text.rstrip().split("\n")), 1)
        ]
    except ValueError:
        return None
    return rows if len(rows) <= MAX_CHORDS and all(map(try_harte, {row[2] for row in rows})) else None


def _rows(path: str, text: str, surely_chords: bool) -> list[Row]:
    lines = table_lines(text)
    head = list(islice(lines, HEAD_LINES))
    # If no label is a chord, the second search finds the row to complain of.
    layout = find_layout(head, try_harte) or find_layout(head, lambda cell: cell and seconds(cell) is None)
    if not (layout and (surely_chords or _holds_chords(head, layout))):
        raise (InputError if surely_chords else NotMusicError)(path, _NO_CHORDS)
    if layout.fault:
        raise InputError(path, layout.fault, layout.first_line)
    body = (line for line in chain(head, lines) if line[0] >= layout.first_line and not is_comment(line[1]))
    counted = list(islice(body, MAX_CHORDS + 1))
    if len(counted) > MAX_CHORDS:
        raise too_many_chords(path)
    rows = [_row(line, layout) for line in counted]
    is_named = _from_sonic_annotator(counted, layout)
    if is_named:
        _refuse_second_song(counted, layout)
    if (is_named or (layout.is_guess and layout.separator == ",")) and _gives_durations(rows, is_named):
        return [(start, start + length, label, number) for start, length, label, number in rows]
    return rows


def _holds_chords(head: Sequence[Line], layout: Layout) -> bool:
    return layout.names_chords or (_mostly_chords(head, layout) and not _lists_other_things(head, layout))


def _lists_other_things(head: Sequence[Line], layout: Layout) -> bool:
    """A table of keys or notes, or a set list, whose rows are a title, a length or tempo, and a key."""
    above = [_cells(line, layout) for number, line in head if number < layout.first_line]
    if any(_NOT_CHORDS.intersection(heading_words(cells[layout.label])[-1:]) for cells in above[-1:]):
        return layout.separator != BLANKS
    if layout.end is not None or layout.start in (0, layout.label + 1):
        return False
    rows = [_cells(line, layout) for number, line in head if number >= layout.first_line]
    titles = {row[layout.start - 1] for row in rows if seconds(row[layout.start - 1]) is None} - {""}
    times = {seconds(row[layout.start]) for row in rows}
    return len(titles) > 1 and all(time is None or time > _LATEST_FIRST_CHORD for time in times)


def _mostly_chords(head: Sequence[Line], layout: Layout) -> bool:
    """One time and one letter are common in notes, so there even the lines above must be outnumbered."""
    first_line = layout.first_line if layout.end is not None else 0
    lines = [line for number, line in head if number >= first_line and not is_comment(line)]
    labels = (_cells(line, layout)[layout.label] for line in lines)
    return 2 * sum(try_harte(label_text(label)) is not None for label in labels) >= len(lines)


def _cells(line: str, layout: Layout) -> list[str]:
    cells = row_cells(line, layout.separator)
    is_whole = len(cells) == layout.width or (
        len(cells) > layout.label and all(cells[layout.start : layout.label + 1])
    )
    if layout.separator == "\t" and not is_whole:
        cells = row_cells(line, BLANKS)  # Spaces for tabs, or more tabs to line the columns up.
    return cells + [""] * (layout.width - len(cells))


def _row(line: Line, layout: Layout) -> Row:
    number = line[0]
    if len(line[1]) > LONGEST_ROW:
        raise RowError(f"the row is longer than {LONGEST_ROW:,} characters", number)
    cells = _cells(line[1], layout)
    start = end = _time(cells[layout.start], number) / layout.per_second[0]
    if layout.end is not None:
        end = _time(cells[layout.end], number) / layout.per_second[1] + (start if layout.lasts else 0)
    # A note after the row does no harm, but a further number means that the columns have shifted.
    if any(seconds(cell) is not None for cell in cells[layout.width :]):
        raise RowError(f"the row has more than the table's {layout.width} columns", number)
    return start, end, label_text(cells[layout.label]), number


def _time(cell: str, number: int) -> float:
    time = seconds(cell)
    if time is None:
        raise RowError(f"'{cell[:40]}' is not a time in seconds" if cell else "a time is missing", number)
    return time


def _from_sonic_annotator(lines: Sequence[Line], layout: Layout) -> bool:
    """It writes no header, and the audio file's name in the first column."""
    if layout.names_chords or layout.lasts or not 0 < layout.start < layout.label:
        return False
    return any(re.search(r"/|\.[A-Za-z]\w*$", _cells(line, layout)[0]) for _, line in lines[:1])


def _refuse_second_song(lines: Iterable[Line], layout: Layout) -> None:
    names = ((number, _cells(line, layout)[0]) for number, line in lines)
    for (_, earlier), (number, name) in pairwise(item for item in names if item[1]):
        if name != earlier:
            raise RowError(f"a second song begins, '{name[:200]}': write one file for each", number)


def _gives_durations(rows: list[Row], is_sonic_annotators: bool) -> bool:
    """Sonic Annotator's second time is a duration unless end times were asked for. The fit tells."""
    if all(start == end for start, end, _, _ in rows):
        return False
    misfit_of_ends = sum(abs(row[1] - following[0]) for row, following in pairwise(rows))
    misfit_of_durations = sum(abs(row[0] + row[1] - following[0]) for row, following in pairwise(rows))
    if is_sonic_annotators:
        return misfit_of_durations <= misfit_of_ends or any(end < start for start, end, _, _ in rows)
    return misfit_of_durations < _CLEARLY_BETTER * misfit_of_ends
