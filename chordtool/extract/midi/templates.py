"""The 120 chords that the default method chooses among, and what speaks for each.

Chord number n has root n % 12. Major and minor qualities alternate, so n % 24 is its family: root and mode.
"""

import numpy as np

from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord, rotate
from chordtool.harmony.distances import MAJOR_SCALE

FAMILIES = 24
# What each quality must gain in fit to be preferred to a major triad.
RARITY = {
    "maj": 0.0, "min": 0.025,
    "7": 0.02, "min7": 0.06,
    "maj7": 0.06, "dim": 0.14,
    "maj6": 0.1, "min6": 0.14,
    "aug": 0.14, "hdim7": 0.14,
}  # fmt: skip
FOURTH_NOTE = 1.2  # the weight of a seventh or sixth, against 1 for the triad's notes
OUT_OF_KEY = 0.015  # the cost of each note of a chord that is foreign to the key

CHORDS = [Chord(root, QUALITIES[quality]) for quality in RARITY for root in range(12)]


def _flags(masks: list[int]) -> np.ndarray:
    return (np.array(masks)[:, None] >> np.arange(12) & 1).astype(np.float32)


TONES = _flags([chord.pitches for chord in CHORDS])  # [chords, 12]
SCALES = _flags([rotate(MAJOR_SCALE, tonic) for tonic in range(12)])  # [keys, 12]
# [keys, chords]
PRIORS = (-np.repeat(list(RARITY.values()), 12) - OUT_OF_KEY * (1 - SCALES) @ TONES.T).astype(np.float32)
# [chords, 4]: root, third, fifth and fourth note, which for a triad is the root again and has no weight.
TONE_PITCHES = np.array(
    [(chord.root + np.resize(np.flatnonzero(_flags([chord.intervals])), 4)) % 12 for chord in CHORDS]
)
_FOURTHS = FOURTH_NOTE * (TONES.sum(axis=1) - 3)
# [chords, 2]: the weight of each note of the triad and of the fourth note, which make a unit vector.
TONE_WEIGHTS = np.column_stack((np.ones_like(_FOURTHS), _FOURTHS)) / np.sqrt(3 + _FOURTHS**2)[:, None]
