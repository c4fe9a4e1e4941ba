"""The class table: which songs are versions of which."""

from collections.abc import Sequence
from itertools import chain, islice

from chordtool.errors import InputError
from chordtool.formats.cells import (
    BLANKS,
    HEAD_LINES,
    SEPARATORS,
    heading_words,
    sniff,
    split_cells,
    table_lines,
)
from chordtool.formats.text import Line, read_text

# In order of preference: a table with the columns `file` and `song` has the class in the second.
_ID_HEADINGS = ("id", "path", "file", "filename", "song id", "track id", "file name", "track", "song", "name")
_CLASS_HEADINGS = (
    "class",
    "class id",
    "class name",
    "clique",
    "work",
    "work id",
    "group",
    "label",
    "song",
    "title",
)


def read_classes(path: str) -> dict[str, str]:
    """Each song's class, by its id as the table writes it."""
    lines = (line for line in table_lines(read_text(path)) if not _is_comment(line[1]))
    head = list(islice(lines, HEAD_LINES))
    first, separator, (id_column, class_column, width) = _layout(head)
    classes: dict[str, str] = {}
    for number, line in chain((line for line in head if line[0] >= first), lines):
        cells = _cells(line, separator, width)
        if any(cells[width:]):
            raise InputError(
                path, f"the row has more than {width} columns: quote the id, or add a header", number
            )
        song_id, name = cells[id_column], cells[class_column]
        if not (song_id and name):
            raise InputError(path, "a row needs an id and a class", number)
        if classes.setdefault(song_id, name) != name:
            raise InputError(
                path, f"'{song_id}' is in two classes, '{classes[song_id]}' and '{name}'", number
            )
    if not classes:
        raise InputError(path, "has no rows of an id and a class")
    return classes


def _is_comment(line: str) -> bool:
    """A song may be called `#1 Crush`."""
    return line.startswith("#") and (line[1:2] in " #" or not any(mark in line for mark in SEPARATORS[:-1]))


def _cells(line: str, separator: str, width: int = 2) -> list[str]:
    cells = split_cells(line, separator)
    if separator == BLANKS and width == 2 and cells:  # An id may hold spaces.
        cells = [line.strip().removesuffix('"').removesuffix(cells[-1]).strip(' \t"'), cells[-1]]
    return cells + [""] * (width - len(cells))


def _header_columns(line: str, separator: str) -> tuple[int, int, int] | None:
    """Those of the id and the class, and how many there are."""
    cells = split_cells(line, separator)
    # With a digit or a dot, it is a row: `song1`, `work.2`.
    headings = ["" if set(cell) & set("0123456789.") else " ".join(heading_words(cell)) for cell in cells]
    ids = [headings.index(name) for name in _ID_HEADINGS if name in headings]
    if not ids and len(cells) == 2 and "class" in headings:
        ids = [1 - headings.index("class")]
    others = [
        column
        for name in _CLASS_HEADINGS
        if name in headings and (column := headings.index(name)) not in ids[:1]
    ]
    is_sentence = separator == BLANKS and len(cells) > 2
    return (ids[0], others[0], len(cells)) if ids and others and not is_sentence else None


def _layout(head: Sequence[Line]) -> tuple[int, str, tuple[int, int, int]]:
    """The number of the first row's line, the separator and the columns. Lines above are a title."""
    for line in head:
        if header := sniff([line], _header_columns):
            return header[0] + 1, header[1], header[2]
    # An id may hold spaces, so they part the cells only where nothing else does.
    found = sniff(head, lambda line, mark: mark != BLANKS and sum(map(bool, split_cells(line, mark))) > 1)
    is_usual = found and 2 * sum(found[1] in line for _, line in head) >= len(head)
    found = found if is_usual else sniff(head, lambda line, mark: mark == BLANKS and len(line.split()) > 1)
    return (found[0], found[1], (0, 1, 2)) if found else (0, BLANKS, (0, 1, 2))
