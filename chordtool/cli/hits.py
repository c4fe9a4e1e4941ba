"""Hits laid out for a terminal."""

import os
import shutil
from collections.abc import Iterator, Sequence

from chordtool.cli.alignments import drawing, name_in_key
from chordtool.cli.output import printable
from chordtool.cli.tables import cut, padded, width
from chordtool.harmony.chart_names import chart_name
from chordtool.search.hit import Hit
from chordtool.song import clock

_LEAST_CHORDS, _LEAST_SONG = 16, 16  # characters that each keeps on a narrow terminal


def hit_lines(hits: Sequence[Hit]) -> Iterator[str]:
    """A row for each hit. Below it are its numerals, and its whole id if the row does not give that."""
    figures = [_figures(hit) for hit in hits]
    header = {name: name for name in figures[0]}
    sizes = {name: max(len(row[name]) for row in (header, *figures)) for name in header}
    heading, *leads = (
        "".join(f"{row[name]:>{size}}  " for name, size in sizes.items()) for row in (header, *figures)
    )
    room = shutil.get_terminal_size().columns - len(heading) - 2
    most = max(_LEAST_SONG, min(room - _LEAST_CHORDS, room * 3 // 5))
    names = [_song_name(hit, most) for hit in hits]
    song_size = max(map(width, ["song", *names]))
    yield f"{heading}{'song':{song_size}}  chords"
    for hit, lead, name in zip(hits, leads, names, strict=True):
        chords, numerals = _chords_over_numerals(hit, max(room - song_size, len("chords")))
        yield f"{lead}{padded(name, song_size)}  {chords}".rstrip()
        below = " " * (sizes["rank"] + 2) + printable(hit.id) if name != printable(hit.id) else ""
        margin = len(lead) + song_size + 2
        lines = (
            [padded(below, margin) + numerals]
            if width(below) + 2 <= margin
            else [" " * margin + numerals, below]
        )
        yield from (line.rstrip() for line in lines if line.strip())
        yield from drawing(hit.alignment or (), hit.key)


def _chords_over_numerals(hit: Hit, most: int) -> tuple[str, str]:
    above = below = ""
    for label, numeral in zip(hit.chords, hit.numerals or [""] * len(hit.chords), strict=True):
        size = max(len(name := name_in_key(label, hit.key)), len(numeral)) + 1
        if len(above) + size > most:
            return f"{above}…", below
        above, below = above + name.ljust(size), below + numeral.ljust(size)
    return above, below


def _figures(hit: Hit) -> dict[str, str]:
    figures = {"rank": str(hit.rank), "score": str(hit.score)}
    if hit.expect is not None:
        figures["expect"] = f"{hit.expect:.2g}" if hit.expect < 10 else f"{hit.expect:.0f}"
    figures["shift"] = f"+{hit.transpose}" if hit.transpose else "0"
    figures["key"] = chart_name(hit.key) if hit.key else "-"
    return figures | {
        name: "-" if time is None else clock(time) for name, time in (("start", hit.start), ("end", hit.end))
    }


def _song_name(hit: Hit, most: int) -> str:
    if hit.title:
        return cut(printable(f"{hit.title} - {hit.artist}" if hit.artist else hit.title), most)
    whole = printable(hit.id)
    return whole if width(whole) <= most else cut(os.path.basename(whole) or whole, most)
