"""NNLS chroma, after Mauch and Dixon (ISMIR 2010).

Chroma is float32[frames, 24]: 12 bass then 12 treble pitch classes, each from A, as the NNLS Chroma plugin's
`bothchroma`. Frame i describes the time from i * FRAME_SECONDS to the next frame.
"""

from functools import cache

import numpy as np
from scipy.fft import rfft

from chordtool.extract.audio.signal import FRAME, RATE, Signal, frames_of
from chordtool.harmony.traces import STEP_SECONDS
from chordtool.jit import kernel

HOP = 1024
FRAME_SECONDS = HOP / RATE

_LEAD = FRAME // 2 - HOP // 4  # Centres a frame as the mean of two of the plugin's is centred.
_BINS = 256  # three a semitone
_LOWEST_PITCH = 20  # MIDI, of bin 0
_NOTES = 84  # from A0
_BASS_NOTES = 37
_HARMONICS = 20
_HARMONIC_DECAY = 0.7
_WHITENING_BINS = 19
_ROLL_ON = 0.01  # This share of the energy, from the lowest frequency up, is taken for rumble.
_SILENT_MAGNITUDE = 0.5
_SWEEPS = 6
_A_TO_C = 3  # semitones
_TUNING_FRAMES = 20 * 60 * RATE // HOP  # A longer file is tuned, and held in memory, one stretch at a time.


def chroma_of(signal: Signal) -> np.ndarray:
    done, held = [np.empty((0, 24), np.float32)], 0
    spectra: list[np.ndarray] = []
    for frames in frames_of(signal, HOP, lead=_LEAD):
        if held >= _TUNING_FRAMES:
            done.append(_fold(np.concatenate(spectra)))
            spectra, held = [], 0
        spectra.append(log_spectra(frames))
        held += len(frames)
    if spectra:
        done.append(_fold(np.concatenate(spectra)))
    return np.concatenate(done)


def step_profiles(chroma: np.ndarray) -> np.ndarray:
    """[steps, 24]: the frames summed over each step of a trace, with both halves from C."""
    steps = ((np.arange(len(chroma)) + 0.5) * FRAME_SECONDS / STEP_SECONDS).astype(np.int64)
    sums = np.add.reduceat(chroma, np.flatnonzero(np.diff(steps, prepend=-1)))
    return np.roll(sums.reshape(-1, 2, 12), -_A_TO_C, axis=2).reshape(-1, 24)


def log_spectra(frames: np.ndarray) -> np.ndarray:
    """float32[frames, 256] of magnitudes on a scale of pitch."""
    return _to_pitch_scale(np.abs(rfft(frames * _hann(FRAME), overwrite_x=True)), *_pitch_filters())


def _fold(spectra: np.ndarray) -> np.ndarray:
    profiles = _note_profiles()
    notes = _least_squares(_whitened(_tuned(spectra)) @ profiles, profiles.T @ profiles)
    return notes @ _pitch_class_weights()


def _raised_cosine(distance: np.ndarray) -> np.ndarray:
    return np.where(np.abs(distance) < 1, 0.5 + 0.5 * np.cos(np.pi * distance), 0)


@cache
def _hann(length: int) -> np.ndarray:
    return _raised_cosine(np.arange(length) * 2 / length - 1).astype(np.float32)


@cache
def _pitch_filters() -> tuple[np.ndarray, np.ndarray]:
    """Each pitch bin's first FFT bin, and its weights from there: the mean of the interpolated spectrum."""
    offsets = np.linspace(-1, 1, 129)
    pitches = _LOWEST_PITCH + (np.arange(_BINS)[:, None] + offsets) / 3
    places = 440 * 2 ** ((pitches - 69) / 12) * FRAME / RATE
    first = places[:, 0].astype(np.int64)
    below, shares = places.astype(np.int64), _raised_cosine(offsets) / _raised_cosine(offsets).sum()
    weights = np.zeros((_BINS, 56), np.float32)
    for fft_bins in (below, below + 1):
        at = np.arange(_BINS)[:, None], fft_bins - first[:, None]
        np.add.at(weights, at, shares * _raised_cosine(places - fft_bins))
    return first, weights


