"""From a chart's bars to a song, whose times count one unit a bar, or a chord where there are no bars."""

import re
from dataclasses import dataclass, field
from typing import Any

from chordtool.errors import InputError, UsageError
from chordtool.harmony.alphabets import simplify_label
from chordtool.harmony.chart import Bar, played, timed_words
from chordtool.harmony.labels import LabelError, transposed_label, try_harte
from chordtool.harmony.notation import in_english
from chordtool.harmony.spellings import from_german, from_solfege
from chordtool.limits import MAX_CHORDS
from chordtool.song import Song

_LEAST_MEASURED_SHARE = 0.8  # of a chart's bars, for it to be given `bars`
_TEMPOS = (10, 1000)
_MOST_LINES_NAMED = 10


@dataclass
class Chart:
    bars: list[Bar] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)

    def tag(self, name: str, text: str | None) -> None:
        """Sets `title`, `artist`, `key` or `tempo` from its text, unless that is done or makes no sense."""
        value: Any = " ".join((text or "").split())
        if name == "key":
            value = stated_key(value)
        elif name == "tempo":
            number = re.search(r"\d{1,4}(?:\.\d+)?", value)
            value = float(number[0]) if number and _TEMPOS[0] <= float(number[0]) <= _TEMPOS[1] else None
        if value:
            self.fields.setdefault(name, value)


def stated_key(text: str) -> str | None:
    label = try_harte(text.strip("[]")) or try_harte(from_solfege(text) or from_german(text))
    return None if label in (None, "N", "X") else simplify_label(label, "majmin")


def chart_song(path: str, chart: Chart) -> Song:
    """A word that is no chord becomes `X`, and the first such is named in the field `warning`."""
    try:
        bars = played(chart.bars, MAX_CHORDS)
    except UsageError as error:
        raise InputError(path, str(error)) from None
    words, starts = timed_words(bars)
    spans, slips = [], dict[str, int | None]()
    for (start, end, _, bar), name in zip(
        words, in_english([word for _, _, word, _ in words], False), strict=True
    ):
        label = try_harte(name)
        if label is None:
            slips.setdefault(name, bar.line)
        spans.append((start, end, transposed_label(label or "X", bar.semitones)))
    fields = {"timed": False, **chart.fields}
    if sum(bar.is_measured for bar in bars) >= max(_LEAST_MEASURED_SHARE * len(bars), 1):
        fields["bars"] = starts
    if slips:
        fields["warning"] = _warning(slips)
    return Song(path, spans, fields)


def _warning(lines_of_slips: dict[str, int | None]) -> str:
    (word, line), *others = lines_of_slips.items()
    warning = f"{f'line {line}: ' if line else ''}{LabelError.about(word)} (it is read as X)"
    lines = sorted({line for _, line in others if line})[:_MOST_LINES_NAMED]
    more = f"; {len(others):,} more such" if others else ""
    return warning + more + (f", at line {', '.join(map(str, lines))}" if lines else "")
