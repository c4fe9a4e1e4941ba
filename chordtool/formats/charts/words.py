"""Tells the chords of a song sheet from its remarks, headings and lyrics."""

import re
from functools import lru_cache

from chordtool.harmony.chart_text import HEADINGS, Token, tokens, word_count
from chordtool.harmony.labels import nearest_suffix, suggestion_for, try_harte
from chordtool.harmony.spellings import from_german, from_solfege, plain_signs
from chordtool.limits import MAX_LABEL_LENGTH

_MARKUP = re.compile(r"</?[a-z]+\b[^<>]{0,200}>")
# After a chord: how to play it, a footnote, or the number of a fingering.
_REMARK = re.compile(r"(?:\([^()]{0,30}\)|[-_][a-z\d]{1,12}|[*!?'\"`^~+.↓↑]+)$")
_ASIDE = re.compile(r"(?<!\S)\(([^()]{0,60})\)|\[([^][]{0,60})\]")
_CLOSING_WORDS = re.compile(r"(?<=\S)\s{2,}[-–]?\s*[a-z]{3,}[a-z ]{0,40}$")
_WORDS_AFTER_A_CHORD = re.compile(r"(?!A )(\S+) [-–]? ?[a-z]{3,}[a-z ]*")
_FINGERING = re.compile(r"\b(?=[xX\d]{4,6}\b)[xX\d]*\d[xX\d]*\b")
_LABEL = re.compile(r"\W*(?![A-H][b#]?:[a-z\d(])[^\W\d]{3,}[\w ]{0,20}[:\]]+")
_SECTION_LABEL = re.compile(rf"[.`]\s*[A-G]|\W*(?:{HEADINGS}|riff|ending)\b", re.IGNORECASE)
_NOT_PLAYED = re.compile(
    r"\W*(?:chords|acordes|akkorde|accords|tun|afina|key|tom\b|capo|note|strum)", re.IGNORECASE
)
_TABLATURE = re.compile(r"\s*(?:[A-Ga-g][b#]?)?\s*[|:]?[^-\s]{0,3}-[-\dxhpbrs/\\~^|().* ]{8,}(?![-A-G])")
_TUNINGS = ("E A D G B E", "D A D G B E", "D A D G A D", "EB AB DB GB BB EB", "G C E A")
_ALSO_WORDS = frozenset(("Ah", "Eh", "Bo", "Do", "Go", "La", "Mi", "Re", "Si", "Fa", "Sol", "Ho"))
_UP_STRUM = "U"
_LONGEST_SLIP, _SURE_LIKENESS = 16, 0.75
_LEAST_CHORD_SHARE = 0.6  # of the words in a line of chords


def bracket_tokens(bracket: str) -> list[Token]:
    """The chords and signs in one pair of brackets. There are none in a remark."""
    text = _MARKUP.sub("", bracket).strip()
    if text.startswith("*") or len(text) > 10 * MAX_LABEL_LENGTH:
        return []
    remarked = _WORDS_AFTER_A_CHORD.fullmatch(text)
    if chord := chord_in(text) or (remarked and remarked[1] not in _ALSO_WORDS and chord_in(remarked[1])):
        return [("word", chord)]
    found = _tokens_without_remarks(_FINGERING.sub("", text))
    words = [word for kind, word in found if kind in ("word", "stray")]
    if len(words) > 1 and " " not in text and not all(map(chord_in, words)):
        found, words = [("word", text)], [text]
    if _UP_STRUM in re.split(r"\W+", text):
        return []
    if len(words) == 1 and _is_slip(words[0]):
        return found
    found = _chords_and_signs(found) if _is_mostly_chords(words) or not words else []
    # A count after chords is for those alone.
    has_count = words and found and found[-1][0].startswith("times") and found[-2][0] == "word"
    return [("group", ""), *found[:-1], ("group_end", ""), found[-1]] if has_count else found


def chord_line_tokens(line: str) -> list[Token]:
    """Those of a line of chords above lyrics, or of an intro. There are none in any other line."""
    if _NOT_PLAYED.match(line) or _FINGERING.search(line) or _TABLATURE.match(line):
        return []
    if label := _LABEL.match(line):
        line = line[label.end() :]
    if any(
        word_count(bracket_tokens(bracket)) for _, bracket in _ASIDE.findall(line) if bracket
    ) or line.count("[") != line.count("]"):
        return []
    found = _tokens_without_remarks(_CLOSING_WORDS.sub("", re.sub(r"^[.`](?=\s*[A-G])", "", line)))
    words = [word for kind, word in found if kind == "word"]
    sure = [word for word in words if word not in _ALSO_WORDS and word[0].isupper() and chord_in(word)]
    is_solfege = len(set(words)) > 1 and _ALSO_WORDS.issuperset(words) and "  " in line
    is_other = " ".join(line.upper().split()) in _TUNINGS or _UP_STRUM in words
    if not (sure or is_solfege) or is_other or not _is_mostly_chords(words):
        return []
    return _chords_and_signs(
        [(kind, text) for kind, text in found if text.capitalize() not in _ALSO_WORDS or text.istitle()]
    )


def is_marked_as_chords(line: str) -> bool:
    """Whether a line starts with a section's name, or with OnSong's dot."""
    return bool(_SECTION_LABEL.match(line))


@lru_cache(4096)
def chord_in(word: str) -> str | None:
    """The word without any remark, if that is a chord in some notation."""
    word = plain_signs(word)
    while word and len(word) <= MAX_LABEL_LENGTH:
        foreign = from_solfege(word) or (
            from_german(word) if re.search("^[Hh]|/H|^[A-Ga-g][ie]s|^[AE]s$", word) else ""
        )
        if try_harte(word) or try_harte(foreign) or re.fullmatch("/[A-G][b#]?", word):
            return word
        word, changes = _REMARK.subn("", word)
        if not changes:
            break
    return None


def _tokens_without_remarks(text: str) -> list[Token]:
    def kept(aside: re.Match[str]) -> str:
        words = [word for kind, word in tokens(aside[1] or aside[2] or "") if kind == "word"]
        is_music = _is_mostly_chords(words) or not words or re.match(r"[b#]\d|add|no\d|sus|maj", words[0])
        return aside[0] if is_music else " "

    found = tokens(_ASIDE.sub(kept, text))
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
