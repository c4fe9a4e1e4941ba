"""From any label, Harte's or typed, to a chord, and back."""

import re
from functools import lru_cache

from chordtool.errors import UsageError
from chordtool.harmony.chord import NOTE_NAMES, Chord, mask_of
from chordtool.harmony.harte import DEGREE_NAMES, SHORTHANDS, mask_of_degrees, read_harte, write_harte
from chordtool.harmony.spellings import from_german, from_solfege, plain_signs, respell, written_root
from chordtool.limits import MAX_LABEL_LENGTH, MAX_LABELS

_DEGREES_OF_MASK = {mask_of_degrees(degrees): degrees for degrees in SHORTHANDS.values()}
_COMMON_SUFFIXES = (
    *("m", "7", "m7", "maj7", "maj", "min", "min7", "6", "m6", "9", "m9", "maj9", "11", "13", "add9"),
    *("sus", "sus2", "sus4", "7sus4", "dim", "dim7", "aug", "m7b5", "7b9", "7#9", "major", "minor"),
)
_LEAST_LIKENESS = 0.6


class LabelError(UsageError):
    """Text that should name a chord does not."""

    @classmethod
    def naming(cls, text: str, suggestion: str | None) -> "LabelError":
        shown = text if len(text) <= 40 else text[:40] + "..."
        advice = f"did you mean '{suggestion}'?" if suggestion else "chords look like Am, F#m7b5 or Bb:maj7/3"
        return cls(f"'{shown}' is not a chord: {advice}")

    @classmethod
    def about(cls, text: str) -> "LabelError":
        return cls.naming(text, suggestion_for(text) if len(text) <= MAX_LABEL_LENGTH else None)


@lru_cache(MAX_LABELS)
def parse_label(text: str) -> Chord | None:
    """None for no chord and for an unknown one."""
    return read_harte(to_harte(text))


@lru_cache(MAX_LABELS)
def to_harte(text: str) -> str:
    """A label that mir_eval accepts: the text itself if it is one."""
    label = try_harte(text)
    if label is None:
        raise LabelError.about(text)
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
    degrees = _DEGREES_OF_MASK.get(chord.intervals) or _degrees(chord.intervals)
    return write_harte(NOTE_NAMES[chord.root], degrees, chord.bass)


def transposed_label(label: str, semitones: int) -> str:
    """A Harte label with its root moved up."""
    if not semitones or not (chord := parse_label(label)):
        return label
    return NOTE_NAMES[(chord.root + semitones) % 12] + label.removeprefix(written_root(label))


def _degrees(intervals: int) -> set[str]:
    """A note is named as a tension where the chord has the note that it would otherwise stand for."""

    def has(*steps: int) -> bool:
        return bool(intervals & mask_of(*steps))

    names = dict(enumerate(DEGREE_NAMES))
    names |= {1: "b9", 2: "9", 5: "11"} if has(3, 4) else {1: "b9", 2: "9"} if has(5) else {}
    names |= {3: "#9"} if has(4) else {}
    names |= {6: "#11", 8: "b13"} if has(7) else {8: "#5"}
    names |= {9: "13"} if has(10, 11) else {}
    return {name for step, name in names.items() if has(step)}


def nearest_suffix(suffix: str, least_likeness: float = _LEAST_LIKENESS) -> str:
    """The usual suffix that a mistyped one is most like; none if it is like none."""
    from difflib import get_close_matches

    known = [":" + name for name in SHORTHANDS] if suffix.startswith(":") else _COMMON_SUFFIXES
    if suffix.lower() in ("n", "n7"):  # The key beside m.
        return "m" + suffix[1:]
    return "".join(get_close_matches(suffix.lower(), known, 1, least_likeness))


def suggestion_for(text: str) -> str | None:
    """The chord that was surely meant, if there is one."""
    text = plain_signs(text).strip()
    name, slash, bass = text.partition("/")
    guesses = [from_solfege(text) or "", re.sub(r"^([A-Ga-g])B", lambda root: root[1].upper() + "b", text)]
    guesses += [from_german(text), text + ")", re.sub(r"\([A-Za-z ]{3,}\)$", "", text)]
    if (parts := re.fullmatch(r"([A-Ga-g][b#]?)(.{1,8})", name)) and (suffix := nearest_suffix(parts[2])):
        guesses.append(parts[1].capitalize() + suffix + slash + bass)
    return next(filter(try_harte, guesses), None)
