"""ChordPro sheets: lyrics with chords in brackets, directives in braces, and no times."""

import re
from itertools import islice
from typing import Any

from chordtool.errors import InputError, UsageError
from chordtool.formats.spans import too_many_chords
from chordtool.formats.text import numbered_lines
from chordtool.harmony.alphabets import simplify_label
from chordtool.harmony.labels import to_harte, try_harte
from chordtool.harmony.progression import HEADINGS, played_words
from chordtool.limits import MAX_CHORDS, MAX_PROGRESSION_LENGTH
from chordtool.song import Span

_DIRECTIVE = re.compile(r"\{\s*(?:meta[:\s]+)?([a-z_]+)(?:-[\w!]+)?[:\s]*+(.*)\}", re.IGNORECASE)
_BRACKET = re.compile(r"\[([^][\n]*)\]")
# `[*Rit.]` is ChordPro's own form of a remark; people also write `[Chorus]` and `[repeat]`.
_REMARK = re.compile(
    rf"\*|(?:{HEADINGS}|bass|break|capo|drums?|end(?:ing)?|fade|fill|fine|guitar|hold|hook)\b|[i-z][a-z]{{2}}",
    re.IGNORECASE,
)
_LONG_NAMES = {
    "t": "title",
    "ns": "new_song",
    "soc": "start_of_chorus",
    "sog": "start_of_grid",
    "sot": "start_of_tab",
    **dict.fromkeys(("eoc", "eog", "eot"), "end_of_"),
}
_WITHOUT_CHORDS = ("tab", "abc", "ly", "svg", "textblock")
_LONGEST_CHART = 20 * MAX_CHORDS  # characters, lyrics left out


def looks_like_chordpro(text: str) -> bool:
    """For files whose name does not say. Check boxes and footnotes are in brackets too."""
    brackets = [found[1] for found in islice(_BRACKET.finditer(text), 100)]
    chords = sum(bool(re.match("[A-G]", bracket) and try_harte(bracket)) for bracket in brackets)
    titled = re.search(r"^\{(?:t|title|artist|soc|start_of_\w+)[: }]", text, re.MULTILINE | re.IGNORECASE)
    return chords >= (1 if titled else max(4, len(brackets) / 2))


def read_chordpro(path: str, text: str) -> tuple[list[Span], dict[str, Any]]:
    sheet = _Sheet()
    for number, line in numbered_lines(text):
        try:
            sheet.read(line.strip())
        except UsageError as error:
            raise InputError(path, str(error), number) from None
        if sheet.length > _LONGEST_CHART:
            raise too_many_chords(path)
    try:
        words = played_words("\n".join(sheet.chart), MAX_CHORDS)
    except UsageError:
        raise too_many_chords(path) from None
    if not words:
        raise InputError(path, "has no chords in square brackets")
    return [(float(unit), unit + 1.0, to_harte(word)) for unit, word in enumerate(words)], sheet.fields


class _Sheet:
    """Gathers the chart, which is the sheet without its lyrics, a line at a time."""

    def __init__(self) -> None:
        self.fields: dict[str, Any] = {"timed": False}
        self.chart: list[str] = []
        self.length = 0
        self._section = ""
        self._chorus: list[str] = []
        self._song_ended = False

    def read(self, line: str) -> None:
        if line.startswith("#"):
            return
        if directive := _DIRECTIVE.fullmatch(line[:MAX_PROGRESSION_LENGTH]):
            name = directive[1].lower()
            self._obey(_LONG_NAMES.get(name, name), directive[2].strip())
        elif self._section == "grid":  # Words outside the outer bar lines are margin notes.
            self._add(line[line.find("|") : line.rfind("|") + 1].replace("~", " ") if "|" in line else line)
        elif self._section not in _WITHOUT_CHORDS and "[" in line:
            if unclosed := re.search(r"\[[A-G]\S{0,20}", _BRACKET.sub(" ", line)):
                raise UsageError(f"the bracket of '{unclosed[0]}' is not closed")
            self._add(" , ".join(filter(_is_music, map(str.strip, _BRACKET.findall(line)))))

    def _obey(self, name: str, value: str) -> None:
        if name.startswith("end_of_"):
            self._section = ""
        elif name.startswith("start_of_"):
            self._section = name.removeprefix("start_of_")
            if self._section == "chorus":
                self._chorus = []
        elif name == "chorus":
            self._extend(self._chorus)
        elif name == "new_song":
            self._song_ended = bool(self.chart)
        elif name in ("title", "artist") and value:
            self.fields.setdefault(name, re.sub("[\udc80-\udcff]", "\ufffd", value))
        elif name == "key" and try_harte(value) not in (None, "N", "X"):
            self.fields.setdefault(name, simplify_label(value, "majmin"))

    def _add(self, chords: str) -> None:
        if len(chords) > _LONGEST_CHART:
            raise UsageError(f"the line has more than {MAX_CHORDS:,} chords")
        if not chords:
            return
        if self._song_ended:
            raise UsageError("a second song begins: keep each in a file of its own")
        for word in played_words(chords, MAX_CHORDS):
            to_harte(word)
        self._extend([chords])
        if self._section == "chorus":
            self._chorus.append(chords)

    def _extend(self, lines: list[str]) -> None:
        self.chart += lines
        self.length += sum(map(len, lines))


def _is_music(bracket: str) -> bool:
    return bool(try_harte(bracket) or (bracket and not _REMARK.match(bracket)))
