"""Tables: aligned columns on a terminal, TSV in a pipe, or JSON Lines."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from chordtool.cli.arguments import Arguments
from chordtool.cli.output import printable, write_json
from chordtool.errors import OptionError
from chordtool.song import clock

TABLE_OPTIONS = """\
  --json               Write JSON Lines.
  --columns=LIST       Write these columns, such as id,start. They may be any fields of the JSON.
  --header             In a pipe, name the columns in a first line.
"""
_TIMES = ("start", "end")  # that end the names of the columns which a terminal shows as clock times


class Table:
    """`usual` are the columns that are written by default, and `others` those that may be picked too."""

    def __init__(self, arguments: Arguments, usual: Sequence[str], others: Sequence[str] = ()) -> None:
        self.as_json, self._wants_header = bool(arguments.get("--json")), bool(arguments.get("--header"))
        self.is_picked = arguments.get("--columns") is not None
        self._columns = (
            [name.strip().lower() for name in arguments["--columns"].split(",")] if self.is_picked else usual
        )
        known = dict.fromkeys((*usual, *others))
        if unknown := [name for name in self._columns if name not in known]:
            raise OptionError(f"columns has no '{unknown[0][:40]}': choose from {', '.join(known)}")

    @property
    def is_for_a_person(self) -> bool:
        """Whether it goes to a terminal, and its form was not chosen."""
        return sys.stdout.isatty() and not (self.as_json or self.is_picked)

    def write(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """May be called again with more rows."""
        if self.as_json:
            for row in rows:
                write_json({name: row.get(name) for name in self._columns} if self.is_picked else row)
        elif sys.stdout.isatty():
            print("".join(f"{line}\n" for line in self.aligned(rows)), end="")
        else:
            if self._wants_header:
                print("\t".join(self._columns))
                self._wants_header = False
            for row in rows:
                print("\t".join([printable(_cell(row.get(name)), pipe=True) for name in self._columns]))

    def aligned(self, rows: Iterable[Mapping[str, Any]]) -> list[str]:
        """A header and a line for each row, or nothing if there are none."""
        writers: list[Callable[[Any], str]] = [
            _clock if name.endswith(_TIMES) else _cell for name in self._columns
        ]
        cells = [
            [printable(write(row.get(name))) for name, write in zip(self._columns, writers, strict=True)]
            for row in rows
        ]
        lines = [list(self._columns), *cells] if cells else []
        sizes = [max(map(width, column)) for column in zip(*lines, strict=True)]
        return ["  ".join(map(padded, line, sizes)).rstrip() for line in lines]


def width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in text
    )


def padded(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def cut(text: str, most: int, separator: str | None = None) -> str:
    """With a separator, only whole words are kept."""
    if width(text) <= most:
        return text
    text = text[: most - 1]
    while width(text) >= most:
        text = text[:-1]
    return f"{text[: text.rfind(separator) + 1] if separator else text}…"


def _clock(seconds: float | None) -> str:
    return "-" if seconds is None else clock(seconds)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
