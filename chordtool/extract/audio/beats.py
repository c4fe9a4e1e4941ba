"""Finds a recording's beats, after Ellis (2007), and moves chord changes onto them."""

from functools import cache

import numpy as np
from scipy.fft import irfft, rfft

from chordtool.extract.audio.changes import ChordChange
from chordtool.extract.audio.signal import RATE, Signal, analyse_recording, frames_of
from chordtool.jit import kernel

_FRAME, _HOP = 1024, 256
_FRAMES_A_SECOND = RATE / _HOP
_BANDS = 64
_MEL_CORNER_HZ = 700
_FLOOR_DB = -35.0
_STRETCH_FRAMES = 5 * 60 * RATE // _HOP  # The tempo is chosen anew for each stretch.
_LEAST_FRAMES = 4 * RATE // _HOP
_TEMPO_WINDOW_FRAMES = 8 * RATE // _HOP
_SLOWEST, _USUAL, _FASTEST = 30, 120, 320  # beats a minute
_TIGHTNESS = 100  # Ellis's cost of a gap between beats, for each squared log of its ratio to the period
_REGULAR_GAP = 0.2  # how far from the median a gap may be, and count towards the tempo


def find_beats(path: str) -> tuple[np.ndarray, float | None]:
    """The beats in seconds, and the tempo in beats a minute, or None where there is no pulse."""
    onsets = analyse_recording(path, onset_strength).result
    stretches = np.array_split(np.arange(len(onsets)), 1 + len(onsets) // _STRETCH_FRAMES)
    times = np.concatenate([frames[track_beats(onsets[frames])] for frames in stretches]) / _FRAMES_A_SECOND
    if len(times) < 2:
        return times[:0], None
    # The mean of the regular gaps is finer than the period, which is a whole number of frames.
    gaps = np.diff(times)
    usual = np.percentile(gaps, 50, method="nearest")
    return times, round(float(60 / gaps[np.abs(gaps / usual - 1) < _REGULAR_GAP].mean()), 1)


def onset_strength(signal: Signal) -> np.ndarray:
    """For each frame, the median rise of the mel bands in decibels."""
    window = np.hanning(_FRAME).astype(np.float32)
    strengths, before = [np.zeros(1)], np.full((1, _BANDS), _FLOOR_DB)
    for frames in frames_of(signal, _HOP, _FRAME // 2, _FRAME):
        power = np.abs(rfft(frames * window)) ** 2 @ _mel_bands()
        levels = 10 * np.log10(np.maximum(power, 10 ** (_FLOOR_DB / 10)))
        strengths.append(np.median(np.maximum(np.diff(levels, axis=0, prepend=before), 0), axis=1))
        before = levels[-1:]
    return np.concatenate(strengths)


@cache
def _mel_bands() -> np.ndarray:
    """[FFT bins, bands]: triangles that each sum to 1."""
    mels = np.log1p(np.linspace(0, RATE / 2, _FRAME // 2 + 1) / _MEL_CORNER_HZ)
    places = mels[:, None] / mels[-1] * (_BANDS + 1)
    triangles = np.maximum(1 - np.abs(places - np.arange(1, _BANDS + 1)), 0)
    return (triangles / triangles.sum(axis=0)).astype(np.float32)


def track_beats(onsets: np.ndarray) -> np.ndarray:
    """The frames of the beats: those that best combine strong onsets with one steady period."""
    if len(onsets) < _LEAST_FRAMES or not onsets.std():
        return np.empty(0, np.int64)
    period = _beat_period(onsets)
    reach = np.arange(-period, period + 1)
    smoothed = np.convolve(onsets / onsets.std(), np.exp(-0.5 * (32 * reach / period) ** 2))
    return _best_beats(smoothed[period:-period], period)


def _beat_period(onsets: np.ndarray) -> int:
    """In frames: the lag of greatest local autocorrelation, under a prior one octave wide."""
    window = np.hanning(_TEMPO_WINDOW_FRAMES)
    batches = frames_of([onsets], len(window) // 8, len(window) // 2, len(window))
    correlations = irfft(np.abs(rfft(np.concatenate(list(batches)) * window, 2 * len(window))) ** 2)
    lags = np.arange(int(60 * _FRAMES_A_SECOND / _FASTEST) + 1, int(60 * _FRAMES_A_SECOND / _SLOWEST))
    strengths = (correlations[:, lags] / np.maximum(correlations[:, :1], 1e-12)).mean(axis=0)
    prior = np.exp(-0.5 * np.log2(60 * _FRAMES_A_SECOND / lags / _USUAL) ** 2)
    return int(lags[np.argmax(strengths * prior)])


@kernel
def _best_beats(strengths: np.ndarray, period: int) -> np.ndarray:
    gaps = np.arange(period // 2, 2 * period + 1)
    costs = _TIGHTNESS * np.log(gaps / period) ** 2
    totals, previous = strengths.copy(), np.full(len(strengths), -1)
    for frame in range(len(strengths)):
        for index, gap in enumerate(gaps):
            if gap <= frame and strengths[frame] + totals[frame - gap] - costs[index] > totals[frame]:
                totals[frame] = strengths[frame] + totals[frame - gap] - costs[index]
                previous[frame] = frame - gap
    beats = [np.argmax(totals)]
    while previous[beats[-1]] >= 0:
        beats.append(previous[beats[-1]])
    return np.array(beats[::-1])


def snapped(changes: list[ChordChange], beats: np.ndarray) -> list[ChordChange]:
    """Each change but the first on its nearest beat, unless the pulse has stopped there."""
    if len(beats) == 0 or not changes:
        return changes
    times = np.array([time for time, _ in changes[1:]])
    nearest = beats[np.searchsorted((beats[1:] + beats[:-1]) / 2, times)]
    moved = np.where(np.abs(nearest - times) <= 0.75 * np.median(np.diff(beats)), nearest, times)
    return [(0.0, changes[0][1]), *zip(moved.tolist(), (label for _, label in changes[1:]), strict=True)]
