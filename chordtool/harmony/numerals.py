"""Roman numerals, read in the key of C. Upper case is major and lower case minor."""

import re
from collections.abc import Sequence

from chordtool.harmony.chord import Chord
from chordtool.harmony.harte import degree_number, mask_of_degrees, semitones
from chordtool.harmony.labels import LabelError, nearest_suffix
from chordtool.harmony.spellings import suffix_degrees

NUMERAL_START = "(?:bb?|[#]{1,2}|♮|sub)?[IViv]"
STEPS = ("I", "II", "III", "IV", "V", "VI", "VII")
_LOWER_IN_MINOR = ("III", "VI", "VII")
_NUMERAL = re.compile(r"(?P<accidental>b{0,2}|#{1,2}|♮)(?P<step>[IViv]+)(?P<suffix>.*)")
# Figured bass: what the figures leave of the suffix, and the degree in the bass.
_FIGURES_MEAN = {
    "53": ("", 1),
    "6": ("", 3),
    "63": ("", 3),
    "64": ("", 5),
    "54": ("sus4", 1),
    "65": ("7", 3),
    "43": ("7", 5),
    "42": ("7", 7),
    "2": ("7", 7),
}
_FIGURES = re.compile(r"([°oø+]?)(M|maj|Δ)?(6|2|6/?[345]|4/?[32]|5/?[34])")
# A suspension is the chord that it resolves to.
_RESOLUTIONS = {"6-5": "", "4-3": "", "9-8": "", "64-53": "", "8-7": "7", "7-6": "6"}
_NAMED = re.compile(r"(?P<name>N(?=6|$)|Cad(?=6)|Ger|Fr|It)(?P<figures>\+?[643][/345]*|7|)")
# Chromatic chords, counted from the major scale.
_NAMED_CHORDS = {"N": "bII", "Ger": "bVI7", "Fr": "bVI7b5", "It": "bVI7no5"}


def is_numeral(word: str) -> bool:
    return bool(re.match(NUMERAL_START, word) or (word != "N" and _NAMED.fullmatch(word)))


def read_numerals(words: Sequence[str]) -> list[Chord]:
    """The words are read together, because they tell between them whether the key is minor."""
    minor = in_minor(words)
    chords = []
    for word in words:
        if not (named := _NAMED.fullmatch(word)):
            chords.append(_read(word, minor and not _counts_from_major(words)))
        elif named["name"] == "Cad":
            chords.append(_read(f"{'i' if minor else 'I'}{named['figures']}", False))
        else:
            chords.append(
                _read(_NAMED_CHORDS[named["name"]] + named["figures"] * (named["name"] == "N"), False)
            )
    return chords


def in_minor(words: Sequence[str]) -> bool:
    """By the first tonic. Without one, `VII` is minor's, as are `III` and `VI` beside `iv`, `v` or `ii°`."""
    tonics = (word for word in words if re.match("[Ii](?![IVivt])", word))
    if tonic := next(tonics, None):
        return _read(tonic, False).is_minor

    def has(pattern: str) -> bool:
        return any(re.fullmatch(f"(?:{pattern})(?:7|maj7|M7|6|64)?", word) for word in words)

    return has("VII") or (has("III|VI") and has("iv|v|ii[°oø]"))


def _counts_from_major(words: Sequence[str]) -> bool:
    """Someone who writes `bVI` counts from the major scale, even in a minor key."""
    return any(re.match(f"(?i)b({'|'.join(_LOWER_IN_MINOR)})", word) for word in words)


def _read(word: str, minor: bool) -> Chord:
    """`V7/V` is the V7 of the key whose tonic is V."""
    *applied, last = re.split(f"/(?={NUMERAL_START})", word)
    chord = _read_single(last, minor)
    for part in reversed(applied):
        if not re.match("(?:sub)?V(?![Ii])|vii|ii(?!i)", part) and part != last:
            raise _unclear_slash(word)
        chord = _read_single(part, chord.is_minor).transposed(chord.root)
    return chord


def _read_single(word: str, minor: bool) -> Chord:
    numeral = _NUMERAL.fullmatch(re.sub("^subV(?![Ii])", "bII", word))
    if not numeral:
        raise LabelError.naming(word, None)
    accidental, step, suffix = numeral.groups()
    if step.upper() not in STEPS:
        nearest = "IV" if step.upper() == "IIII" else step[:2] if step[:2].upper() in STEPS else step[0]
        raise LabelError.naming(word, accidental + nearest + nearest_suffix(suffix))
    bass_degree = 1
    if figures := _FIGURES.fullmatch(suffix := _RESOLUTIONS.get(suffix, suffix)):
        rest, bass_degree = _FIGURES_MEAN[figures[3].replace("/", "")]
        suffix = figures[1] + ("maj" if figures[2] else "") + rest
    elif step in ("I", "i") and suffix in ("/3", "/5"):  # Only here do the key's and chord's degrees agree.
        suffix, bass_degree = "", int(suffix[1])
    # The last letter gives the case, because a phone capitalises the first.
    degrees = suffix_degrees(suffix.replace("6/9", "69"), minor=step[-1].islower())
    if degrees is None and re.search(r"/[b#]?[1-7]$", suffix):
        raise _unclear_slash(word)
    if degrees is None:
        raise LabelError.naming(word, accidental + step + nearest_suffix(suffix.partition("/")[0]))
    root = semitones(f"{accidental.strip('♮')}{STEPS.index(step.upper()) + 1}")
    # In a minor key VII is a tone below the tonic, but vii° and #vii° are both the leading note.
    if (
        minor
        and step.upper() in _LOWER_IN_MINOR
        and accidental != "♮"
        and (accidental or "b3" not in degrees)
    ):
        root -= 1
    bass = next((semitones(degree) for degree in degrees if degree_number(degree) == bass_degree), 0)
    return Chord(root % 12, mask_of_degrees(degrees), bass)


def _unclear_slash(word: str) -> LabelError:
    return LabelError(f"the slash in '{word}' can be read in two ways: write it with chord names")
