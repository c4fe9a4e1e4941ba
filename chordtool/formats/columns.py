"""Which column of a table of chords is which, from its header or from its first row."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from chordtool.formats.cells import BLANKS, SEPARATORS, heading_words, split_cells
from chordtool.formats.spans import RowError
from chordtool.formats.text import Line
from chordtool.harmony.labels import try_harte

_TIME = re.compile(
    r"(?:(?:(\d{1,2}):)?(\d{1,4}):)?(-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)(?: ?s| ?sec)?"
)
_ROLES = {
    "start": {"start", "starts", "onset", "begin", "from", "tstart", "starttime"},
    "end": {"end", "ends", "offset", "stop", "to", "until", "finish", "tend", "endtime"},
    "duration": {"duration", "dur", "length"},
    "time": {"time", "t", "timestamp", "seconds", "sec", "position"},
    "chord": {"chord", "chords", "harte", "harmony", "shorthand"},
    "root": {"root"},
    "label": {"label", "value", "symbol", "annotation", "text", "name"},
}
_MILLISECONDS = {"ms", "msec", "millis", "milliseconds"}
_OTHER_UNITS = re.compile(r"(beat|bar|measure|frame|sample|tick|min|minute)s?")
_REMARK = re.compile(r"\s(?:#(?!\d)|//)")
_SPLIT_DEGREES = re.compile(r"\((?:[*b#]*\d+\n)+[*b#]*\d+\)")
_MOST_GUESSED = 8  # columns


class Columns(NamedTuple):
    start: int
    end: int | None
    label: int
    width: int  # cells past it are not expected
    lasts: bool = False  # the second time is a duration
    per_second: tuple[int, int] = (1, 1)  # units of each time
    audio_name: bool = False  # in the first column, as Sonic Annotator writes it


class Layout(NamedTuple):
    first_line: int
    separator: str
    columns: Columns
    names_chords: bool = False  # in its header


class _Header(NamedTuple):
    number: int
    headings: list[list[str]]  # each as its words
    roles: dict[str, int]


def seconds(cell: str) -> float | None:
    """`1.5`, `1,5`, `1.5 s` or `0:01.5`."""
    found = _TIME.fullmatch(cell.strip("'")) if len(cell) < 50 else None
    if not found:
        return None
    return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + float(found[3].replace(",", "."))


def is_comment(line: str) -> bool:
    """A backslash begins the frequency range that Audacity may put under a label."""
    return line.lstrip(' \t"').startswith(("#", "//", "%", "\\\t"))


def row_cells(line: str, separator: str) -> list[str]:
    """A label stays one cell even if it holds the separator: `C:maj(9,11)`, `A minor`."""
    if separator == BLANKS:
        return _blank_separated(_REMARK.split(line, 1)[0])
    cells = split_cells(line, separator)
    if separator == "," and "(" in line:
        return _SPLIT_DEGREES.sub(lambda degrees: degrees[0].replace("\n", ","), "\n".join(cells)).split("\n")
    return cells


def label_text(cell: str) -> str:
    return _REMARK.split(cell, 1)[0].strip("' ")


def _blank_separated(line: str) -> list[str]:
    cells: list[str] = []
    for between_tabs in split_cells(line, "\t"):
        for is_text, run in groupby(split_cells(between_tabs, BLANKS), lambda word: seconds(word) is None):
            words = list(run)
            cells += [" ".join(words)] if is_text else words
    return cells


def find_layout(head: Sequence[Line], is_label: Callable[[str], object]) -> Layout | None:
    """Goes by the first line that reads as a row, and by the nearest header above it."""
    header = None
    for index, (number, line) in enumerate(head):
        if not is_comment(line):
            if header and (layout := _under_header(header, line, is_label)):
                return layout
            for separator in (BLANKS, *SEPARATORS[:-1]):
                if columns := _guess_columns(row_cells(line, separator), is_label):
                    if header:
                        _refuse_unusable(header)
                    return Layout(_first_line(head[:index], separator, columns) or number, separator, columns)
        header = _read_header(number, line) or header
    return None


def _read_header(number: int, line: str) -> _Header | None:
    """A header may be written as a comment."""
    for separator in SEPARATORS:
        headings = [heading_words(cell) for cell in split_cells(line.lstrip("#%/ "), separator)]
        roles: dict[str, int] = {}
        # Where headings share a role, times in seconds and then the plainest heading win.
        for column, words in sorted(
            enumerate(headings), key=lambda item: (_in_other_units(item[1]), len(item[1]))
        ):
            role = next((role for role, names in _ROLES.items() if names.intersection(words)), None)
            if role or _in_other_units(words):
                roles.setdefault(role or "count", column)
        if {"start", "time", "count"} & roles.keys() and {"chord", "label", "root"} & roles.keys():
            return _Header(number, headings, roles)
    return None


def _in_other_units(words: list[str]) -> bool:
    return any(map(_OTHER_UNITS.fullmatch, words))


def _under_header(header: _Header, line: str, is_label: Callable[[str], object]) -> Layout | None:
    roles = header.roles
    start, end = roles.get("start", roles.get("time")), roles.get("end", roles.get("duration"))
    labels = [roles[role] for role in ("chord", "label") if role in roles]
    if start is None or not labels or _in_other_units(header.headings[start]):
        return None
    if end is not None and _in_other_units(header.headings[end]):
        end = None
    for separator in SEPARATORS:
        cells = dict(enumerate(row_cells(line, separator)))
        if seconds(cells.get(start, "")) is not None and is_label(label_text(cells.get(labels[0], ""))):
            start_unit, end_unit = (
                1000 if _MILLISECONDS.intersection(header.headings[column]) else 1
                for column in (start, start if end is None else end)
            )
            lasts = end is not None and "end" not in roles
            columns = Columns(start, end, labels[0], len(header.headings), lasts, (start_unit, end_unit))
            return Layout(header.number + 1, separator, columns, "chord" in roles)
    return None


def _refuse_unusable(header: _Header) -> None:
    """Such a table has the look of one that we read, and would be misread."""
    if "root" in header.roles and not {"chord", "label"} & header.roles.keys():
        raise RowError("the chord must be in one column, not split into root and quality", header.number)
    times = [header.headings[header.roles[role]] for role in ("start", "time") if role in header.roles]
    if all(map(_in_other_units, times)):
        raise RowError("the times must be in seconds or milliseconds", header.number)


def _guess_columns(cells: list[str], is_label: Callable[[str], object]) -> Columns | None:
    """One or two times and then a label, perhaps after a name; or a label and then the times."""
    kinds = "".join(
        "_" if not cell else "T" if seconds(cell) is not None else "L" if is_label(label_text(cell)) else "?"
        for cell in cells[:_MOST_GUESSED]
    )
    found = re.match(r"[L?]?_*(?P<times>TT?)(?P<label>L)", kinds) or re.fullmatch(
        r"_*(?P<label>L)(?P<times>TT)_*", kinds
    )
    if not found:
        return None
    start = found.start("times")
    end = start + 1 if len(found["times"]) == 2 else None
    audio_name = found.start("label") > start > 0 and re.search(r"/|\.\w+$", cells[0]) is not None
    return Columns(start, end, found.start("label"), len(cells), audio_name=audio_name)


def _first_line(above: Sequence[Line], separator: str, columns: Columns) -> int | None:
    """A first row with a slip in it must be refused, not passed over as a title."""
    for number, line in above:
        cells = dict(enumerate(row_cells(line, separator)))
        times = [
            seconds(cells.get(column, "")) for column in (columns.start, columns.end) if column is not None
        ]
        sound_parts = len(times) - times.count(None) + bool(try_harte(cells.get(columns.label, "")))
        if sound_parts >= len(times) and not is_comment(line):
            return number
    return None
