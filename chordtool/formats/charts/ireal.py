"""iReal Pro's links, each of which holds one chart or a playlist."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from chordtool.formats.charts.jumps import mark_jumps
from chordtool.formats.charts.songs import Chart
from chordtool.harmony.chart import HELD, Bar

# A link ends with its attribute. Outside one, it ends at a space if it is encoded, and else with its line.
_LINK = re.compile(
    r"""href\s*=\s*(["'])(irealb(?:ook)?://.*?)\1"""
    r"|(irealb(?:ook)?://(?:(?=[^\s>]{0,300}%\w\w)[^\s>]*|(?:(?!irealb).)*))",
    re.IGNORECASE,
)
_SCRAMBLED = "1r34LbKcu7"  # begins the music of an irealb link
_BLOCK = 50
# In each block but the last, these characters have changed places with those as far from its other end.
_UNSCRAMBLED = [
    _BLOCK - 1 - at if min(at, _BLOCK - 1 - at) in (*range(5), *range(10, 24)) else at for at in range(_BLOCK)
]
_ABBREVIATIONS = {"XyQ": "   ", "LZ": " |", "Kcl": "| x"}
_TOKEN = re.compile(
    r"""<(?:\*\d\d)?(?P<text>[^<>]*)> | \([^()]*\) | \*\w | T\d\d | N(?P<ending>\d)
      | (?P<chord>[A-GW][b\#]?(?:\*[^*|]{1,20}\*|sus|alt|add|min|maj|[-+^\dhob\#])*(?:/[A-G][b\#]?)?)
      | (?P<sign>[][{}|ZSQxrnp ])""",
    re.VERBOSE,
)
_TURNS = re.compile(r"\b(\d{1,2}) ?x\b|\bx ?(\d{1,2})\b", re.IGNORECASE)


def holds_links(text: str) -> bool:
    return bool(re.search(r"irealb(?:ook)?://.{0,300}?(?:=|%3D)", text, re.IGNORECASE))


def read_ireal(text: str) -> Iterator[Chart]:
    for _, quoted, bare in _LINK.findall(text):
        scheme, _, songs = unquote(html.unescape(quoted) or bare).partition("://")
        fields = songs.split("=")
        if scheme.lower() == "irealbook":  # title, composer, style, key, "n" and music, over and over
            for at in range(0, len(fields) - 5, 6):
                yield _chart(fields[at + 5], *fields[at : at + 2], fields[at + 3], "")
        for at, music in enumerate(fields):
            if music.startswith(_SCRAMBLED) and at >= 6:
                tempo = "".join(fields[at + 2 : at + 3])
                yield _chart(_unscrambled(music), *fields[at - 6 : at - 4], fields[at - 2], tempo)


def _chart(music: str, *tags: str) -> Chart:
    chart = Chart(_Bars(music).bars)
    for name, text in zip(("title", "artist", "key", "tempo"), tags, strict=True):
        chart.tag(name, text)
    return chart


def _unscrambled(music: str) -> str:
    music = music.removeprefix(_SCRAMBLED)
    blocks = range(0, len(music) - _BLOCK - 1, _BLOCK)
    music = (
        "".join(music[start + at] for start in blocks for at in _UNSCRAMBLED) + music[len(blocks) * _BLOCK :]
    )
    for short, long in _ABBREVIATIONS.items():
        music = music.replace(short, long)
    return music


class _Bars:
    """A chart is a row of cells. A chord lasts for its own and the empty ones that follow it in its bar."""

    def __init__(self, music: str) -> None:
        self.bars: list[Bar] = []
        self._bar, self._texts, self._chord = Bar(), list[str](), "N"
        self._turns, self._is_copy = 2, False
        for token in _TOKEN.finditer(music + "Z"):
            if token.lastgroup:
                self._follow(token.lastgroup, token[token.lastgroup])
        codas = [bar for bar in self.bars if bar.to_coda]
        if len(codas) > 1:
            codas[-1].to_coda, codas[-1].is_coda = False, True

    def _follow(self, kind: str, text: str) -> None:
        bar = self._bar
        if kind == "chord":
            root, slash, bass = text.replace("*", "").partition("/")
            self._chord = self._chord if root[0] == "W" else root  # W is the last chord over a new bass.
            bar.chords.append((self._chord + slash + bass, 1))
        elif kind == "text":
            self._texts.append(text)
            if turns := _TURNS.search(text):
                self._turns = int(turns[1] or turns[2])
        elif kind == "ending" and text != "0":
            bar.endings = frozenset([int(text)])
        elif kind == "sign":
            self._follow_sign(text)

    def _follow_sign(self, sign: str) -> None:
        bar = self._bar
        if sign == "n":
            bar.chords.append(("N", 1))
        elif sign == "p" or (sign == " " and bar.chords and not self._is_copy):
            bar.chords.append((HELD, 1))
        elif sign in "xr" and self.bars:
            for earlier in self.bars[-1 if sign == "x" else -2 :]:
                self._end_bar()
                self._bar.chords, self._is_copy = [*earlier.chords], True
        elif sign == "S":
            bar.is_segno = True
        elif sign == "Q":
            bar.to_coda = True
        elif sign in "[]{}|Z":
            self._end_bar()
            if sign == "{":
                self._bar.opens_repeat, self._turns = True, 2
            elif sign == "}" and self.bars:
                self.bars[-1].turns, self._turns = max(self._turns, 1), 2

    def _end_bar(self) -> None:
        """Empty cells between two bar lines only lay the page out."""
        if self._bar.chords:
            self.bars.append(self._bar)
            self._bar, self._is_copy = Bar(), False
            for text in self._texts:
                mark_jumps(self.bars[-1], text)
            self._texts = []
