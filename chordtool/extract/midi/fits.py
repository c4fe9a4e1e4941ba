"""How well each chord fits each span of frames.

A span is judged as a whole rather than frame by frame, so an arpeggio counts as the chord that it spells.
Each inner loop runs along the spans' first frames in a function of its own, or it would not be vectorised.
"""

import numpy as np

from chordtool.extract.midi.templates import FAMILIES, PRIORS, TONE_PITCHES, TONE_WEIGHTS
from chordtool.jit import kernel

ROOT_IN_BASS, INVERSION = 0.3, 0.12  # the gain from a bass line wholly on the root, or on the third or fifth
OPENING = 0.3  # the share of a span's bass evidence that its first frame gives
_TINY = np.float32(1e-20)


@kernel(fastmath=True)
def fit_spans(
    chroma: np.ndarray, bass: np.ndarray, keys: np.ndarray, fits: np.ndarray, variants: np.ndarray
) -> None:
    """Fills `fits[frames - 1, first frame, family]` and `variants[frames - 1, family, first frame]`.

    The spans start at the frames that `keys` has; `chroma` and `bass` may go on beyond them.
    """
    count, longest = len(keys), len(fits)
    rows, bass_rows = _rows(chroma, count + longest), _rows(bass, count + longest)
    priors = np.ascontiguousarray(PRIORS[keys].T)
    sums, bass_sums = np.zeros((13, count), np.float32), np.zeros((13, count), np.float32)
    notes, line = np.empty((12, count), np.float32), np.empty((12, count), np.float32)
    top = np.empty(count, np.float32)
    for extra in range(longest):
        for row in range(13):
            _add(sums[row], rows[row, extra:])
            _add(bass_sums[row], bass_rows[row, extra:])
        for pitch in range(12):
            _root_shares(notes[pitch], sums[pitch], sums[12])
            _bass_shares(
                line[pitch], bass_sums[pitch], bass_sums[12], bass_rows[pitch], bass_rows[12], extra + 1
            )
        for family in range(FAMILIES):
            top[:] = -1
            for chord in range(family, len(priors), FAMILIES):
                _try_chord(top, variants[extra, family], chord, notes, priors[chord])
            _add_bass(top, family, line)
            for span in range(count):
                fits[extra, span, family] = top[span]


@kernel
def _rows(frames: np.ndarray, length: int) -> np.ndarray:
    """A row for each pitch class and one for their total, padded with silence to the length."""
    rows = np.zeros((13, length), np.float32)
    rows[12] = _TINY
    for frame in range(min(length, len(frames))):
        for pitch in range(12):
            rows[pitch, frame] = frames[frame, pitch]
            rows[12, frame] += frames[frame, pitch]
    return rows


@kernel
def _add(sums: np.ndarray, values: np.ndarray) -> None:
    for span in range(len(sums)):
        sums[span] += values[span]


@kernel(fastmath=True)
def _root_shares(shares: np.ndarray, sums: np.ndarray, totals: np.ndarray) -> None:
    """Square roots keep a doubled note from drowning the rest, and make the twelve a unit vector."""
    for span in range(len(shares)):
        shares[span] = np.sqrt(sums[span] / totals[span])


@kernel(fastmath=True)
def _bass_shares(
    shares: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
    firsts: np.ndarray,
    first_totals: np.ndarray,
    frames: int,
) -> None:
    # An opening with hardly any bass says little, whatever its lowest note.
    least_opening = np.float32(0.1 / frames)
    for span in range(len(shares)):
        throughout = sums[span] / totals[span]
        at_first = firsts[span] / (first_totals[span] + least_opening * totals[span])
        shares[span] = throughout + np.float32(OPENING) * (at_first - throughout)


@kernel(fastmath=True)
def _try_chord(
    top: np.ndarray, variants: np.ndarray, chord: int, notes: np.ndarray, priors: np.ndarray
) -> None:
    root, third, fifth, fourth = TONE_PITCHES[chord]
    triad_weight, fourth_weight = TONE_WEIGHTS[chord, 0], TONE_WEIGHTS[chord, 1]
    variant = np.uint8(chord // FAMILIES)
    for span in range(len(top)):
        fit = priors[span] + fourth_weight * notes[fourth, span]
        fit += triad_weight * (notes[root, span] + notes[third, span] + notes[fifth, span])
        best, chosen = top[span], variants[span]
        top[span], variants[span] = max(fit, best), variant if fit > best else chosen


@kernel(fastmath=True)
def _add_bass(top: np.ndarray, family: int, line: np.ndarray) -> None:
    root, third, fifth, _ = TONE_PITCHES[family]
    for span in range(len(top)):
        inverted = line[third, span] + line[fifth, span]
        top[span] += np.float32(ROOT_IN_BASS) * line[root, span] + np.float32(INVERSION) * inverted
