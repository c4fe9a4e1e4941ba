"""A typed or pasted progression: chord names or Roman numerals, with a chart's punctuation."""

import re
from collections.abc import Iterator

from chordtool.errors import UsageError
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import LabelError, parse_label, try_harte
from chordtool.harmony.numerals import NUMERAL_START, is_numeral, read_numerals
from chordtool.harmony.spellings import plain_signs
from chordtool.limits import MAX_PROGRESSION_CHORDS, MAX_PROGRESSION_LENGTH

HEADINGS = "intro|verse|(?:pre-?)?chorus|refrain|bridge|interlude|instrumental|solo|outro|coda"
_HEADING = re.compile(rf"\b(?:{HEADINGS})(?: ?\d\b)?:?(?![a-z])", re.I)
_SPELLED_ACCIDENTAL = re.compile(r"(?<=\b[A-G])[ -](?=flat|sharp)", re.I)
_SPELLED_QUALITY = re.compile(
    r"(?<=[\w#]) (?=(?:maj|min|dim|aug|sus|add)|m7?\b|\((?:add|no|omit|[b#](?:5|9|1)))", re.I
)
# A dash is part of a name (C-7, C7-9, c-add9, Cm7-b5) unless another chord starts after it.
_NEXT_CHORD = rf"(?:(?!add|aug|alt|dim|(?<=\d-)b(?:5|9|13))[a-gA-LN-Z%\[]|n\.?c|{NUMERAL_START}|\([A-GIViv])"
_TOKEN = re.compile(
    rf"""(?P<open>\|+:|𝄆) | (?P<close>:\|+(?!\|*:)|:(?=\|)|𝄇) | (?P<bar>[|‖¦𝄀𝄁𝄂]) | (?P<line>\n)
       | (?P<simile>[%𝄎])
       | (?:[xX×*]\ ?(?P<times>\d{{1,9}})|(?P<times_first>\d{{1,9}})[xX×])(?!\w)
       | (?P<word>[\w\#](?:
             \((?![xX×]\d|\d+[xX×]|[A-GIV])[^()|\n]*\)
           | -(?![->]|{_NEXT_CHORD}) | /(?=[\w\#+-]) | :(?!\|) | \.(?<=[Nn]\.)(?=[Cc])
           | [^-\s,;|‖¦𝄀𝄁𝄂𝄆𝄇%/:.()\[\]>=→⇒⟶➔➜·•…'"‘’“”×]
         )*)
       | [-\s,;/.()\[\]>=→⇒⟶➔➜·•…'"‘’“”] | (?P<stray>.)""",
    re.VERBOSE,
)


def parse_progression(text: str) -> list[Chord]:
    """The chords in playing order, repeats written out and rests left out."""
    if len(text) > MAX_PROGRESSION_LENGTH:
        raise UsageError(f"the progression is longer than {MAX_PROGRESSION_LENGTH:,} characters")
    words = [word for word in played_words(text, MAX_PROGRESSION_CHORDS) if try_harte(word) not in ("N", "X")]
    numerals = [word for word in words if is_numeral(word)]
    names = [word for word in words if not is_numeral(word)]
    if number := next((name for name in names if re.match("[1-7]", name)), None):
        raise LabelError(
            f"'{number}' is not a chord: write scale degrees as Roman numerals, such as I V vi IV"
        )
    chords = [*filter(None, map(parse_label, names)), *read_numerals(numerals)]
    if names and numerals:
        raise UsageError(f"'{names[0]}' is a chord name and '{numerals[0]}' a Roman numeral: use one kind")
    if not chords:
        raise UsageError("the progression has no chords: try 'Am F C G' or 'vi IV I V'")
    return chords


def _tokens(text: str) -> Iterator[re.Match[str]]:
    text = _HEADING.sub("\n", plain_signs(text))
    return _TOKEN.finditer(_SPELLED_QUALITY.sub("", _SPELLED_ACCIDENTAL.sub("", text)))


def played_words(text: str, most: int) -> list[str]:
    """What should be chords in a chart, in playing order."""
    played: list[str] = []
    section = line = bar = 0  # where each began in `played`
    last_bar: list[str] = []
    just_repeated: list[str] = []

    def play(words: list[str], times: int = 1) -> None:
        if len(played) + len(words) * times > most:
            raise UsageError(f"the progression has more than {most:,} chords")
        played.extend(words * times)

    for token in _tokens(text):
        kind = token.lastgroup
        if kind in ("word", "stray"):
            play([token[0]])
            just_repeated = []
        elif kind == "simile":
            play(played[-1:] if len(played) > bar else last_bar)
        elif kind:
            last_bar = played[bar:] or last_bar
            if kind == "close":
                just_repeated = played[section:]
                play(just_repeated)
            elif kind.startswith("times"):  # After a repeat sign, two of the times have been played.
                play(just_repeated or played[line:], int(token[kind]) - (2 if just_repeated else 1))
            bar = len(played)
            if kind != "bar":
                line = bar
            if kind not in ("bar", "line"):
                section = bar
    return played
