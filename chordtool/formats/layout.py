"""Which column of a table of chords is which, from its header or else from its rows."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from chordtool.formats.cells import BLANKS, SEPARATORS, heading_words, sniff, split_cells
from chordtool.formats.rows import is_comment, label_text, row_cells, seconds
from chordtool.formats.text import Line
from chordtool.harmony.labels import try_harte

IsLabel = Callable[[str], object]

_ROLES = {
    "start": {"start", "starts", "onset", "begin", "from", "tstart", "starttime"},
    "end": {"end", "ends", "offset", "stop", "to", "until", "finish", "tend", "endtime"},
    "duration": {"duration", "dur", "length"},
    "time": {"time", "t", "timestamp", "seconds", "sec", "position"},
    "chord": {"chord", "chords", "harte", "harmony", "shorthand"},
    "root": {"root"},
    "label": {"label", "symbol", "annotation", "text"},
    "value": {"value", "name"},  # Beside a label, these are something else.
}
_NAMES_LABELS = re.compile(
    "|".join(_ROLES["chord"] | _ROLES["root"] | _ROLES["label"] | _ROLES["value"]), re.IGNORECASE
)
_MILLISECONDS = {"ms", "msec", "millis", "milliseconds"}
_COUNTS = re.compile(r"(beat|bar|measure|frame|sample|tick|minute)s?")
_WITHIN_HEADING = re.compile(r"(?<=\w) (?=[(\[]|time\b)", re.IGNORECASE)  # `start time`, `end (s)`
_MOST_GUESSED = 8  # columns


class Layout(NamedTuple):
    first_line: int
    separator: str
    width: int
    start: int
    end: int | None
    label: int
    lasts: bool = False  # `end` is a duration
    per_second: tuple[int, int] = (1, 1)  # units of `start` and `end`
    names_chords: bool = False  # in a header
    is_guess: bool = False  # It has no header.
    fault: str | None = None  # why reading it so would be a guess


class _Header(NamedTuple):
    number: int
    headings: list[list[str]]  # each as its words
    roles: dict[str, int]


def find_layout(head: Sequence[Line], is_label: IsLabel) -> Layout | None:
    """Lines above the header, or above the first row, are a title."""
    rows = [line for line in head if not is_comment(line[1])]
    guess = _without_header(rows, is_label)
    above_rows = [line for line in head if not guess or line[0] < guess.first_line]
    header = next(filter(None, map(_read_header, reversed(above_rows))), None)
    if header and (
        layout := _under_header(header, [row for row in rows if row[0] > header.number], is_label)
    ):
        return layout
    if guess and header and len(header.headings) == guess.width:
        return guess._replace(fault=_header_fault(header) or guess.fault)
    return guess


def _read_header(line: Line) -> _Header | None:
    """A header may be written as a comment."""
    if not _NAMES_LABELS.search(line[1]):
        return None
    text = re.sub("\t+", "\t", _WITHIN_HEADING.sub("_", line[1].lstrip("#%/ ")))
    for separator in SEPARATORS:
        headings = [heading_words(cell) for cell in split_cells(text, separator)]
        roles: dict[str, int] = {}
        # Where headings share a role, times in seconds and then the plainest heading win.
        for column, words in sorted(enumerate(headings), key=lambda item: (_counts(item[1]), len(item[1]))):
            role = next((role for role, names in _ROLES.items() if names.intersection(words)), None)
            if role or _counts(words):
                roles.setdefault(role or "count", column)
        is_sentence = separator == BLANKS and len(roles) < min(3, len(headings))
        if {"start", "time", "count"} & roles.keys() and {"chord", "label", "value", "root"} & roles.keys():
            return None if is_sentence else _Header(line[0], headings, roles)
    return None


def _counts(words: list[str]) -> bool:
    return any(map(_COUNTS.fullmatch, words))


def _column(header: _Header, *roles: str) -> int | None:
    columns = (header.roles[role] for role in roles if role in header.roles)
    return next((column for column in columns if not _counts(header.headings[column])), None)


def _header_fault(header: _Header) -> str | None:
    if _column(header, "chord", "label", "value") is None:
        return "the chord must be in one column, not split into root and quality"
    if _column(header, "start", "time") is None:
        return "the times must be in seconds or milliseconds"
    return None


def _under_header(header: _Header, rows: Sequence[Line], is_label: IsLabel) -> Layout | None:
    start, end = _column(header, "start", "time"), _column(header, "end", "duration")
    label = _column(header, "chord", "label", "value")
    if start is None or label is None:
        return None

    def fits(line: str, separator: str) -> bool:
        cells = dict(enumerate(row_cells(line, separator)))
        times = [seconds(cells.get(column, "")) for column in (start, end) if column is not None]
        return None not in times and bool(is_label(label_text(cells.get(label, ""))))

    start_unit, end_unit = (
        1000 if _MILLISECONDS.intersection(header.headings[column]) else 1
        for column in (start, start if end is None else end)
    )
    found = sniff(rows, fits)
    return found and Layout(
        *(header.number + 1, found[1], len(header.headings), start, end, label),
        lasts=end != _column(header, "end"),
        per_second=(start_unit, end_unit),
        names_chords="chord" in header.roles,
    )


def _without_header(rows: Sequence[Line], is_label: IsLabel) -> Layout | None:
    def columns(line: str, separator: str) -> tuple[int, int, int] | None:
        """Where the times start and stop, and the label: after them, perhaps behind a name, or before two."""
        cells = row_cells(line, separator)[:_MOST_GUESSED] if re.search(r"\d", line) else []
        kinds, name = "".join(_kind(cell, is_label) for cell in cells), "" if separator == BLANKS else "[L?]?"
        found = re.match(f"{name}_*(?P<times>T+)_*(?P<label>L)", kinds) or re.fullmatch(
            "_*(?P<label>L)(?P<times>TT)_*", kinds
        )
        return found and (*found.span("times"), found.start("label"))

    if not (found := sniff(rows, columns)):
        return None
    number, separator, (start, stop, label) = found
    fault = "add a header that names start, end and chord" if stop > start + 2 else None
    width, end = len(row_cells(dict(rows)[number], separator)), start + 1 if stop > start + 1 else None
    layout = Layout(number, separator, width, start, end, label, is_guess=True, fault=fault)
    # A first row with a slip in it must be refused, not passed over as a title.
    return layout._replace(
        first_line=next(at for at, line in rows if at == number or _nearly_fits(line, layout))
    )


def _kind(cell: str, is_label: IsLabel) -> str:
    if not cell:
        return "_"
    return "T" if seconds(cell) is not None else "L" if is_label(label_text(cell)) else "?"


def _nearly_fits(line: str, layout: Layout) -> bool:
    """It has the row's times, or a chord and all but one of them."""
    kinds = [_kind(cell, try_harte) for cell in row_cells(line, layout.separator)[:_MOST_GUESSED]]
    times = ["T"] if layout.end is None else ["T", "T"]
    has_chord = "L" in kinds and len(kinds) > 1 and kinds.count("T") >= len(times) - 1
    return has_chord or kinds[layout.start :][: len(times)] == times
