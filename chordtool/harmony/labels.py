"""From any label, Harte's or typed, to a chord, and back."""

import re
from functools import lru_cache

from chordtool.errors import UsageError
from chordtool.harmony.chord import NOTE_NAMES, Chord
from chordtool.harmony.harte import DEGREE_NAMES, SHORTHANDS, mask_of_degrees, read_harte, write_harte
from chordtool.harmony.spellings import plain_signs, respell
from chordtool.limits import MAX_LABEL_LENGTH, MAX_LABELS

_DEGREES_OF_MASK = {mask_of_degrees(degrees): degrees for degrees in SHORTHANDS.values()}
_COMMON_SUFFIXES = (
    *("m", "7", "m7", "maj7", "maj", "min", "min7", "6", "m6", "9", "m9", "maj9", "11", "13", "add9"),
    *("sus", "sus2", "sus4", "7sus4", "dim", "dim7", "aug", "m7b5", "7b9", "7#9", "major", "minor"),
)
_FOREIGN_ROOTS = {"h": "B", "do": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}


class LabelError(UsageError):
    """Text that should name a chord does not."""

    @classmethod
    def naming(cls, text: str, suggestion: str | None) -> "LabelError":
        shown = text if len(text) <= 40 else text[:40] + "..."
        advice = f"did you mean '{suggestion}'?" if suggestion else "chords look like Am, F#m7b5 or Bb:maj7/3"
        return cls(f"'{shown}' is not a chord: {advice}")


@lru_cache(MAX_LABELS)
def parse_label(text: str) -> Chord | None:
    """None for no chord and for an unknown one."""
    return read_harte(to_harte(text))


@lru_cache(MAX_LABELS)
def to_harte(text: str) -> str:
    """A label that mir_eval accepts: the text itself if it is one."""
    label = try_harte(text)
    if label is None:
        raise LabelError.naming(text, _suggest(text) if len(text) <= MAX_LABEL_LENGTH else None)
    return label


def try_harte(text: str) -> str | None:
    """As `to_harte`, but None for text that is no label."""
    return _harte(text) if len(text) <= MAX_LABEL_LENGTH else None


@lru_cache(MAX_LABELS)
def _harte(text: str) -> str | None:
    label = text if read_harte(text) else respell(text)
    return label if label and len(label) <= MAX_LABEL_LENGTH else None


@lru_cache(MAX_LABELS)
def chord_label(chord: Chord) -> str:
    degrees = _DEGREES_OF_MASK.get(chord.intervals) or {
        name for step, name in enumerate(DEGREE_NAMES) if chord.intervals >> step & 1
    }
    return write_harte(NOTE_NAMES[chord.root], degrees, chord.bass)


def nearest_suffix(suffix: str) -> str:
    """The usual suffix that a mistyped one is most like; none if it is like none."""
    from difflib import get_close_matches

    known = [":" + name for name in SHORTHANDS] if suffix.startswith(":") else _COMMON_SUFFIXES
    if suffix.lower() in ("n", "n7"):  # The key beside m.
        return "m" + suffix[1:]
    return "".join(get_close_matches(suffix.lower(), known, 1, 0.5))


def _suggest(text: str) -> str | None:
    text = plain_signs(text).strip()
    name, _, bass = text.partition("/")
    guesses = [
        re.sub(f"(?ai)^({'|'.join(_FOREIGN_ROOTS)})", lambda root: _FOREIGN_ROOTS[root[0].lower()], text),
        re.sub(r"^([A-Ga-g])B", lambda root: root[1].upper() + "b", text),
        re.sub(r"^([A-G])is", r"\1#", text),
        re.sub(r"^([A-G])e?s(?!u)", r"\1b", text),
        text.replace("/H", "/B"),
        text + ")",
        name,
    ]
    if parts := re.fullmatch(r"([A-Ga-g][b#]?)(.{0,8})", name):
        mended = parts[1].capitalize() + nearest_suffix(parts[2])
        guesses += [f"{mended}/{bass}", mended]
    return next(filter(try_harte, guesses), None)
