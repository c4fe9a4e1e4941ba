"""Harte labels as a chord chart prints them: `A:min7/b3` is Am7/C."""

from chordtool.harmony.harte import degree_number, pitch_class, semitones

_LETTERS = "CDEFGAB"
_SUFFIXES = {"maj": "", "maj6": "6", "hdim7": "m7b5", "minmaj7": "mMaj7"}


def chart_name(label: str) -> str:
    chord, _, bass = label.partition("/")
    root, _, quality = chord.partition(":")
    shorthand, bracket, degrees = quality.partition("(")
    if bracket and (not shorthand or "*" in degrees or not shorthand[-1].isdigit()):
        return label  # `C:(1,3)` or `C:maj(9)` would read as another chord.
    name = root + _SUFFIXES.get(shorthand, shorthand.replace("min", "m")) + bracket + degrees
    return f"{name}/{_note_above(root, bass)}" if bass and semitones(bass) else name


def _note_above(root: str, degree: str) -> str:
    letter = _LETTERS[(_LETTERS.index(root[0]) + degree_number(degree) - 1) % 7]
    sharps = (pitch_class(root) + semitones(degree) - pitch_class(letter) + 6) % 12 - 6
    return letter + "#" * sharps + "b" * -sharps
