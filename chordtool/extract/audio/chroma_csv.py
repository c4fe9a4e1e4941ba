"""Reads the `bothchroma` output of the NNLS Chroma plugin, as Sonic Annotator writes it.

A row is an optional file name, a time, and 24 values: bass then treble, each from A.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from chordtool.errors import InputError
from chordtool.formats.cells import BLANKS, sniff, split_cells
from chordtool.limits import MAX_SECONDS

COLUMNS = 24
_LARGEST = 100  # The plugin's values stay below 10.
_HEAD_BYTES = 16_384
_MOST_TITLE_LINES = 20
_LONGEST_LINE = 8192


def is_chroma_csv(path: str) -> bool:
    with _open(path) as file:
        return _first_row(file) is not None


def chroma_rows(path: str) -> Iterator[list[float]]:
    """Each row's time, then its 24 values."""
    with _open(path) as file:
        found = _first_row(file)
        if found is None:
            raise InputError(path, f"no rows of a time and {COLUMNS} chroma values")
        first, separator, _ = found
        file.seek(0)
        before = -1.0
        lines = iter(lambda: file.readline(_LONGEST_LINE), "")
        for number, line in islice(enumerate(lines, 1), first - 1, None):
            if not line.strip(' \t\n,;|"') or line.lstrip().startswith("#"):
                continue
            row = _numbers(line, separator)
            if row is None or not (row[0] >= 0 and all(0 <= value <= _LARGEST for value in row[1:])):
                raise InputError(
                    path, f"expected a time and {COLUMNS} chroma values from 0 to {_LARGEST}", number
                )
            if row[0] <= before:
                raise InputError(path, "the time does not advance; is this more than one song?", number)
            if row[0] > MAX_SECONDS:
                raise InputError(path, f"longer than the limit of {MAX_SECONDS // 3600} hours", number)
            before = row[0]
            yield row


def _open(path: str) -> TextIO:
    return open(path, encoding="utf-8-sig", errors="replace")


def _first_row(file: TextIO) -> tuple[int, str, bool] | None:
    head = list(enumerate(file.read(_HEAD_BYTES).splitlines()[:_MOST_TITLE_LINES], 1))
    return sniff(head, lambda line, separator: _numbers(line, separator) is not None)


def _numbers(line: str, separator: str) -> list[float] | None:
    """What comes before them is the audio file's name."""
    cells = split_cells(line.rstrip(f"{separator} \n"), separator)
    try:
        is_named = len(cells) == 2 + COLUMNS or (
            separator == BLANKS and line.startswith('"') and len(cells) > COLUMNS
        )
        return (
            [float(cell.replace(",", ".")) for cell in cells[-1 - COLUMNS :]]
            if is_named or len(cells) == 1 + COLUMNS
            else None
        )
    except ValueError:
        return None
