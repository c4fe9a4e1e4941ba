"""A chart's punctuation in plain text: separators, bar lines, beats, repeats and section headings."""

import re
from dataclasses import replace

from chordtool.harmony.chart import HELD, Bar, too_many_chords
from chordtool.harmony.numerals import NUMERAL_START
from chordtool.harmony.spellings import plain_signs

HEADINGS = "intro|verse|(?:pre-?)?chorus|refrain|bridge|interlude|instrumental|solo|outro|coda"
_HEADING = re.compile(rf"\b(?:{HEADINGS})(?: ?\d\b)?:?(?![a-z])", re.I)
_SPELLED_ACCIDENTAL = re.compile(r"(?<=\b[A-G])[ -](?=flat|sharp)", re.I)
# The spaces inside a name: `A m7`, `C7 (b9)`, `G7 #5`, and after a capital root, `Em7 b5`.
_SPELLED_QUALITY = re.compile(
    r"(?<=[\w#]) (?=(?:maj|min|dim|aug|sus|add)|m7?\b|#(?:5|9|11)|\((?:add|no|omit|[b#](?:5|9|1)))", re.I
)
_SPELLED_FLAT = re.compile(r"\b([A-G][\w#+°ø-]{0,12}) (?=b(?:5|9|13)\b)")
_FLAT_DEGREE = "(?<=[379]-)b(?:5|13)|(?<=[37]-)b9"  # but a5-b5 and e9-b9 are two chords each
# A dash is part of a name (C-7, C7-9, c-add9, Cm7-b5) unless another chord starts after it.
_NEXT_CHORD = rf"(?:(?!add|aug|alt|dim|dur|{_FLAT_DEGREE})[a-gA-LN-Z%\[?]|n\.?c|{NUMERAL_START}|\([A-GIViv])"
_TOKEN = re.compile(
    rf"""(?P<open>\|+:|𝄆) | (?P<close>:\|+(?![|:])|:(?=\|)|𝄇) | (?P<bar>[|‖¦𝄀𝄁𝄂]) | (?P<line>\n)
       | (?P<simile>%%?|𝄎) | \b\d{{1,2}}/[248]\b
       | (?P<ending>\b[1-9](?:,\ ?[1-9])*\.|(?<=\|)[1-9]\b(?![xX×]))
       | (?P<group>\() | (?P<group_end>\))
       | (?:[xX×*]\ ?(?P<times>\d{{1,9}})|(?P<times_first>\d{{1,9}})[xX×])(?!\w)
       | (?P<word>(?<![^\s|,])/[A-G][b\#]?(?![\w/]) | [\w\#♮](?:
             \((?![xX×]\d|\d+[xX×]|[A-GIV](?![a-z]{{2}}))[^()|\n]*\)
           | -(?![->]|{_NEXT_CHORD}) | /(?=[\w\#+-]) | :(?!\|) | \.(?<=[Nn]\.)(?=[Cc])
           | [^-\s,;|‖¦𝄀𝄁𝄂𝄆𝄇%/:.()\[\]>=→⇒⟶➔➜·•'"‘’“”×~]
         )*)
       | (?P<beat>/|(?<![^\s|])\.(?![^\s|]))
       | [-\s,;.\[\]>=→⇒⟶➔➜·•'"‘’“”~] | (?P<stray>.)""",
    re.VERBOSE,
)

Token = tuple[str, str]  # its kind and its text


def tokens(line: str) -> list[Token]:
    """The signs and words of a line."""
    line = _HEADING.sub("\n", plain_signs(line))
    line = _SPELLED_FLAT.sub(r"\1", _SPELLED_QUALITY.sub("", _SPELLED_ACCIDENTAL.sub("", line)))
    return [(token.lastgroup, token[token.lastgroup]) for token in _TOKEN.finditer(line) if token.lastgroup]


def word_count(found: list[Token]) -> int:
    return sum(kind == "word" for kind, _ in found)


