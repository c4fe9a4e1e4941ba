"""The lines and cells of a table, whatever separates them."""

import csv
import re
from collections.abc import Iterator

from chordtool.formats.text import Line, numbered_lines

BLANKS = " "  # as a separator: any run of spaces and tabs
SEPARATORS = ("\t", ";", "|", ",", BLANKS)
HEAD_LINES = 200  # in which the first row must come
LONGEST_ROW = 5_000  # characters
_RULING = " \t\xa0,;|\"'-=_:+"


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


def heading_words(cell: str) -> list[str]:
    """`startTime (ms)` and `START_TIME_MS` are both start, time, ms."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", cell)]
