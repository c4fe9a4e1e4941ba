"""Harte's chord syntax (ISMIR 2005), `root:shorthand(degrees)/bass`, as mir_eval reads it.

A degree counts up the major scale from the root: `b3`, `5`, `#11`. A star omits one.
"""

import re
from collections.abc import Set

from chordtool.harmony.chord import Chord, mask_of

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_LETTERS = "CDEFGAB"
DEGREE_NAMES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")

SHORTHANDS = {
    name: frozenset(degrees.split())
    for name, degrees in {
        "maj": "1 3 5",
        "min": "1 b3 5",
        "7": "1 3 5 b7",
        "min7": "1 b3 5 b7",
        "maj7": "1 3 5 7",
        "maj6": "1 3 5 6",
        "min6": "1 b3 5 6",
        "dim": "1 b3 b5",
        "aug": "1 3 #5",
        "hdim7": "1 b3 b5 b7",
        "dim7": "1 b3 b5 bb7",
        "minmaj7": "1 b3 5 7",
        "sus4": "1 4 5",
        "sus2": "1 2 5",
        "9": "1 3 5 b7 9",
        "min9": "1 b3 5 b7 9",
        "maj9": "1 3 5 7 9",
        "11": "1 3 5 b7 9 11",
        "min11": "1 b3 5 b7 9 11",
        "13": "1 3 5 b7 9 11 13",
        "min13": "1 b3 5 b7 9 11 13",
        "maj13": "1 3 5 7 9 11 13",
        "5": "1 5",
        "1": "1",
    }.items()
}

NOTE = "[A-G](?:b+|#+)?"
DEGREE = "(?:b+|#+)?(?:1[0-3]|[1-9])"
_LABEL = re.compile(
    rf"({NOTE})(?::(?=[^/])({'|'.join(SHORTHANDS)}|)(?:\((\*?{DEGREE}(?:,\*?{DEGREE})*)\))?)?(?:/({DEGREE}))?"
)


def pitch_class(note: str) -> int:
    return (_MAJOR_SCALE[_LETTERS.index(note[0])] + _alteration(note)) % 12


def degree_number(degree: str) -> int:
    return int(degree.lstrip("*b#"))


def semitones(degree: str) -> int:
    """Above the root, within one octave."""
    return (_MAJOR_SCALE[(degree_number(degree) - 1) % 7] + _alteration(degree)) % 12


def note_above(root: str, degree: str) -> str:
    """The note on that degree of the root's major scale, with the letter that the degree gives it."""
    letter = _LETTERS[(_LETTERS.index(root[0]) + degree_number(degree) - 1) % 7]
    sharps = (pitch_class(root) + semitones(degree) - pitch_class(letter) + 6) % 12 - 6
    return letter + "#" * sharps + "b" * -sharps


def mask_of_degrees(degrees: Set[str]) -> int:
    return mask_of(*map(semitones, degrees))


def read_harte(label: str) -> Chord | None:
    """None unless the label is a chord in strict Harte syntax."""
    found = _LABEL.fullmatch(label)
    if not found:
        return None
    root, shorthand, listed, bass = found.groups()
    degrees = set(listed.split(",")) if listed else set()
    omitted = {degree for degree in degrees if degree.startswith("*")}
    base = mask_of_degrees(SHORTHANDS["maj" if shorthand is None else shorthand or "1"])
    intervals = base & ~mask_of_degrees(omitted) | mask_of_degrees(degrees - omitted)
    return Chord(pitch_class(root), intervals, semitones(bass or "1"))


def write_harte(root: str, degrees: Set[str], bass: int = 0) -> str:
    """The label that needs the fewest additions and omissions. `bass` is semitones above the root."""

    def edits(name: str) -> int:
        return len(degrees - SHORTHANDS[name]) + 2 * len(SHORTHANDS[name] - degrees)

    shorthand = min(SHORTHANDS, key=edits)
    listed = [*(degrees - SHORTHANDS[shorthand]), *("*" + gone for gone in SHORTHANDS[shorthand] - degrees)]
    listed.sort(key=lambda degree: (degree_number(degree), degree))
    quality = f"{shorthand}({','.join(listed)})" if listed else shorthand
    if not bass:
        return f"{root}:{quality}"
    own_names = (degree for degree in degrees if semitones(degree) == bass and degree_number(degree) < 8)
    return f"{root}:{quality}/{min(own_names, default=DEGREE_NAMES[bass])}"


def _alteration(name: str) -> int:
    return name.count("#") - name.count("b")
