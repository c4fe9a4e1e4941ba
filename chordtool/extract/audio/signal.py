"""The one signal that both engines analyse: mono, at 11,025 Hz, in phase and loud enough."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from chordtool.extract.audio.decoding import open_recording

RATE = 11_025
FRAME = 4096  # samples in one spectrum

_QUIET_RMS = 0.02
_NORMAL_RMS = 0.1
_OPPOSED = -0.1  # A channel that correlates less than this with the loudest is wired the wrong way round.

Result = TypeVar("Result")
Signal = Iterable[np.ndarray]  # float32 blocks of any length


class Analysis(NamedTuple, Generic[Result]):
    result: Result
    seconds: float
    tags: dict[str, Any]


@dataclass
class _Mixer:
    """Averages channels, and meanwhile measures whether a plain average was right."""

    weights: dict[int, np.ndarray] = field(default_factory=dict)  # by channel count
    products: dict[int, np.ndarray] = field(default_factory=dict)  # of each pair of channels, summed
    count: int = 0

    def mix(self, samples: np.ndarray) -> np.ndarray:
        channels = len(samples)
        probe = samples[:, ::13].astype(np.float64)
        self.products[channels] = self.products.get(channels, 0) + probe @ probe.T
        self.count += probe.shape[1]
        return self.weights.get(channels, np.full(channels, 1 / channels, np.float32)) @ samples

    def corrected(self) -> "_Mixer | None":
        """A mixer that undoes opposite phase and an abnormal level, or None if there is neither."""
        weights = {channels: _signs(products) / channels for channels, products in self.products.items()}
        energy = sum(weights[count] @ products @ weights[count] for count, products in self.products.items())
        rms = np.sqrt(max(energy, 0) / self.count)
        gain = _NORMAL_RMS / rms if 1e-12 < rms < _QUIET_RMS or rms > 1 else 1
        if gain == 1 and all(row.min() > 0 for row in weights.values()):
            return None
        return _Mixer({channels: (row * gain).astype(np.float32) for channels, row in weights.items()})


def _signs(products: np.ndarray) -> np.ndarray:
    levels = np.sqrt(products.diagonal())
    loudest = levels.argmax()
    return np.where(products[loudest] < _OPPOSED * levels * levels[loudest], -1.0, 1.0)


def analyse_recording(path: str, analyse: Callable[[Signal], Result]) -> Analysis[Result]:
    """`analyse` on the file's signal. The rare file that needs a correction is decoded a second time."""
    with open_recording(path) as recording:
        recording.check_length()
    mixer = _Mixer()
    analysis = _analyse_mixed(mixer, path, analyse)
    corrected = mixer.corrected()
    return analysis if corrected is None else _analyse_mixed(corrected, path, analyse)


def _analyse_mixed(mixer: _Mixer, path: str, analyse: Callable[[Signal], Result]) -> Analysis[Result]:
    with open_recording(path) as recording:
        tags = recording.tags()
        result = analyse(_resampled(recording.blocks(), mixer))
        return Analysis(result, recording.seconds, tags)


def _resampled(blocks: Iterable[tuple[int, np.ndarray]], mixer: _Mixer) -> Signal:
    for rate, stretch in groupby(blocks, lambda block: block[0]):
        resampler = soxr.ResampleStream(rate, RATE, 1, quality="MQ")
        for _, samples in stretch:
            yield resampler.resample_chunk(mixer.mix(samples))
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def frames_of(signal: Signal, hop: int, lead: int = 0, length: int = FRAME) -> Iterator[np.ndarray]:
    """Batches of float32[frames, length]: one frame for each hop of the signal, from `lead` before it."""
    pending = np.zeros(lead, np.float32)
    for block in signal:
        pending = np.concatenate((pending, block))
        if len(pending) >= length:
            frames = sliding_window_view(pending, length)[::hop]
            pending = pending[len(frames) * hop :]
            yield frames
    if len(pending) > lead:
        yield sliding_window_view(np.pad(pending, (0, length)), length)[: len(pending) - lead : hop]
