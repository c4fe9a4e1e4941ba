"""A typed or pasted progression: chord names or Roman numerals, with a chart's punctuation."""

import re
from itertools import pairwise
from typing import NamedTuple

from chordtool.errors import UsageError
from chordtool.harmony.chart import played, timed_words
from chordtool.harmony.chart_text import ChartText, tokens
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import LabelError, parse_label, try_harte
from chordtool.harmony.notation import in_english
from chordtool.harmony.numerals import in_minor, is_numeral, read_numerals
from chordtool.harmony.spellings import plain_signs
from chordtool.limits import MAX_PROGRESSION_CHORDS, MAX_PROGRESSION_LENGTH

_WILDCARDS = ("?", "X", "x")
_ELLIPSIS = re.compile(r"(?<=[^\s.]) +\.\.\.+ *(?=[\w#])")
_DASH_FOR_A_FLAT = re.compile(r"(?<!\S)-(?:VII?|III?)(?![IV])")


class Progression(NamedTuple):
    chords: list[Chord | None]  # in playing order; None is any chord. Numerals are read in C
    lengths: list[float] | None  # relative to each other, if repeats, beats or bar lines give them
    is_numerals: bool
    is_minor: bool  # whether the numerals are those of a minor key

    def merged(self) -> "Progression":
        """With each run of one chord as a single, longer one."""
        chords: list[Chord | None] = []
        lengths: list[float] = []
        for chord, length in zip(self.chords, self.lengths or [1] * len(self.chords), strict=True):
            if chord and chords[-1:] == [chord]:
                lengths[-1] += length
            else:
                chords.append(chord)
                lengths.append(length)
        return self._replace(chords=chords, lengths=self.lengths and lengths)


def parse_progression(text: str) -> Progression:
    """Repeats are written out, and rests left out."""
    if len(text) > MAX_PROGRESSION_LENGTH:
        raise UsageError(f"the progression is longer than {MAX_PROGRESSION_LENGTH:,} characters")
    text = _ELLIPSIS.sub(" ? ", plain_signs(text))
    if dashed := _DASH_FOR_A_FLAT.search(text):
        raise LabelError(
            f"the dash in '{dashed[0]}' may be a flat: write b{dashed[0][1:]}, or leave the dash out"
        )
    chart = ChartText(MAX_PROGRESSION_CHORDS)
    for line in text.split("\n"):
        chart.add_line(tokens(line))
    timed = timed_words(played(chart.bars, MAX_PROGRESSION_CHORDS))[0]
    has_numerals = any(is_numeral(word) for _, _, word, _ in timed)
    # Among numerals, N is the Neapolitan chord.
    timed = [each for each in timed if try_harte(each[2]) != "N" or (has_numerals and each[2] == "N")]
    words = [word for _, _, word, _ in timed if word not in _WILDCARDS]
    if not words:
        raise UsageError("the progression has no chords: try 'Am F C G' or 'vi IV I V'")
    read = iter(_read_words(words, has_numerals))
    chords = [None if word in _WILDCARDS else next(read) for _, _, word, _ in timed]
    lengths = [max(end - start, 0.001) for start, end, _, _ in timed]
    has_repeats = any(first and first == second for first, second in pairwise(chords))
    has_lengths = has_repeats or len(set(lengths)) > 1 or sum(bar.is_measured for bar in chart.bars) > 1
    return Progression(
        chords, lengths if has_lengths else None, has_numerals, has_numerals and in_minor(words)
    )


def _read_words(words: list[str], has_numerals: bool) -> list[Chord]:
    names = in_english(
        [word for word in words if not (has_numerals and (is_numeral(word) or word == "N"))], True
    )
    if number := next((name for name in names if re.match("[1-7]", name)), None):
        raise LabelError(
            f"'{number}' is not a chord: write scale degrees as Roman numerals, such as I V vi IV"
        )
    if "X" in names:
        raise LabelError("a bass such as '/B' needs a chord before it")
    chords = [*filter(None, map(parse_label, names))]
    if not has_numerals:
        return chords
    numerals = [word for word in words if is_numeral(word) or word == "N"]
    chords = read_numerals(numerals)
    if names:
        raise UsageError(f"'{names[0]}' is a chord name and '{numerals[0]}' a Roman numeral: use one kind")
    return chords
