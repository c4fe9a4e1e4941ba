"""The class table: which songs are versions of which."""

from collections.abc import Sequence
from itertools import chain, islice

from chordtool.errors import InputError
from chordtool.formats.cells import BLANKS, HEAD_LINES, SEPARATORS, heading_words, split_cells, table_lines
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
    first, separator, id_column, class_column, width = _under_header(head) or _without_header(head)
    classes: dict[str, str] = {}
    for number, line in chain(head[first:], lines):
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


def _under_header(head: Sequence[Line]) -> tuple[int, str, int, int, int] | None:
    for index, (_, line) in enumerate(head):
        for separator in SEPARATORS:
            cells = split_cells(line, separator)
            # With a digit or a dot, it is a row: `song1`, `work.2`.
            headings = [
                "" if set(cell) & set("0123456789.") else " ".join(heading_words(cell)) for cell in cells
            ]
            ids = [headings.index(name) for name in _ID_HEADINGS if name in headings]
            names = [headings.index(name) for name in _CLASS_HEADINGS if name in headings]
            if not ids and len(cells) == 2 and "class" in headings:
                ids = [1 - headings.index("class")]
            others = [column for column in names if column not in ids[:1]]
            is_sentence = separator == BLANKS and len(cells) > 2
            if ids and others and not is_sentence:
                return index + 1, separator, ids[0], others[0], len(cells)
    return None


def _without_header(head: Sequence[Line]) -> tuple[int, str, int, int, int]:
    """The separator is the first that parts most lines; lines above the first that it parts are a title."""

    def is_row(line: Line, separator: str) -> bool:
        return sum(map(bool, split_cells(line[1], separator))) > 1

    separator = next(
        (mark for mark in SEPARATORS if 2 * sum(is_row(line, mark) for line in head) >= len(head)), BLANKS
    )
    first = next((index for index, line in enumerate(head) if is_row(line, separator)), 0)
    return first, separator, 0, 1, 2
