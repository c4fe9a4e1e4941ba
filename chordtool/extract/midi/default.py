"""The default chord analysis, in two passes. docs/midi.md describes it.

The first pass shows which parts play the harmony, where in the bar this piece changes chord, and which
changes it repeats. The second uses that. Costs and gains are in seconds of perfect fit.
"""

from functools import cache

import numpy as np

from chordtool.extract.midi.blocks import block_chords
from chordtool.extract.midi.chroma import frame_chroma, note_weights
from chordtool.extract.midi.frames import OFF_GRID, Frames, cut_frames
from chordtool.extract.midi.notes import Notes
from chordtool.extract.midi.piece import Piece
from chordtool.extract.midi.segmentation import best_spans
from chordtool.extract.midi.templates import CHORDS, FAMILIES, SCALES, TONES
from chordtool.harmony.labels import chord_label

CUT = 0.12  # the cost of opening a span
SAME_FAMILY = 0.06  # gained back if root and mode stay
STRONG_BEAT = 0.04  # gained back on a half bar, and twice on a bar line
HABIT = 0.05  # the worth of a factor of e in an attack's strength, a place's odds or a change's count
KEY_REACH = 20  # seconds on either side that decide the key
INVERTED = 0.6  # the share of a span's bass line that makes it an inversion


def default_chords(piece: Piece) -> tuple[np.ndarray, list[str]]:
    """The times at which chords start and the last one ends, and their labels."""
    notes, weights = piece.notes, note_weights(piece.notes)
    frames = cut_frames(notes, weights, piece.clock)
    chroma, bass = frame_chroma(notes, frames, weights, np.ones(len(weights)))
    keys, costs = _keys(frames.times, chroma), _cut_costs(frames)
    blocks, block_basses = block_chords(notes, frames, chroma, bass, keys)
    moves = SAME_FAMILY * np.eye(FAMILIES, dtype=np.float32)
    firsts, chords = best_spans(frames.times, chroma, bass, keys, costs, moves)

    chroma, bass = frame_chroma(notes, frames, weights, _trust(notes, frames.times[firsts], chords))
    changed = np.diff(chords % FAMILIES, prepend=-1) != 0
    costs -= _place_gains(frames.places, firsts[changed])
    moves += _move_gains(chords[changed & (chords >= 0)] % FAMILIES)
    firsts, chords = best_spans(frames.times, chroma, bass, keys, costs, moves)

    lengths = np.diff(firsts, append=len(chroma))
    basses = np.where(blocks >= 0, block_basses, np.repeat(_basses(bass, firsts, chords), lengths))
    chords = np.where(blocks >= 0, blocks, np.repeat(chords, lengths))
    firsts = np.flatnonzero(np.diff(chords * 12 + basses, prepend=-99))
    labels = list(map(_label, chords[firsts].tolist(), basses[firsts].tolist()))
    return np.append(frames.times[firsts], frames.times[-1]), labels


def _keys(times: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """For each frame, the major scale that holds the most of the notes around it."""
    so_far = np.vstack((np.zeros(12), chroma)).cumsum(axis=0)
    starts = times[:-1]
    around = (
        so_far[np.searchsorted(starts, starts + KEY_REACH)]
        - so_far[np.searchsorted(starts, starts - KEY_REACH)]
    )
    return (around @ SCALES.T).argmax(axis=1)


def _cut_costs(frames: Frames) -> np.ndarray:
    strong_beats = 1 * (frames.places == 0) + (frames.places % 4 == 0)
    return CUT - STRONG_BEAT * strong_beats - HABIT * np.log(frames.attacks / frames.attacks.mean() + 0.2)


def _trust(notes: Notes, starts: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """For each note, how well its part keeps to the chords. Melodies, solos and stray drums do not."""
    seconds = np.minimum(notes.ends - notes.starts, 1)
    under = chords[np.searchsorted(starts, notes.starts + seconds / 2, "right") - 1]
    parts = np.unique(notes.parts, return_inverse=True)[1]
    agreeing = np.bincount(parts, seconds * TONES[under, notes.pitches % 12])
    agreement = (agreeing + 1.5) / (np.bincount(parts, seconds) + 2)  # A part that says little is average.
    return (agreement**2)[parts]


def _place_gains(places: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """For each frame, from the odds of a change at its place in the bar. Off the grid, all are alike."""
    changed, seen = (np.bincount(some, minlength=OFF_GRID + 1) for some in (places[changes], places))
    odds = (changed + 0.6) / (seen - changed + 3.4)
    return HABIT * np.log(4 * odds)[places]


def _move_gains(families: np.ndarray) -> np.ndarray:
    """From how often each change is made, against the commonest change from that chord."""
    counts = (
        np.bincount(families[:-1] * FAMILIES + families[1:], minlength=FAMILIES**2).reshape(FAMILIES, -1) + 1
    )
    gains = HABIT * np.log(counts / np.sqrt(counts.max(axis=1, keepdims=True)))
    np.fill_diagonal(gains, 0)
    return gains


def _basses(bass: np.ndarray, firsts: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """Each span's bass: the note of its chord that the bass line opens on and keeps to, else the root."""
    totals, opening = np.add.reduceat(bass, firsts), bass[firsts].argmax(axis=1)
    kept = totals[np.arange(len(firsts)), opening] > INVERTED * totals.sum(axis=1)
    return np.where(kept & (TONES[chords, opening] > 0), opening, chords % 12)


@cache
def _label(number: int, bass: int) -> str:
    chord = CHORDS[number]
    return "N" if number < 0 else chord_label(chord._replace(bass=(bass - chord.root) % 12))
