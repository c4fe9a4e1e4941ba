"""Turns ticks into seconds, and seconds into places in the bar."""

from dataclasses import dataclass

import numpy as np

from chordtool.errors import InputError
from chordtool.extract.midi.events import METER, TEMPO

_DEFAULT_TEMPO = 500_000  # microseconds a quarter note
_SLACK_SECONDS = 0.1  # by which a last note may ring into a bar that is not counted
_TEMPO_SAMPLES = 200
_FAR = 1e9  # quarter notes: carries the last tempo past any event that matters


@dataclass(frozen=True)
class Clock:
    """The tempo map as a line through points, and the time signatures. Lengths are in quarter notes."""

    ticks_per_quarter: float
    tempo_quarters: np.ndarray
    tempo_seconds: np.ndarray
    meter_starts: np.ndarray
    bar_lengths: np.ndarray
    beat_lengths: np.ndarray

    def seconds(self, quarters: np.ndarray) -> np.ndarray:
        return np.interp(quarters, self.tempo_quarters, self.tempo_seconds)

    def locate(self, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each time: quarters since the start, quarters since its bar line, and its beat's length."""
        quarters = np.interp(seconds, self.tempo_seconds, self.tempo_quarters)
        meter = np.searchsorted(self.meter_starts, quarters, "right") - 1
        in_bar = (quarters - self.meter_starts[meter]) % self.bar_lengths[meter]
        return quarters, in_bar, self.beat_lengths[meter]

    def bar_starts(self, seconds: float, most: int) -> np.ndarray:
        """Those before that time, in seconds, or none if there are more than `most`."""
        end = np.interp(seconds - _SLACK_SECONDS, self.tempo_seconds, self.tempo_quarters)
        spans = np.diff(np.minimum(self.meter_starts, end), append=end)
        counts = np.ceil(spans / self.bar_lengths - 1e-6)
        if not counts.sum() <= most:
            return np.empty(0)
        meters = np.repeat(np.arange(len(counts)), counts.astype(int))
        numbers = np.arange(len(meters)) - np.searchsorted(meters, meters)
        return self.seconds(self.meter_starts[meters] + numbers * self.bar_lengths[meters])

    def usual_tempo(self, seconds: float) -> float:
        """The median, over the time up to then, of the beats a minute. A beat of 6/8 is a dotted quarter."""
        times = np.linspace(0, seconds, _TEMPO_SAMPLES)
        quarters, _, beats = self.locate(times)
        return round(float(np.median(60 * np.diff(quarters) / np.diff(times) / beats[1:])), 1)


def make_clock(events: np.ndarray, division: int, path: str) -> Clock:
    tempos, meters = _in_order(events, TEMPO), _in_order(events, METER)
    ticks_per_quarter: float = division
    if division & 0x8000:  # SMPTE: frames a second, and ticks a frame. Tempo events then change nothing.
        frames = 256 - (division >> 8)
        ticks_per_second = (30_000 / 1001 if frames == 29 else frames) * (division & 255)
        ticks_per_quarter, tempos = ticks_per_second * _DEFAULT_TEMPO / 1e6, tempos[:0]
    if ticks_per_quarter == 0:
        raise InputError(path, "the MIDI header gives a time resolution of 0")

    quarters = np.concatenate(([0], tempos["tick"] / ticks_per_quarter))
    quarters = np.append(quarters, quarters[-1] + _FAR)
    seconds = np.cumsum(np.diff(quarters) * np.append(_DEFAULT_TEMPO, tempos["value"]) / 1e6)
    counts, units = np.append(4, meters["key"]), 4 / 2.0 ** np.append(2, meters["value"])
    compound = (counts % 3 == 0) & (units < 1)
    return Clock(
        ticks_per_quarter,
        quarters,
        np.append(0, seconds),
        np.append(0, meters["tick"] / ticks_per_quarter),
        counts * units,
        np.where(compound, 3 * units, np.minimum(units, 1)),
    )


def _in_order(events: np.ndarray, kind: int) -> np.ndarray:
    chosen = events[events["kind"] == kind]
    return chosen[np.argsort(chosen["tick"], kind="stable")]
