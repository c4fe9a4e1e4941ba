"""Hits as JSON Lines, as TSV, or laid out for a terminal; and their alignments, drawn."""

import os
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from chordtool.cli.output import printable, write_json, write_table
from chordtool.harmony.chart_names import chart_name
from chordtool.search.hit import Column, Hit
from chordtool.search.query import Query

_COLUMNS = ("rank", "id", "score", "transpose", "start", "end", "chords")
_PIPE_WIDTH = 100
_LEAST_CHORDS, _LEAST_SONG = 16, 16  # characters that each keeps on a narrow terminal
_MARKS = {"=": "|"}


def write_hits(hits: Sequence[Hit], query: Query, as_json: bool, batch_name: str | None = None) -> None:
    named = {} if batch_name is None else {"query": batch_name}
    if as_json:
        for hit in hits:
            write_json(hit.record() | named)
    elif sys.stdout.isatty():
        if batch_name is not None:
            print(f"{printable(batch_name)}:")
        for line in _layout(hits, shutil.get_terminal_size().columns) if hits else [_nothing(query)]:
            print(line)
        if batch_name is not None:
            print()
    else:
        columns = (*_COLUMNS, "expect", *named) if named or query.progression is None else _COLUMNS
        for hit in hits:
            write_table(columns, [hit.record() | named])
            for line in _drawing(hit.alignment or (), _PIPE_WIDTH, str):
                print(line)


def _nothing(query: Query) -> str:
    if query.max_expect is None:
        return "No song matches."
    return f"No song matches with an expect of at most {query.max_expect:g}."


def _layout(hits: Sequence[Hit], width: int) -> Iterator[str]:
    """A row for each hit. Where that does not give the whole id, the next line does."""
    figures = [_figures(hit) for hit in hits]
    header = {name: name for name in figures[0]}
    sizes = {name: max(len(row[name]) for row in (header, *figures)) for name in header}
    heading, *leads = (
        "".join(f"{row[name]:>{size}}  " for name, size in sizes.items()) for row in (header, *figures)
    )
    room = width - len(heading) - 2
    most = max(_LEAST_SONG, min(room - _LEAST_CHORDS, room * 3 // 5))
    names = [_song_name(hit, most) for hit in hits]
    song_size = max(map(_width, ["song", *names]))
    yield f"{heading}{'song':{song_size}}  chords"
    for hit, lead, name in zip(hits, leads, names, strict=True):
        chords = _cut(" ".join(map(chart_name, hit.chords)), max(room - song_size, len("chords")), " ")
        yield f"{lead}{name}{' ' * (song_size - _width(name))}  {chords}"
        if name != printable(hit.id):
            yield " " * (sizes["rank"] + 2) + printable(hit.id)
        yield from _drawing(hit.alignment or (), width, chart_name)


def _figures(hit: Hit) -> dict[str, str]:
    figures = {"rank": str(hit.rank), "score": str(hit.score)}
    if hit.expect is not None:
        figures["expect"] = f"{hit.expect:.2g}" if hit.expect < 10 else f"{hit.expect:.0f}"
    figures["transpose"] = f"+{hit.transpose}" if hit.transpose else "0"
    return figures | {"start": _clock(hit.start), "end": _clock(hit.end)}


def _clock(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _song_name(hit: Hit, most: int) -> str:
    if hit.title:
        return _cut(printable(f"{hit.title} - {hit.artist}" if hit.artist else hit.title), most)
    whole = printable(hit.id)
    return whole if _width(whole) <= most else _cut(os.path.basename(whole) or whole, most)


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(
        0 if unicodedata.combining(letter) else 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in text
    )


def _cut(text: str, most: int, separator: str | None = None) -> str:
    """With a separator, only whole words are kept."""
    if _width(text) <= most:
        return text
    text = text[: most - 1]
    while _width(text) >= most:
        text = text[:-1]
    return f"{text[: text.rfind(separator) + 1] if separator else text}…"


def _drawing(alignment: Sequence[Column], width: int, spell: Callable[[str], str]) -> Iterator[str]:
    """The query above the song, with a mark between each pair and a dash for a gap."""
    margins = ["      query ", " " * 12, "      song  "]
    rows = margins
    for place, (ours, theirs, mark) in enumerate(alignment, 1):
        above, below = (" ".join(map(spell, labels.split())) if labels else "-" for labels in (ours, theirs))
        cells = above, _MARKS.get(mark, mark), below
        size = max(map(len, cells))
        if rows is not margins and len(rows[0]) + 1 + size > width:
            yield from (*map(str.rstrip, rows), "")
            rows = margins
        rows = [f"{row} {cell:{size}}" for row, cell in zip(rows, cells, strict=True)]
        if place == len(alignment):
            yield from (*map(str.rstrip, rows), "")
