"""The lines and cells of a table, whatever separates them. Every reader of tables stands on this."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from chordtool.formats.text import Line, numbered_lines

BLANKS = " "  # as a separator: any run of spaces and tabs
SEPARATORS = ("\t", ";", "|", ",", BLANKS)
HEAD_LINES = 200  # in which the first row must come
LONGEST_ROW = 5_000  # characters
_ROWS_SNIFFED = 9
_RULING = " \t\xa0,;|\"'-=_:+"

Shape = TypeVar("Shape", bound=Hashable)


def table_lines(text: str) -> Iterator[Line]:
    """Leaves out a spreadsheet's empty rows and the rules drawn under a header."""
    lines = ((number, line[: LONGEST_ROW + 1]) for number, line in numbered_lines(text))
    return (line for line in lines if line[1].strip(_RULING))


def split_cells(line: str, separator: str) -> list[str]:
    """Cells without their quotes and padding. A line too long to be a row has none."""
    if len(line) > LONGEST_ROW:
        return []
    if separator == BLANKS:
        return line.replace('"', "").split()
    cells = line.split(separator)
    if '"' in line:
        try:
            cells = next(
                csv.reader([line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True)
            )
        except csv.Error:  # The quotes are part of the text, or are padded.
            cells = [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in cells]
    return [cell.strip() for cell in cells]


def sniff(
    lines: Sequence[Line], shape_of: Callable[[str, str], Shape | None]
) -> tuple[int, str, Shape] | None:
    """The separator and shape that most rows have, and the number of the first such line.

    `shape_of(line, separator)` is anything that equal rows have in common, and None for what is no row.
    """
    rows: dict[tuple[str, Shape], list[int]] = defaultdict(list)
    for separator in SEPARATORS:
        shaped = ((number, shape) for number, line in lines if (shape := shape_of(line, separator)))
        for number, shape in islice(shaped, _ROWS_SNIFFED):
            rows[separator, shape].append(number)
    best = max(rows, key=lambda found: len(rows[found]), default=None)
    return best and (rows[best][0], *best)


def heading_words(cell: str) -> list[str]:
    """`startTime (ms)` and `START_TIME_MS` are both start, time, ms."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", cell)]
