"""The cells of one row of times and chords."""

import re
from itertools import groupby

from chordtool.formats.cells import BLANKS, split_cells

_TIME = re.compile(
    r"(?:(?:(\d{1,2}):)?(\d{1,4}):)?(-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)(?: ?s| ?sec|:)?"
)
# A spreadsheet's #N/A is no comment. A backslash begins the frequency range under an Audacity label.
_COMMENT = re.compile(r"""[\s"]*(?:#(?!N/A|[A-Z/0]+[!?])|//|%|;+[^;]*$|\\["\s,;])""")
_REMARK = re.compile(r"\s(?:#(?!\d)|//)")
_SPLIT_DEGREES = re.compile(r"\((?:[*b#]*\d+\n)+[*b#]*\d+\)")


def seconds(cell: str) -> float | None:
    """`1.5`, `1,5`, `1.5 s` or `0:01.5`."""
    found = _TIME.fullmatch(cell.strip("'")) if len(cell) < 50 else None
    if not found:
        return None
    return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + float(found[3].replace(",", "."))


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def label_text(cell: str) -> str:
    return _REMARK.split(cell, 1)[0].strip("' ")


def row_cells(line: str, separator: str) -> list[str]:
    """A label stays one cell even if it holds the separator: `C:maj(9,11)`, `A minor`."""
    if separator == BLANKS:
        return _blank_separated(_REMARK.split(line, 1)[0])
    cells = split_cells(line, separator)
    if separator == "," and "(" in line:
        return _SPLIT_DEGREES.sub(lambda degrees: degrees[0].replace("\n", ","), "\n".join(cells)).split("\n")
    return cells


def _blank_separated(line: str) -> list[str]:
    cells: list[str] = []
    for between_tabs in split_cells(line, "\t"):
        for is_text, run in groupby(split_cells(between_tabs, BLANKS), lambda word: seconds(word) is None):
            words = list(run)
            cells += [" ".join(words)] if is_text else words
    return cells