class ChartText:
    """Gathers `bars` from lines of text. Its marks are positions among them."""

    def __init__(self, most_chords: int) -> None:
        self.bars: list[Bar] = []
        self.semitones = 0  # for the bars from here on
        self._most, self._chords = most_chords, 0
        self._next = Bar()  # the one being filled
        self._section = self._line = self._group = 0
        self._is_open = self._owes_bar = False
        self._counted: int | None = None  # where the group starts that a count such as x3 would refer to

    def add_line(self, found: list[Token], number: int | None = None) -> None:
        """Its chords are in bars if it has a bar line that is more than part of a repeat sign."""
        is_measured = any(kind == "bar" for kind, _ in found)
        for kind, token in [*found, ("line", "")]:
            self._next.is_measured, self._next.line = is_measured, number
            self._follow(kind, token)

    def start_section(self) -> int:
        """A repeat sign with no partner goes back to here. Returns the position."""
        self._section = self._section if self._is_open else len(self.bars)
        return len(self.bars)

    def again(self, first: int, stop: int | None = None, times: int = 1, semitones: int = 0) -> None:
        """Writes earlier bars out once more, or several times."""
        bars = self.bars[first:stop]
        for bar in (bar for _ in range(times if bars else 0) for bar in bars):
            self._add(replace(bar, semitones=bar.semitones + semitones))

    def _follow(self, kind: str, text: str) -> None:
        bar = self._next
        if kind in ("word", "stray"):
            self._counted = None
            self._add_chord(text)
        elif kind == "beat":
            self._add_beat()
        elif kind == "simile":
            self._add_simile(len(text))
        elif kind == "group":
            self._group = len(self.bars)
        elif kind == "group_end":
            self._counted = self._group if len(self.bars) > self._group else None
        elif kind == "ending":
            bar.endings = frozenset(map(int, re.findall(r"\d", text)))
        else:
            self._end_bar()
            self._follow_sign(kind, text)

    def _follow_sign(self, kind: str, text: str) -> None:
        here = len(self.bars)
        if kind == "open":
            self._next.opens_repeat = self._is_open = True
        elif kind == "close" and here > self._section:
            self.bars[self._section].opens_repeat |= (
                not self._is_open and not self.bars[self._section].endings
            )
            self.bars[-1].turns, self._is_open, self._counted = 2, False, None
        elif kind.startswith("times") and here:
            if self.bars[-1].turns:
                self.bars[-1].turns = max(int(text), 1)
            else:
                self.again(self._line if self._counted is None else self._counted, here, int(text) - 1)
        if kind != "bar":
            self._line, self._group, self._counted = len(self.bars), len(self.bars), None
        if kind not in ("bar", "line"):
            self._section = len(self.bars)

    def _add_chord(self, word: str) -> None:
        self._next.chords.append((word, 1))
        if not self._next.is_measured:
            self._end_bar()

    def _add_beat(self) -> None:
        if self._next.is_measured:
            self._next.chords.append((HELD, 1))
        elif len(self.bars) > self._line:
            self.bars[-1] = replace(self.bars[-1], length=self.bars[-1].length + 1)

    def _add_simile(self, count: int) -> None:
        """Within a bar it repeats a chord, and otherwise the last bar or two."""
        if self._next.chords:
            self._add_chord(self._next.chords[-1][0])
            return
        for bar in self.bars[-count:]:
            self._next.chords, self._next.length = [*bar.chords], bar.length
            self._end_bar()
        self._owes_bar = self._next.is_measured

    def _end_bar(self) -> None:
        bar = self._next
        # A grid fills the rest of a simile's bars with dots.
        if self._owes_bar and bar.chords and all(word == HELD for word, _ in bar.chords):
            bar.chords = []
        elif bar.chords:
            bar.semitones, self._next, self._owes_bar = (
                self.semitones,
                Bar(is_measured=bar.is_measured, line=bar.line),
                False,
            )
            self._add(bar)

    def _add(self, bar: Bar) -> None:
        self._chords += max(sum(word != HELD for word, _ in bar.chords), 1)
        if self._chords > self._most:
            raise too_many_chords(self._most)
        self.bars.append(bar)
