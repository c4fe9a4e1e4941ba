"""Moves chord changes onto the beats that librosa finds."""

import warnings
from functools import cache
from tempfile import TemporaryDirectory

import librosa
import numba
import numpy as np
from scipy.fft import rfft

from chordtool.extract.audio.signal import RATE, Signal, frames_of, listen
from chordtool.extract.audio.spans import Change
from chordtool.jit import cache_folder

# librosa's usual frame and hop, in seconds, at our rate.
_FRAME, _HOP = 1024, 256
_BANDS = 64
_FLOOR_DB = -50.0
_TEMPO_FRAMES = 5 * 60 * RATE // _HOP  # The tempo's autocorrelation takes 3 kB a frame.
_LEAST_FRAMES = 4 * RATE // _HOP  # librosa 1 fails on a clip shorter than two beats, at 30 a minute.


def find_beats(path: str) -> tuple[np.ndarray, float | None]:
    """The beats in seconds, and the tempo in beats a minute, or None where there is no pulse."""
    _give_librosa_a_cache()
    onsets = listen(path, _onset_strength).result
    with warnings.catch_warnings(action="ignore"):  # about signals shorter than its windows
        stretches = np.array_split(onsets, 1 + len(onsets) // _TEMPO_FRAMES)
        beats = [_beats_in(stretch) for stretch in stretches]
    starts = np.cumsum([0, *map(len, stretches[:-1])])
    times = np.concatenate([found + start for found, start in zip(beats, starts, strict=True)]) * _HOP / RATE
    if len(times) < 2:
        return times[:0], None
    # The mean of the regular gaps is finer than librosa's tempo, which is a whole number of hops.
    gaps = np.diff(times)
    usual = np.percentile(gaps, 50, method="nearest")
    return times, round(float(60 / gaps[np.abs(gaps / usual - 1) < 0.2].mean()), 1)


@cache
def _give_librosa_a_cache() -> TemporaryDirectory[str] | None:
    """Its kernels refuse to load where no folder is writable. The result is kept until the process ends."""
    if cache_folder() is not None:
        return None
    folder = TemporaryDirectory(prefix="chordtool-")
    numba.config.CACHE_DIR = folder.name  # type: ignore[attr-defined]
    return folder


def _beats_in(onsets: np.ndarray) -> np.ndarray:
    if len(onsets) < _LEAST_FRAMES:
        return np.empty(0, int)
    return librosa.beat.beat_track(onset_envelope=onsets, sr=RATE, hop_length=_HOP, trim=False)[1]


def _onset_strength(signal: Signal) -> np.ndarray:
    """librosa's measure, the median rise of the mel bands in decibels, without the whole signal in memory."""
    bands = librosa.filters.mel(sr=RATE, n_fft=_FRAME, n_mels=_BANDS).T
    window = np.hanning(_FRAME).astype(np.float32)
    strengths, before = [np.zeros(1)], np.full((1, _BANDS), _FLOOR_DB)
    for frames in frames_of(signal, _HOP, _FRAME // 2, _FRAME):
        power = np.abs(rfft(frames * window)) ** 2 @ bands
        levels = 10 * np.log10(np.maximum(power, 10 ** (_FLOOR_DB / 10)))
        strengths.append(np.median(np.maximum(np.diff(levels, axis=0, prepend=before), 0), axis=1))
        before = levels[-1:]
    return np.concatenate(strengths)


def snapped(changes: list[Change], beats: np.ndarray) -> list[Change]:
    """Each change but the first on its nearest beat, unless the pulse has stopped there."""
    if len(beats) == 0 or not changes:
        return changes
    times = np.array([time for time, _ in changes[1:]])
    nearest = beats[np.searchsorted((beats[1:] + beats[:-1]) / 2, times)]
    moved = np.where(np.abs(nearest - times) <= 0.75 * np.median(np.diff(beats)), nearest, times)
    return [(0.0, changes[0][1]), *zip(moved.tolist(), (label for _, label in changes[1:]), strict=True)]
