"""Which column of a table of chords is which, from its header or else from its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from chordtool.formats.cells import BLANKS, SEPARATORS, heading_words, split_cells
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
_VOTERS = 9  # rows that settle a layout, so that a slip in the first does not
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
    guess = _by_vote(rows, is_label)
    above_rows = [line for line in head if not guess or line[0] < guess.first_line]
    headers = list(islice(filter(None, map(_read_header, reversed(above_rows))), _VOTERS))
    for header in headers:
        below = [line for number, line in rows if number > header.number]
        if layout := _under_header(header, below[:_VOTERS], is_label):
            return layout
    if guess and headers and len(headers[0].headings) == guess.width:
        return guess._replace(fault=_header_fault(headers[0]) or guess.fault)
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


def _under_header(header: _Header, lines: list[str], is_label: IsLabel) -> Layout | None:
    start, end = _column(header, "start", "time"), _column(header, "end", "duration")
    label = _column(header, "chord", "label", "value")
    if start is None or label is None:
        return None
    start_unit, end_unit = (
        1000 if _MILLISECONDS.intersection(header.headings[column]) else 1
        for column in (start, start if end is None else end)
    )
    for line in lines:
        for separator in SEPARATORS:
            cells = dict(enumerate(row_cells(line, separator)))
            times = [seconds(cells.get(column, "")) for column in (start, end) if column is not None]
            if None not in times and is_label(label_text(cells.get(label, ""))):
                return Layout(
                    *(header.number + 1, separator, len(header.headings), start, end, label),
                    lasts=end != _column(header, "end"),
                    per_second=(start_unit, end_unit),
                    names_chords="chord" in header.roles,
                )
    return None


def _by_vote(rows: Sequence[Line], is_label: IsLabel) -> Layout | None:
    guesses = list(islice(_guesses(rows, is_label), _VOTERS))
    votes = Counter((guess.start, guess.end, guess.label) for guess in guesses)
    if not guesses:
        return None
    best = max(guesses, key=lambda guess: (votes[guess.start, guess.end, guess.label], guess.end is not None))
    # A first row with a slip in it must be refused, not passed over as a title.
    first = next(number for number, line in rows if number == best.first_line or _nearly_fits(line, best))
    return best._replace(first_line=first)


def _guesses(rows: Sequence[Line], is_label: IsLabel) -> Iterator[Layout]:
    """Times and then a label, perhaps after a name; or a label and then two times."""
    for number, line in rows:
        for separator in SEPARATORS if re.search(r"\d", line) else ():
            cells = row_cells(line, separator)
            kinds = "".join(_kind(cell, is_label) for cell in cells[:_MOST_GUESSED])
            name = "" if separator == BLANKS else "[L?]?"
            found = re.match(f"{name}_*(?P<times>T+)_*(?P<label>L)", kinds) or re.fullmatch(
                "_*(?P<label>L)(?P<times>TT)_*", kinds
            )
            if found:
                start, after = found.span("times")
                end = start + 1 if after > start + 1 else None
                fault = "add a header that names start, end and chord" if after > start + 2 else None
                yield Layout(
                    number,
                    separator,
                    len(cells),
                    start,
                    end,
                    found.start("label"),
                    is_guess=True,
                    fault=fault,
                )
                break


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
