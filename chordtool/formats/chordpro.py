"""ChordPro sheets: lyrics with chords in brackets, directives in braces, and no times."""

import re
from itertools import islice
from typing import Any

from chordtool.errors import InputError, UsageError
from chordtool.formats.text import numbered_lines
from chordtool.harmony.alphabets import simplify_label
from chordtool.harmony.labels import to_harte, try_harte
from chordtool.harmony.player import HEADINGS, Player
from chordtool.limits import MAX_CHORDS
from chordtool.song import Span

_DIRECTIVE = re.compile(r"\{\s*+(?:meta[:\s]++)?([a-z_]++)(?:-[\w!]++)?[:\s]*+(.*)\}", re.IGNORECASE)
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
_LONGEST_LINE = 20 * MAX_CHORDS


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
    labels = map(to_harte, sheet.player.played)
    spans = [(float(unit), unit + 1.0, label) for unit, label in enumerate(labels)]
    if not spans:
        raise InputError(path, "has no chords in square brackets")
    return spans, sheet.fields


class _Sheet:
    def __init__(self) -> None:
        self.fields: dict[str, Any] = {"timed": False}
        self.player = Player(MAX_CHORDS)
        self._section = ""
        self._chorus = slice(0, 0)  # of what has been played
        self._song_ended = False

    def read(self, line: str) -> None:
        if line.startswith("#"):
            return
        if len(line) > _LONGEST_LINE:
            raise UsageError(f"is longer than {_LONGEST_LINE:,} characters")
        if directive := _DIRECTIVE.fullmatch(line):
            name = directive[1].lower()
            self._obey(_LONG_NAMES.get(name, name), directive[2].strip())
        elif self._section == "grid":  # Words outside the outer bar lines are margin notes.
            self._add(line[line.find("|") : line.rfind("|") + 1].replace("~", " ") if "|" in line else line)
        elif self._section not in _WITHOUT_CHORDS and "[" in line:
            if unclosed := re.search(r"\[[A-G]\S{0,20}", _BRACKET.sub(" ", line)):
                raise UsageError(f"the bracket of '{unclosed[0]}' is not closed")
            self._add(" , ".join(filter(_is_music, map(str.strip, _BRACKET.findall(line)))))

    def _obey(self, name: str, value: str) -> None:
        here = len(self.player.played)
        if name.startswith(("start_of_", "end_of_")):
            if self._section == "chorus":
                self._chorus = slice(self._chorus.start, here)
            self._section = name.partition("start_of_")[2]
            if self._section == "chorus":
                self._chorus = slice(here, here)
        elif name == "chorus":
            self.player.play(self.player.played[self._chorus])
        elif name == "new_song":
            self._song_ended = here > 0
        elif name in ("title", "artist") and value:
            self.fields.setdefault(name, re.sub("[\udc80-\udcff]", "\ufffd", value))
        elif name == "key" and try_harte(value) not in (None, "N", "X"):
            self.fields.setdefault(name, simplify_label(value, "majmin"))

    def _add(self, chart: str) -> None:
        before = len(self.player.played)
        self.player.read("\n" + chart)
        for word in self.player.played[before:]:
            to_harte(word)  # A slip is refused here, where its line is known.
            if self._song_ended:
                raise UsageError("a second song begins: keep each in a file of its own")


def _is_music(bracket: str) -> bool:
    return bool(try_harte(bracket) or (bracket and not _REMARK.match(bracket)))
