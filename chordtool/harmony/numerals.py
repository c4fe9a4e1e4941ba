"""Roman numerals, read in the key of C. Upper case is major and lower case minor."""

import re
from collections.abc import Sequence

from chordtool.harmony.chord import Chord
from chordtool.harmony.harte import degree_number, mask_of_degrees, semitones
from chordtool.harmony.labels import LabelError, nearest_suffix
from chordtool.harmony.spellings import suffix_degrees

NUMERAL_START = "(?:bb?|[#]{1,2})?[IViv]"
_STEPS = ("I", "II", "III", "IV", "V", "VI", "VII")
_LOWER_IN_MINOR = ("III", "VI", "VII")
_NUMERAL = re.compile(r"(?P<accidental>b{0,2}|#{1,2})(?P<step>[IViv]+)(?P<suffix>.*)")
# Figured bass: what the figures leave of the suffix, and the degree in the bass.
_INVERSIONS = {"6": ("", 3), "63": ("", 3), "64": ("", 5), "65": ("7", 3), "43": ("7", 5), "42": ("7", 7)}
_FIGURES = re.compile(r"([°oø+]?)(6|6/?[345]|4/?[32])")


def is_numeral(word: str) -> bool:
    return re.match(NUMERAL_START, word) is not None


def read_numerals(words: Sequence[str]) -> list[Chord]:
    """The words are read together, because the tonic among them tells whether the key is minor."""
    minor = _in_minor(words)
    return [_read(word, minor) for word in words]


def _in_minor(words: Sequence[str]) -> bool:
    """Someone who writes `bVI` counts from the major scale, even in a minor key."""
    if any(
        re.match(f"b({'|'.join(_LOWER_IN_MINOR)})", word.replace("i", "I").replace("v", "V"))
        for word in words
    ):
        return False
    tonics = (word for word in words if re.match("[Ii](?![IViv])", word))
    return next((_read(word, False).is_minor for word in tonics), False)


def _read(word: str, minor: bool) -> Chord:
    """`V7/V` is the V7 of the key whose tonic is V."""
    *applied, last = re.split(f"/(?={NUMERAL_START})", word)
    chord = _read_single(last, minor)
    for part in reversed(applied):
        if not re.match("V(?![Ii])|vii|ii(?!i)", part) and part != last:
            raise _unclear_slash(word)
        chord = _read_single(part, chord.is_minor).transposed(chord.root)
    return chord


def _read_single(word: str, minor: bool) -> Chord:
    numeral = _NUMERAL.fullmatch(word)
    assert numeral
    accidental, step, suffix = numeral.groups()
    if step.upper() not in _STEPS:
        nearest = "IV" if step.upper() == "IIII" else step[:2] if step[:2].upper() in _STEPS else step[0]
        raise LabelError.naming(word, accidental + nearest + nearest_suffix(suffix))
    bass_degree = 1
    if figures := _FIGURES.fullmatch(suffix):
        seventh, bass_degree = _INVERSIONS[figures[2].replace("/", "")]
        suffix = figures[1] + seventh
    elif step in ("I", "i") and suffix in (
        "/3",
        "/5",
    ):  # Only here do the key's and the chord's degrees agree.
        suffix, bass_degree = "", int(suffix[1])
    # The last letter gives the case, because a phone capitalises the first.
    degrees = suffix_degrees(suffix.replace("6/9", "69"), minor=step[-1].islower())
    if degrees is None and re.search(r"/[b#]?[1-7]$", suffix):
        raise _unclear_slash(word)
    if degrees is None:
        raise LabelError.naming(word, accidental + step + nearest_suffix(suffix.partition("/")[0]))
    root = semitones(f"{accidental}{_STEPS.index(step.upper()) + 1}")
    # In a minor key VII is a tone below the tonic, but vii° and #vii° are both the leading note.
    if minor and step.upper() in _LOWER_IN_MINOR and (accidental or "b3" not in degrees):
        root -= 1
    bass = next((semitones(degree) for degree in degrees if degree_number(degree) == bass_degree), 0)
    return Chord(root % 12, mask_of_degrees(degrees), bass)


def _unclear_slash(word: str) -> LabelError:
    return LabelError(f"the slash in '{word}' can be read in two ways: write it with chord names")
