"""Harte labels as a chord chart prints them: `A:min7/b3` is Am7/C."""

import re

from chordtool.harmony.chord import NOTE_NAMES
from chordtool.harmony.harte import note_above, pitch_class, semitones
from chordtool.harmony.labels import parse_label, try_harte

_SUFFIXES = {"maj": "", "maj6": "6", "hdim7": "m7b5", "minmaj7": "mMaj7", "1": "(no3,no5)"}
_USUAL_NAMES = {
    "sus4(b7)": "7sus4",
    "sus4(b7,9)": "9sus4",
    "aug(b7)": "7#5",
    "maj6(9)": "6/9",
    "min6(9)": "m6/9",
}


def chart_name(label: str) -> str:
    """A chord that a chart has no sure way to write keeps its label."""
    chord, _, bass = label.partition("/")
    root, _, quality = chord.partition(":")
    if label in ("N", "X"):
        return "N.C." if label == "N" else label
    shorthand, _, degrees = quality.removesuffix(")").partition("(")
    suffix = _SUFFIXES.get(shorthand, shorthand.replace("min", "m"))
    if degrees:
        if suffix.endswith("7") and degrees.endswith(",11,13"):  # As in G13b9.
            suffix, degrees = f"{suffix[:-1]}13", degrees.removesuffix(",11,13")
        degrees = re.sub(r"\*5,(?=[b#]5)|(?<=#5),\*5", "", degrees)
        listed = (
            f"add{each}" if each[0].isdigit() else each.replace("*b", "*").replace("*", "no")
            for each in degrees.split(",")
        )
        changes = ",".join(listed)
        is_plain = (
            "," not in changes
            and (changes.startswith("add") or suffix[-1:].isdigit())
            and "no" not in changes
        )
        suffix = _USUAL_NAMES.get(quality, suffix + (changes if is_plain else f"({changes})"))
    name = root + suffix + (f"/{_bass_note(root, bass)}" if bass and semitones(bass) else "")
    return name if try_harte(name) and parse_label(name) == parse_label(label) else label


def _bass_note(root: str, degree: str) -> str:
    """With at most one accidental."""
    note = note_above(root, degree)
    return note if len(note) < 3 else NOTE_NAMES[pitch_class(note)]
