"""A chord is a root, a set of intervals and a bass.

Pitch classes count semitones from C. Sets of them are 12-bit masks, bit 0 being C or the root.
No chord (`N`) and an unknown one (`X`) have no Chord: functions give None for them.
"""

from typing import NamedTuple

NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


def mask_of(*semitones: int) -> int:
    return sum({1 << semitone % 12 for semitone in semitones})


def rotate(mask: int, semitones: int) -> int:
    semitones %= 12
    return (mask << semitones | mask >> 12 - semitones) & 0xFFF


class Chord(NamedTuple):
    root: int
    intervals: int  # above the root; a bass that is foreign to the chord is not among them
    bass: int = 0  # semitones above the root

    @property
    def pitches(self) -> int:
        """The pitch classes that sound, the bass included."""
        return rotate(self.intervals | 1 << self.bass, self.root)

    @property
    def is_minor(self) -> bool:
        """Whether it has a minor third and no major one."""
        return self.intervals & mask_of(3, 4) == mask_of(3)

    @property
    def is_diminished(self) -> bool:
        return self.is_minor and self.intervals & mask_of(6, 7) == mask_of(6)

    def transposed(self, semitones: int) -> "Chord":
        return Chord((self.root + semitones) % 12, self.intervals, self.bass)
