"""Harte labels as a chord chart prints them: `A:min7/b3` is Am7/C."""

from chordtool.harmony.harte import degree_number, pitch_class, semitones

_LETTERS = "CDEFGAB"
_SUFFIXES = {"maj": "", "maj6": "6", "hdim7": "m7b5", "minmaj7": "mMaj7"}


def chart_name(label: str) -> str:
    chord, _, bass = label.partition("/")
    root, _, quality = chord.partition(":")
    if "(" in quality or quality == "1":  # A chart has no sure way to write these.
        return label
    name = root + _SUFFIXES.get(quality, quality.replace("min", "m"))
    return f"{name}/{_note_above(root, bass)}" if bass and semitones(bass) else name


def _note_above(root: str, degree: str) -> str:
    letter = _LETTERS[(_LETTERS.index(root[0]) + degree_number(degree) - 1) % 7]
    sharps = (pitch_class(root) + semitones(degree) - pitch_class(letter) + 6) % 12 - 6
    return letter + "#" * sharps + "b" * -sharps
