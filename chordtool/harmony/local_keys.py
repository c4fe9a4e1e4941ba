"""Finds a song's key at each place, and how sure that is. docs/keys.md gives the method and its accuracy.

A key is its tonic, plus 12 if it is minor.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chordtool.harmony.key_features import FEATURE_ROWS, key_features
from chordtool.jit import kernel

MODEL_FILE = Path(__file__).with_name("key_model.npz")
KEYS = 24
SHEET_UNIT_SECONDS = 2  # for which a chord sheet's unit of time is taken
_MODULATION_COST = 40  # in the natural log of the likelihood, which each second adds to
_LONGEST_COUNTED_SECONDS, _SHORTEST_SECONDS = 8, 0.001
_STATED_LOG_ODDS = 8
_MOST_MISFIT = (
    0.7  # in log-likelihood a chord, behind the best key. A chart's key under a capo is further off
)
_FIXED_POINT = 64

# A stretch of a song in one key. The chances are those of its tonic, in either mode, and of its relative key.
AREA = np.dtype([("first_chord", "i4"), ("key", "i4"), ("tonic_chance", "f4"), ("relative_chance", "f4")])


class KeyModel(NamedTuple):
    profiles: (
        np.ndarray
    )  # [triad, key]: the log of the share of time that a key gives a triad, in fixed point
    weights: np.ndarray  # [feature row, pitch class, key]

    @classmethod
    def of(cls, profiles: np.ndarray, weights: np.ndarray) -> "KeyModel":
        """From arrays for the tonic C, each [mode, row, pitch class]."""
        profiles, weights = (
            np.stack([np.roll(mode, tonic, axis=1) for mode in on_c for tonic in range(12)], axis=2)
            for on_c in (profiles, weights)
        )
        return cls(
            np.rint(_FIXED_POINT * profiles).astype(np.int32).reshape(-1, KEYS), weights.astype(np.float32)
        )


class SongChords(NamedTuple):
    """Some songs' chords as flat arrays, with the key that each song's `key` field gives, or -1."""

    offsets: np.ndarray
    codes: np.ndarray  # into `parts`
    starts: np.ndarray  # milliseconds
    ends: np.ndarray
    parts: np.ndarray  # `label_parts`
    timed: np.ndarray
    given_keys: np.ndarray
    is_estimate: np.ndarray  # whether the given key is marked as found by chordtool


@cache
def shipped_key_model() -> KeyModel:
    return KeyModel.of(**np.load(MODEL_FILE))


@kernel(inline="always")
def relative_key(key: int) -> int:
    return (key + 3) % 12 if key >= 12 else 12 + (key + 9) % 12


@kernel
def find_areas(songs: SongChords, model: KeyModel, first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """The areas of these rows in order, and how many each has. A song's first one starts at its chord 0."""
    offsets = songs.offsets
    stop = min(stop, len(songs.timed))
    most = np.diff(offsets[first : stop + 1]).max() if stop > first else 0
    areas, counts = np.empty(offsets[stop] - offsets[first], AREA), np.zeros(stop - first, np.int64)
    parts, seconds, places = np.empty((most, 3), np.int64), np.empty(most), np.empty(most, np.int64)
    totals, shares = np.empty((most + 1, KEYS), np.int32), np.empty((FEATURE_ROWS, 12), np.float32)
    filled = 0
    for row in range(first, stop):
        count, shift = _sounding_chords(songs, row, parts, seconds, places)
        if not count:
            continue
        states = _segment(parts[:count], seconds[:count], model.profiles, totals)
        given = _moved(songs.given_keys[row], -shift)
        chances = _key_chances(
            parts[:count], seconds[:count], states, model, shares, given, songs.is_estimate[row]
        )
        for at in range(count):
            if at == 0 or states[at] != states[at - 1]:
                ours = chances[states[at]]
                key = np.argmax(ours)
                if at == 0 or areas[filled - 1].key != _moved(key, shift):
                    area = areas[filled]
                    area.first_chord, area.key = places[at] if at else 0, _moved(key, shift)
                    area.tonic_chance = ours[key] + ours[(key + 12) % KEYS]
                    area.relative_chance = ours[relative_key(key)]
                    filled, counts[row - first] = filled + 1, counts[row - first] + 1
    return areas[:filled].copy(), counts


