"""From chroma to chords: the network's scores, pooled over repeats, then Viterbi paths.

The triad is settled first, then the seventh or sixth within it, then the bass. Doubt between C, C7 and C/E
therefore never hands the frame to another triad.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from chordtool.extract.audio.changes import ChordChange, spans_of
from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.extract.audio.network import STRIDE, features_of, forward
from chordtool.extract.audio.repeats import find_repeats, pooled
from chordtool.extract.audio.vocabulary import LABELS, NO_CHORD, QUALITY_OF, TRIAD_OF
from chordtool.jit import kernel
from chordtool.song import Span

WEIGHTS_FILE = Path(__file__).with_name("decoder.npz")

# Repeats are sought among all pairs of frames, so a long file is decoded in sections of up to 6 minutes.
_SECTION = 3600
_MARGIN = 160
_FEWEST_FRAMES = 4  # Any less does not fill one spectrum.
_CHORD_IN_SILENCE = 1e-4
_OWN_WEIGHT = 1.0
_CHANGE_WEIGHT = 1.0
_LEVELS = ((TRIAD_OF, 1.0), (QUALITY_OF, 4.0), (np.arange(len(LABELS)), 4.0))  # groups, and a change's cost


@cache
def _shipped_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_FILE) as arrays:
        return dict(arrays)


def chords_of(chroma: np.ndarray, weights: Mapping[str, np.ndarray] | None = None) -> list[Span]:
    """The chords of [frames, 24], laid out, timed and scaled as `chroma.chroma_of` gives it."""
    return spans_of(changes_of(chroma, weights), len(chroma) * FRAME_SECONDS)


def changes_of(chroma: ArrayLike, weights: Mapping[str, np.ndarray] | None = None) -> list[ChordChange]:
    chroma = np.asarray(chroma, np.float32)
    if len(chroma) < _FEWEST_FRAMES:
        return []
    sections = -(-len(chroma) // _SECTION)
    states: list[int] = []
    for section in range(sections):
        start, stop = len(states), len(chroma) * (section + 1) // sections
        first = max(start - _MARGIN, 0)
        shares, change = _judge(chroma[first : stop + _MARGIN], weights or _shipped_weights())
        states += _states(shares, change)[start - first : stop - first].tolist()
    frames = np.flatnonzero(np.diff(states, prepend=-1)).tolist()
    return [(frame * FRAME_SECONDS, LABELS[states[frame]]) for frame in frames]


def _judge(chroma: np.ndarray, weights: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's probability of each state, and its log odds of beginning a chord."""
    repeats = find_repeats(chroma)
    features = np.pad(features_of(chroma, repeats), ((0, -len(chroma) % STRIDE), (0, 0), (0, 0)))
    chords, no_chord, change = (logits[0, : len(chroma)] for logits in forward(weights, features[None]))
    logits = np.column_stack([chords, no_chord])
    shares = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    shares = pooled(shares, repeats, _OWN_WEIGHT)
    shares[~chroma.any(axis=1)] = np.where(np.arange(len(LABELS)) == NO_CHORD, 1, _CHORD_IN_SILENCE)
    return shares, change


def _states(shares: np.ndarray, change: np.ndarray) -> np.ndarray:
    allowed = np.ones(shares.shape, bool)
    for group_of, cost in _LEVELS:
        costs = np.maximum(cost - _CHANGE_WEIGHT * change, 0)
        path = _best_path(shares, allowed, group_of, costs)
        allowed = group_of == path[:, None]
    return path


@kernel
def _best_path(
    shares: np.ndarray, allowed: np.ndarray, group_of: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """Viterbi over groups of the allowed states, where any change into frame i costs `costs[i]`."""
    frames, groups = len(shares), group_of[NO_CHORD] + 1
    totals, grouped = np.zeros(groups), np.empty(groups, np.float32)
    stays, leaders = np.empty((frames, groups), np.bool_), np.empty(frames, np.int64)
    for frame in range(frames):
        grouped[:] = 0
        for state in range(len(group_of)):
            if allowed[frame, state]:
                grouped[group_of[state]] += shares[frame, state]
        leaders[frame] = np.argmax(totals)
        changed = totals[leaders[frame]] - costs[frame]
        for group in range(groups):
            stays[frame, group] = totals[group] >= changed
            share = grouped[group]
            totals[group] = max(totals[group], changed) + np.log(share) if share > 0 else -np.inf
    path, group = np.empty(frames, np.int64), int(np.argmax(totals))
    for frame in range(frames - 1, -1, -1):
        path[frame] = group
        if not stays[frame, group]:
            group = leaders[frame]
    return path
