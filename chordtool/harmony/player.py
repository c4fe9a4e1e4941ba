"""A chord chart's punctuation: separators, bar lines, repeats and section headings."""

import re

from chordtool.errors import UsageError
from chordtool.harmony.numerals import NUMERAL_START
from chordtool.harmony.spellings import plain_signs

HEADINGS = "intro|verse|(?:pre-?)?chorus|refrain|bridge|interlude|instrumental|solo|outro|coda"
_HEADING = re.compile(rf"\b(?:{HEADINGS})(?: ?\d\b)?:?(?![a-z])", re.I)
_SPELLED_ACCIDENTAL = re.compile(r"(?<=\b[A-G])[ -](?=flat|sharp)", re.I)
_SPELLED_QUALITY = re.compile(
    r"(?<=[\w#]) (?=(?:maj|min|dim|aug|sus|add)|m7?\b|\((?:add|no|omit|[b#](?:5|9|1)))", re.I
)
_FLAT_DEGREE = "(?<=[379]-)b(?:5|13)|(?<=[37]-)b9"  # but a5-b5 and e9-b9 are two chords each
# A dash is part of a name (C-7, C7-9, c-add9, Cm7-b5) unless another chord starts after it.
_NEXT_CHORD = rf"(?:(?!add|aug|alt|dim|{_FLAT_DEGREE})[a-gA-LN-Z%\[]|n\.?c|{NUMERAL_START}|\([A-GIViv])"
_TOKEN = re.compile(
    rf"""(?P<open>\|:|𝄆) | (?P<close>:(?=\|)|𝄇) | (?P<bar>[|‖¦𝄀𝄁𝄂]) | (?P<line>\n)
       | (?P<simile>[%𝄎]) | (?P<first_ending>\b1\.) | \b2\. | \b\d{{1,2}}/[248]\b
       | (?P<group>\() | (?P<group_end>\))
       | (?:[xX×*]\ ?(?P<times>\d{{1,9}})|(?P<times_first>\d{{1,9}})[xX×])(?!\w)
       | (?P<word>[\w\#](?:
             \((?![xX×]\d|\d+[xX×]|[A-GIV])[^()|\n]*\)
           | -(?![->]|{_NEXT_CHORD}) | /(?=[\w\#+-]) | :(?!\|) | \.(?<=[Nn]\.)(?=[Cc])
           | [^-\s,;|‖¦𝄀𝄁𝄂𝄆𝄇%/:.()\[\]>=→⇒⟶➔➜·•…'"‘’“”×]
         )*)
       | [-\s,;/.\[\]>=→⇒⟶➔➜·•…'"‘’“”] | (?P<stray>.)""",
    re.VERBOSE,
)


class Player:
    """Gathers in `played` what should be chords, in playing order. Its marks are positions there."""

    def __init__(self, most: int) -> None:
        self.played: list[str] = []
        self._most = most
        self._section = self._line = self._bar = self._group = 0
        self._first_ending: int | None = None
        self._last_bar: list[str] = []
        # What a count such as x3 would refer to, if not its line, and how often that has been played.
        self._counted: tuple[slice, int] | None = None

    def read(self, chart: str) -> None:
        chart = _HEADING.sub("\n", plain_signs(chart))
        for token in _TOKEN.finditer(_SPELLED_QUALITY.sub("", _SPELLED_ACCIDENTAL.sub("", chart))):
            if token.lastgroup:
                self._follow(token.lastgroup, token[token.lastgroup])

    def _follow(self, kind: str, text: str) -> None:
        here = len(self.played)
        if kind in ("word", "stray"):
            self.play([text])
            self._counted = None
        elif kind == "simile":
            self.play(self.played[-1:] if here > self._bar else self._last_bar)
        elif kind == "first_ending":
            self._first_ending = here
        elif kind == "group":
            self._group = here
        elif kind == "group_end":
            if here > self._group:
                self._counted = slice(self._group, here), 1
        else:
            self._end_bar(kind, text)

    def _end_bar(self, kind: str, text: str) -> None:
        here = len(self.played)
        self._last_bar = self.played[self._bar :] or self._last_bar
        if kind == "close":
            self.play(self.played[self._section : self._first_ending])
            self._counted, self._first_ending = (slice(self._section, here), 2), None
        elif kind.startswith("times"):
            stretch, done = self._counted or (slice(self._line, here), 1)
            self.play(self.played[stretch], int(text) - done)
            self._counted = None
        self._bar = len(self.played)
        if kind != "bar":
            self._line = self._group = self._bar
        if kind not in ("bar", "line"):
            self._section = self._bar

    def play(self, words: list[str], times: int = 1) -> None:
        if len(self.played) + len(words) * times > self._most:
            raise UsageError(f"more than {self._most:,} chords are played")
        self.played += words * times
