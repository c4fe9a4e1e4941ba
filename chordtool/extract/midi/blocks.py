"""Names block chords literally: where a piece is just chords, there is nothing to weigh."""

import numpy as np

from chordtool.extract.midi.frames import Frames
from chordtool.extract.midi.notes import Notes
from chordtool.extract.midi.templates import CHORDS, SCALES, TONES
from chordtool.harmony.chord import mask_of

_PLAIN_PIECE = 0.85  # the share of its attacks that are whole chords
_PLAIN_FRAME = 0.8  # the share of its sound that is the chord struck


def _chords_by_notes() -> np.ndarray:
    """[pitch-class mask, bass]: the chord with just those notes, or -1. The bass settles C6 or Am7."""
    table = np.full((4096, 12), -1, np.int8)
    for number, chord in reversed(list(enumerate(CHORDS))):
        table[chord.pitches] = number
    for number, chord in enumerate(CHORDS):
        table[chord.pitches, chord.root] = number
    for root in range(12):
        table[mask_of(root, root + 7)] = root
    return table


_CHORDS_BY_NOTES = _chords_by_notes()


def block_chords(
    notes: Notes, frames: Frames, chroma: np.ndarray, bass: np.ndarray, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's chord number and lowest pitch class. The number is -1 but for a block among blocks."""
    openers = np.flatnonzero(np.diff(frames.of_notes, prepend=-1))
    struck = frames.of_notes[openers]
    lowest = bass[struck].argmax(axis=1)
    masks = np.bitwise_or.reduceat(1 << notes.pitches % 12, openers)
    chords = _CHORDS_BY_NOTES[masks, lowest]
    open_fifths = (chords >= 0) & (np.bitwise_count(masks) == 2)
    chords[open_fifths & (SCALES[keys[struck], (chords + 4) % 12] == 0)] += 12  # Minor, by the key.
    if np.mean(chords >= 0) < _PLAIN_PIECE:
        chords[:] = -1
    latest = np.searchsorted(struck, np.arange(len(chroma)), "right") - 1
    chords = chords[latest]
    plain = (chroma * TONES[chords]).sum(axis=1) > _PLAIN_FRAME * chroma.sum(axis=1)
    return np.where(plain, chords, -1), lowest[latest]
