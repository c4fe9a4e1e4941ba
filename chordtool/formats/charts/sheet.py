"""The state of a song sheet as it is read: its sections, and what ChordPro's directives do."""

import re
from collections import deque

from chordtool.formats.charts.songs import Chart
from chordtool.harmony.chart_text import ChartText, Token, tokens
from chordtool.harmony.labels import transposed_label
from chordtool.limits import MAX_CHORDS

_SECTIONS = {"c": "chorus", "v": "verse", "b": "bridge", "g": "grid", "t": "tab"}
_LONG_NAMES = {"t": "title", "st": "subtitle", "ns": "new_song"} | {
    f"{short}o{letter}": f"{long}_of_{section}"
    for short, long in (("s", "start"), ("e", "end"))
    for letter, section in _SECTIONS.items()
}
_WITHOUT_CHORDS = ("tab", "abc", "ly", "svg", "textblock")
_INNER_STARTS = ("start_of_tab", "start_of_grid")
_TAGS = ("title", "artist", "key", "tempo")
_FOR_AN_ARTIST = ("author", "composer", "subtitle")  # where it is not given, in this order


class Sheet:
    def __init__(self, header: list[str]) -> None:
        """`header` is the title and artist of an OnSong file, or fewer."""
        self.header_lines = len(header)
        self._done: list[Chart] = []
        self._selector: str | None = None
        self._start_song()
        for name, text in zip(("title", "artist"), header, strict=False):
            self._chart.tag(name, text)

    def _start_song(self) -> None:
        self._chart, self._text = Chart(), ChartText(MAX_CHORDS)
        self._notes: dict[str, str] = {}
        self._section, self._is_selected = "", True
        self._labelled: dict[str, tuple[int, int]] = {}  # the bars of each label's latest section
        self._label: str | None = None
        self._label_start = 0
        self._outer: str | None = None  # the section around a tab or a grid
        self._remembered: dict[str, list[str]] = {}  # the chords of each kind of section's first
        self._remembering: list[str] = []
        self._recalled: deque[str] = deque()
        self._transpositions = [0]

    @property
    def holds_chords(self) -> bool:
        return self._is_selected and self._section not in _WITHOUT_CHORDS

    @property
    def in_grid(self) -> bool:
        return self._section == "grid"

    def add(self, found: list[Token], line: int) -> None:
        """`^` takes the next chord of the first section of this kind."""
        for at, (kind, word) in enumerate(found):
            if kind == "word":
                recalled = self._recalled.popleft() if self._recalled else word
                found[at] = kind, recalled if word == "^" else word
                self._remembering.append(found[at][1])
        if found:
            self._text.add_line(found, line)

    def add_grid_row(self, row: str, line: int) -> None:
        """What is outside the outer bar lines is a note in the margin, and `|s` starts a row of strums."""
        left, *bars, right = row.split("|") if "|" in row else (row, "")
        # Unless it has beats, when it is a bar that lacks its outer line.
        row = "|".join([left * (" ." in left), *bars, right * (" ." in right and not right.startswith("."))])
        if not re.match(r"\|+:?[sS]\b", row):
            self.add(tokens(row), line)

    def note(self, name: str, value: str) -> None:
        """Takes in one item of metadata."""
        if name == "title" and "title" in self._chart.fields and self._text.bars:
            self._end_song()
        if name in _TAGS:
            self._chart.tag(name, value)
        self._notes.setdefault(name, value)

    def start_labelled_section(self, label: str | None) -> None:
        here = self._text.start_section()
        if self._label and self._label_start < here:
            self._labelled.pop(self._label, None)
            self._labelled[self._label] = self._label_start, here
        self._label, self._label_start = label and label.lower().strip(), here

    def obey(self, name: str, selector: str | None, value: str) -> None:
        name = _LONG_NAMES.get(name, name)
        is_selected = self._selects(selector)
        if name in _INNER_STARTS and self._section and self._outer is None:
            self._outer, self._section = self._section, name.removeprefix("start_of_")
        elif name.startswith("end_of_") and self._outer is not None:
            self._section, self._outer = self._outer, None
        elif name.startswith(("start_of_", "end_of_")):
            self._outer = None
            self._start_section(name.partition("start_of_")[2], is_selected)
        elif not (is_selected and self._is_selected):
            return
        elif name == "chorus":
            self.start_labelled_section(None)
            self._play(next((label for label in reversed(self._labelled) if label.startswith("chorus")), ""))
        elif name == "new_song":
            self._end_song()
        elif name == "transpose":
            self._transpose(value)
        else:
            self.note(name, value)

    def charts(self) -> list[Chart]:
        self._end_song()
        return self._done

    def _selects(self, selector: str | None) -> bool:
        """Of alternatives for several instruments or voices, those for the first one named are read."""
        if selector is None:
            return True
        self._selector = self._selector or selector.strip("!").lower()
        return (selector.strip("!").lower() == self._selector) != ("!" in selector)

    def _start_section(self, section: str, is_selected: bool) -> None:
        if self._remembering:
            self._remembered.setdefault(self._section, self._remembering)
        self._section, self._is_selected, self._remembering = section, is_selected, []
        self._recalled = deque(self._remembered.get(section, ()))
        self.start_labelled_section(section or None)

    def _transpose(self, value: str) -> None:
        """Each adds to the one before. With no value, it cancels that."""
        if semitones := re.match(r"[-+]?\d{1,2}", value):
            self._transpositions.append(self._transpositions[-1] + int(semitones[0]))
        elif len(self._transpositions) > 1:
            self._transpositions.pop()
        self._text.semitones = self._transpositions[-1]

    def _play(self, label: str) -> None:
        """A section again, under the present transposition."""
        if label in self._labelled:
            first, stop = self._labelled[label]
            self._text.again(first, stop, semitones=self._text.semitones - self._text.bars[first].semitones)

    def _end_song(self) -> None:
        self.start_labelled_section(None)
        chart, written = self._chart, len(self._text.bars)
        for label in _flow(self._notes.get("flow", ""), [*self._labelled]):
            self._play(label)
        chart.bars = self._text.bars[written:] or self._text.bars
        for name in _FOR_AN_ARTIST:
            chart.tag("artist", self._notes.get(name))
        if chart.bars:
            if "key" in chart.fields:
                chart.fields["key"] = transposed_label(chart.fields["key"], chart.bars[0].semitones)
            self._done.append(chart)
        self._start_song()


def _flow(flow: str, labels: list[str]) -> list[str]:
    """OnSong's order of sections by label or initials, such as `V1 C V2 C`. Empty unless all are known."""
    known = {label: label for label in labels}
    for label in sorted(labels, key=lambda label: not label.startswith(("chorus", "verse", "bridge"))):
        known.setdefault("".join(re.findall(r"\b[^\W\d]|\d+", label)), label)
    named = [name.strip() for name in flow.lower().split("," if "," in flow else None)]
    return [known[name] for name in named] if known.keys() >= set(named) else []
