"""Tells the chords of a song sheet from its remarks, headings and lyrics."""

import re
from functools import lru_cache

from chordtool.harmony.chart_text import HEADINGS, Token, tokens
from chordtool.harmony.labels import nearest_suffix, suggestion_for, try_harte
from chordtool.harmony.spellings import from_german, from_solfege, plain_signs
from chordtool.limits import MAX_LABEL_LENGTH

_MARKUP = re.compile(r"</?[a-z]+\b[^<>]{0,200}>")
# After a chord: how to play it, a footnote, or the number of a fingering.
_REMARK = re.compile(r"(?:\([^()]{0,30}\)|[-_][a-z\d]{1,12}|[*!?'\"`^~+.↓↑]+)$", re.IGNORECASE)
_ASIDE = re.compile(r"\((?![A-H/]|[xX×]? ?\d+[xX×]?\)|[b#+-]|add|no\d|sus|maj)[^()]{0,60}\)")
_LABEL = re.compile(
    rf"\W*(?:{HEADINGS}|riff|end(?:ing)?|break|tag|turnaround|link)\b[\w ]{{0,3}}?[:\])]+", re.I
)
_OTHER_LABEL = re.compile(r"[^\W\d]{3,}[\w ]{0,20}:")  # such as `Chords used:`
_TABLATURE = re.compile(r"\s*(?:[A-Ga-g][b#]?)?\s*[|:]?[^-\s]{0,3}-[-\dxhpbrs/\\~^|().* ]{8,}")
_TUNING = ["E", "A", "D", "G", "B", "E"]
_ALSO_WORDS = frozenset(("Ah", "Eh", "Bo", "Do", "Go", "La", "Mi", "Re", "Si", "Fa", "Sol", "Ho"))
_LONGEST_SLIP, _SURE_LIKENESS = 16, 0.75
_LEAST_CHORD_SHARE = 0.6  # of the words in a line of chords


def bracket_tokens(bracket: str) -> list[Token]:
    """The chords and signs in one pair of brackets. There are none in a remark."""
    text = _MARKUP.sub("", bracket).strip()
    if text.startswith("*") or len(text) > 10 * MAX_LABEL_LENGTH:
        return []
    if chord := chord_in(text):
        return [("word", chord)]
    found = _without_remarks(tokens(_ASIDE.sub(" ", text)))
    words = [word for kind, word in found if kind in ("word", "stray")]
    if len(words) > 1 and " " not in text and not all(map(chord_in, words)):
        found, words = [("word", text)], [text]
    if len(words) == 1 and _is_slip(words[0]):
        return found
    return _chords_and_signs(found) if _is_mostly_chords(words) or not words else []


def chord_line_tokens(line: str) -> list[Token]:
    """Those of a line of chords above lyrics, or of an intro. There are none in any other line."""
    if label := _LABEL.match(line):
        line = line[label.end() :]
    if "[" in line or _TABLATURE.match(line) or _OTHER_LABEL.match(line):
        return []
    found = _without_remarks(tokens(_ASIDE.sub(" ", re.sub(r"^[.`](?=\s*[A-G])", "", line))))
    words = [word for kind, word in found if kind == "word"]
    sure = [word for word in words if word not in _ALSO_WORDS and word[0].isupper() and chord_in(word)]
    is_solfege = len(set(words)) > 1 and _ALSO_WORDS.issuperset(words)
    if not (sure or is_solfege) or [*map(str.upper, words)] == _TUNING or not _is_mostly_chords(words):
        return []
    return _chords_and_signs(
        [(kind, text) for kind, text in found if text.capitalize() not in _ALSO_WORDS or text.istitle()]
    )


@lru_cache(4096)
def chord_in(word: str) -> str | None:
    """The word without any remark, if that is a chord in some notation."""
    word = plain_signs(word)
    while word and len(word) <= MAX_LABEL_LENGTH:
        foreign = from_solfege(word) or (
            from_german(word) if re.search("^[Hh]|/H|^[A-Ga-g][ie]s", word) else ""
        )
        if try_harte(word) or try_harte(foreign) or re.fullmatch("/[A-G][b#]?", word):
            return word
        word, changes = _REMARK.subn("", word)
        if not changes:
            break
    return None


def _without_remarks(found: list[Token]) -> list[Token]:
    return [(kind, chord_in(text) or text) if kind == "word" else (kind, text) for kind, text in found]


def _chords_and_signs(found: list[Token]) -> list[Token]:
    return [
        (kind, text)
        for kind, text in found
        if kind != "stray" and (kind != "word" or chord_in(text) or _is_slip(text))
    ]


def _is_mostly_chords(words: list[str]) -> bool:
    """A lyric's `a` is no evidence, and a slip counts neither way."""
    chords = sum(bool(chord_in(word)) and not word.islower() for word in words)
    others = sum(not chord_in(word) and not _is_slip(word) for word in words)
    slips = sum(not chord_in(word) for word in words) - others
    return chords > others and chords >= max(slips, _LEAST_CHORD_SHARE * (chords + others))


def _is_slip(word: str) -> bool:
    """Whether a word that is no chord was meant for one, as `F$m` and `Amm` were and `All` was not."""
    if not re.match("[A-H]", word) or "'" in word or len(word) > _LONGEST_SLIP:
        return False
    if word.isalpha() or re.search(r"[^\W\d_]{4}", word[1:]):
        is_short = len(word) == 3 and word.istitle() and suggestion_for(word)
        return bool(is_short or nearest_suffix(re.sub("^.[b#]?", "", word), _SURE_LIKENESS))
    return not re.fullmatch(r"[A-H][a-z]*[!?*]+|[A-H][a-z]{2,}\W+", word)