@kernel(fastmath=True)
def _to_pitch_scale(magnitudes: np.ndarray, first: np.ndarray, weights: np.ndarray) -> np.ndarray:
    spectra = np.zeros((len(magnitudes), _BINS), np.float32)
    for frame in range(len(magnitudes)):
        row, energy, audible = magnitudes[frame], np.float32(0), 0
        for index in range(len(row)):
            energy += row[index] * row[index]
            audible += row[index] >= _SILENT_MAGNITUDE
        if not audible:
            continue
        rumble = energy * _ROLL_ON - row[0] ** 2 - row[1] ** 2
        for index in range(2, len(row)):
            rumble -= row[index] ** 2
            if rumble < 0:
                break
            row[index - 2] = 0
        for pitch in range(_BINS):
            reach, total = row[first[pitch] :], np.float32(0)
            for index in range(weights.shape[1]):
                total += weights[pitch, index] * reach[index]
            spectra[frame, pitch] = total
    return spectra


def _tuned(spectra: np.ndarray) -> np.ndarray:
    """Shifted so that notes fall on every third bin. The phase of that period is the tuning."""
    phase = np.angle(spectra.sum(axis=0, dtype=np.float64) @ np.exp(2j * np.pi * np.arange(_BINS) / 3))
    whole, part = divmod(float(phase) * 3 / (2 * np.pi), 1)
    below = np.arange(2, _BINS - 3) + int(whole)
    tuned = np.zeros_like(spectra)
    tuned[:, 2:-3] = (1 - part) * spectra[:, below] + part * spectra[:, below + 1]
    return tuned


def _whitened(spectra: np.ndarray) -> np.ndarray:
    """How far each bin stands above its neighbours, in their standard deviations."""
    peaks = spectra - spectra @ _running_mean()
    deviation = np.sqrt(np.square(peaks) @ _running_mean())
    return np.maximum(peaks, 0) / np.maximum(deviation, 1e-12)


@cache
def _running_mean() -> np.ndarray:
    """[bins, bins]: a Hamming window that stops moving at the ends."""
    half, window = _WHITENING_BINS // 2, np.hamming(_WHITENING_BINS)
    matrix = np.zeros((_BINS, _BINS), np.float32)
    for index, centre in enumerate(np.arange(_BINS).clip(half, _BINS - 1 - half)):
        matrix[centre - half : centre + half + 1, index] = window / window.sum()
    return matrix


@cache
def _note_profiles() -> np.ndarray:
    """[bins, notes]: the spectrum expected of each note."""
    harmonics = np.arange(_HARMONICS)
    centres = 3 * (np.arange(_NOTES)[:, None] + 1) + 36 * np.log2(harmonics + 1)
    peaks = _raised_cosine((np.arange(_BINS)[:, None, None] - centres) / 1.5)
    return (peaks @ _HARMONIC_DECAY**harmonics).astype(np.float32)


@kernel(fastmath=True)
def _least_squares(targets: np.ndarray, gram: np.ndarray) -> np.ndarray:
    """Non-negative least squares by coordinate descent, each frame starting from the one before."""
    notes = np.zeros_like(targets)
    levels = np.zeros(_NOTES, np.float32)
    explained = np.zeros(_NOTES, np.float32)  # gram @ levels
    for frame in range(len(targets)):
        if targets[frame].max() == 0:
            levels[:] = explained[:] = 0
            continue
        for _ in range(_SWEEPS):
            for note in range(_NOTES):
                step = max((targets[frame, note] - explained[note]) / gram[note, note], -levels[note])
                if step != 0:
                    levels[note] += step
                    for other in range(_NOTES):
                        explained[other] += step * gram[note, other]
        notes[frame] = levels
    return notes


@cache
def _pitch_class_weights() -> np.ndarray:
    """[notes, 24]: a Hann window over the low notes for the bass, and one over all for the treble."""
    notes = np.arange(_NOTES)
    weights = np.zeros((_NOTES, 24), np.float32)
    for column, count in ((0, _BASS_NOTES), (12, _NOTES)):
        weights[notes, column + notes % 12] = _raised_cosine((notes + 0.5) * 2 / count - 1)
    return weights
