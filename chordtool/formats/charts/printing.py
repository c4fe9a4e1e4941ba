"""A song as a chart to play from, in plain text or as ChordPro."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from chordtool.errors import ChordtoolError
from chordtool.formats.charts.lines import Block, Cell, cells_of, folded
from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.key_names import key_label, key_name, moved_key, spelled
from chordtool.harmony.labels import parse_label
from chordtool.harmony.numeral_names import numerals_of
from chordtool.harmony.song_key import chord_keys
from chordtool.song import Song, clock, tempo_of, text_of


class PrintedChart:
    """`transpose` moves what sounds. Under a `capo` the chords are the shapes to play, so they are lower."""

    def __init__(self, song: Song, numerals: bool, transpose: int, capo: int) -> None:
        self._song, self._numerals, self._transpose, self._capo = song, numerals, transpose, capo
        self._bars = _bar_lines(song)
        self._cells, self._times = cells_of(song, self._bars, chord_keys(song))
        if not self._cells:
            raise ChordtoolError(f"{song.id}: it has no chords to show")
        self._name = cache(self._chord_name)

    def text(self) -> str:
        title, artist, tempo = self._tags()
        blocks = folded(self._cells)
        widths = [0] * max(len(line) for block in blocks for line in block.lines)
        for at, cell in {pair for block in blocks for line in block.lines for pair in enumerate(line)}:
            widths[at] = max(widths[at], len(self._written(cell, "/")))
        facts = [f"Key: {self._described(self._cells[0].key)}", *[f"Tempo: {tempo}"] * bool(tempo)]
        lines = [f"{title} - {artist}" if artist else title, "   ".join(facts), ""]
        for number, (key, some) in enumerate(groupby(blocks, lambda block: self._cells[block.first].key)):
            lines += ["", f"Key: {self._described(key)}"] * bool(number)
            lines += [line.rstrip() for block in some for line in self._block_lines(block, widths)]
        return "\n".join(lines) + "\n"

    def chordpro(self) -> str:
        """Repeats are written out, since programs differ in which repeat signs they follow."""
        tags = dict(zip(("title", "artist", "tempo"), self._tags(), strict=True)) | {"capo": self._capo}
        lines = [f"{{{name}: {re.sub('[{}]', '', str(value))}}}" for name, value in tags.items() if value]
        for key, blocks in groupby(
            folded(self._cells, fold=False), lambda block: self._cells[block.first].key
        ):
            rows = [[self._written(cell, ".") for cell in line] for block in blocks for line in block.lines]
            lines += [f"{{key: {chart_name(self._key(key, self._capo))}}}", ""]
            if self._bars:
                lines += ["{start_of_grid}", *(f"| {' | '.join(row)} |" for row in rows), "{end_of_grid}"]
            else:
                lines += [" ".join(f"[{name}]" for name in row) for row in rows]
        return "\n".join(lines) + "\n"

    def _tags(self) -> tuple[str, str, int]:
        fields = self._song.fields
        title, artist = (
            text_of(fields.get("title")) or os.path.basename(self._song.id),
            text_of(fields.get("artist")) or "",
        )
        title, artist = ("".join(filter(str.isprintable, " ".join(text.split()))) for text in (title, artist))
        return title, artist, round(tempo_of(fields.get("tempo")) or 0)

    def _key(self, key: int | None, lowered: int) -> str:
        return key_label(moved_key(key or 0, self._transpose - lowered), self._song.fields.get("key"))

    def _described(self, key: int | None) -> str:
        shapes = f" (capo {self._capo}, with the shapes of {key_name(self._key(key, self._capo))})"
        return key_name(self._key(key, 0)) + shapes * bool(self._capo)

    def _block_lines(self, block: Block, widths: Sequence[int]) -> Iterator[str]:
        for number, line in enumerate(block.lines):
            cells = [self._written(cell, "/").ljust(width) for cell, width in zip(line, widths, strict=False)]
            opens, closes = (
                block.turns > 1 and number == 0,
                block.turns > 1 and number == len(block.lines) - 1,
            )
            ending = (
                f" :| x{block.turns}"
                if closes
                else ("  |" if len(line) == len(widths) else " |") * bool(self._bars)
            )
            if self._bars:
                yield f"{'|:' if opens else '| '} {' | '.join(cells)}{ending}"
            else:
                time = (
                    clock(self._times[block.first + number * len(block.lines[0])]) if self._song.timed else ""
                )
                margin = time.rjust(len(clock(self._times[-1])) * self._song.timed)
                yield f"{margin} {'|:' if opens else '  '} {'  '.join(cells)}{ending}"

    def _written(self, cell: Cell, beat: str) -> str:
        names = [self._name(label, cell.key) for label in cell.labels]
        return " ".join(beat if at and name == names[at - 1] else name for at, name in enumerate(names))

    def _chord_name(self, label: str, key: int | None) -> str:
        if self._numerals and (chord := parse_label(label)):
            return numerals_of([chord], (key or 0) % 12, (key or 0) >= 12)[0]
        return chart_name(spelled(label, self._key(key, self._capo), self._transpose - self._capo))


def _bar_lines(song: Song) -> list[float]:
    """The start of each bar and the end of the last, if the song's field `bars` holds times."""
    bars = song.fields.get("bars")
    if not (song.chords and isinstance(bars, list) and all(type(bar) in (int, float) for bar in bars)):
        return []
    starts = sorted({bar for bar in bars if 0 <= bar < song.chords[-1][1]})
    if len(starts) < 2:
        return [*starts, song.chords[-1][1]] * (len(starts) * (not song.timed))
    lines = [
        *starts,
        max(song.chords[-1][1], 2 * starts[-1] - starts[-2]) if song.timed else song.chords[-1][1],
    ]
    return [song.chords[0][0], *lines] if song.chords[0][0] < starts[0] else lines