@kernel(inline="always")
def _moved(key: int, semitones: int) -> int:
    return key // 12 * 12 + (key + semitones) % 12 if key >= 0 else -1


@kernel
def _sounding_chords(
    songs: SongChords, row: int, parts: np.ndarray, seconds: np.ndarray, places: np.ndarray
) -> tuple[int, int]:
    """Their number, and the first root. They are moved to start on C, so that ties fall alike in any key."""
    count, shift, unit = 0, 0, 0.001 * (1 if songs.timed[row] else SHEET_UNIT_SECONDS)
    for chord in range(songs.offsets[row], songs.offsets[row + 1]):
        code = songs.codes[chord]
        root = songs.parts[code, 0]
        if root >= 0:
            if not count:
                shift = root
            parts[count, 0] = root - shift + 12 * (root < shift)
            parts[count, 1], parts[count, 2] = songs.parts[code, 1], songs.parts[code, 2]
            seconds[count] = max((unit * (songs.ends[chord] - songs.starts[chord])), _SHORTEST_SECONDS)
            places[count] = chord - songs.offsets[row]
            count += 1
    return count, shift


@kernel
def _segment(parts: np.ndarray, seconds: np.ndarray, profiles: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Viterbi's path through the keys, by shares of triads alone. It says where the key changes."""
    ticks, cost = np.int32(_FIXED_POINT), np.int32(_MODULATION_COST * _FIXED_POINT**2)
    totals[0], states = 0, np.empty(len(seconds), np.int64)
    for at in range(len(seconds)):
        profile, before, after = profiles[parts[at, 0] + 12 * parts[at, 1]], totals[at], totals[at + 1]
        weight, best = np.int32(ticks * min(seconds[at], _LONGEST_COUNTED_SECONDS)), np.int32(-(2**31))
        for key in range(KEYS):
            after[key] = max(before[key], -cost) + weight * profile[key]
            best = max(best, after[key])
        for key in range(KEYS):
            after[key] -= best
    state = np.argmax(totals[len(seconds)])
    for at in range(len(seconds) - 1, -1, -1):
        states[at] = state
        if totals[at, state] < -cost:
            state = np.argmax(totals[at])
    return states


@kernel(fastmath=True)
def _key_chances(
    parts: np.ndarray,
    seconds: np.ndarray,
    states: np.ndarray,
    model: KeyModel,
    shares: np.ndarray,
    given: int,
    is_estimate: bool,
) -> np.ndarray:
    """[state, key], from all the chords of each state together.

    The given key counts in the state that it fits best, unless it is only our own estimate over again.
    """
    weights, profiles = model.weights, model.profiles
    chances, fitting = np.zeros((KEYS, KEYS), np.float32), -1
    for at in range(len(states)):
        state = states[at]
        if (at == 0 or state != states[at - 1]) and not chances[state].any():
            key_features(parts, seconds, states == state, shares)
            ours = chances[state]
            for row in range(FEATURE_ROWS):
                for pitch in range(12):
                    if shares[row, pitch] > 0:
                        amount = np.sqrt(shares[row, pitch])
                        for key in range(KEYS):
                            ours[key] += amount * weights[row, pitch, key]
            ours[:] = np.exp(ours - ours.max())
            ours /= ours.sum()
            if given >= 0 and (fitting < 0 or ours[given] > chances[fitting, given]):
                fitting = state
    is_news = fitting >= 0 and not (is_estimate and np.argmax(chances[fitting]) == given)
    if is_news and _fits(parts[states == fitting], profiles, given):
        chances[fitting, given] *= np.exp(_STATED_LOG_ODDS)
        chances[fitting] /= chances[fitting].sum()
    return chances


@kernel
def _fits(parts: np.ndarray, profiles: np.ndarray, key: int) -> bool:
    """Whether the chords could be in that key."""
    totals = np.zeros(KEYS)
    for at in range(len(parts)):
        totals += profiles[parts[at, 0] + 12 * parts[at, 1]]
    return totals.max() - totals[key] <= _MOST_MISFIT * _FIXED_POINT * len(parts)
