"""What a stretch of chords says of its key, as rows of 12 pitch classes that turn with the music."""

from functools import lru_cache

import numpy as np

from chordtool.harmony.chord import Chord, mask_of
from chordtool.harmony.labels import parse_label
from chordtool.jit import kernel

# The first row of each group: shares of time by triad and by kind of chord; the time near the opening and
# the close by triad; the first and last triad; and changes, by their modes and interval, at the second root.
_TRIADS, _KINDS, _OPENING, _CLOSE, _FIRST, _LAST, _CHANGES, FEATURE_ROWS = np.cumsum(
    [0, 2, 6, 2, 2, 2, 2, 48]
).tolist()
_END_SHARE = 0.0625  # that the first and last chord count as
NO_THIRD = 3  # a kind of chord
_OPENING_SECONDS, _CLOSE_SECONDS = 25, 20
_SHORT_SONG_EDGE = 0.1  # Neither lasts more than this share of a stretch.


@lru_cache(8)
def label_parts(labels: tuple[str, ...]) -> np.ndarray:
    """[labels, 3]: the root (-1 for `N` and `X`), 1 if it is minor, and the kind of chord."""
    parts = [(c.root, c.is_minor, _kind(c)) if c else (-1, 0, 0) for c in map(parse_label, labels)]
    return np.array(parts, np.int64).reshape(-1, 3)


def _kind(chord: Chord) -> int:
    """Major, dominant seventh, major seventh, no third, minor or diminished."""
    if chord.is_minor:
        return 5 if chord.is_diminished else 4
    if not chord.intervals & mask_of(4):
        return NO_THIRD
    return 1 if chord.intervals & mask_of(10) else 2 if chord.intervals & mask_of(11) else 0


@kernel(fastmath=True)
def key_features(parts: np.ndarray, seconds: np.ndarray, chosen: np.ndarray, shares: np.ndarray) -> None:
    """Fills [FEATURE_ROWS, 12] `shares` from the `chosen` ones of a song's chords, given as `label_parts`."""
    shares[:] = 0
    total, runs, last = 0.0, 0, -1
    for at in range(len(seconds)):
        if chosen[at]:
            triad = parts[at, 0] + 12 * parts[at, 1]
            total, runs, last = total + seconds[at], runs + (triad != last), triad
    opening, close = (
        min(_OPENING_SECONDS, _SHORT_SONG_EDGE * total),
        min(_CLOSE_SECONDS, _SHORT_SONG_EDGE * total),
    )
    time, last = 0.0, -1
    for at in range(len(seconds)):
        if chosen[at]:
            root, minor, end = parts[at, 0], parts[at, 1], time + seconds[at]
            shares[_TRIADS + minor, root] += seconds[at] / total
            shares[_KINDS + parts[at, 2], root] += seconds[at] / total
            shares[_OPENING + minor, root] += _early_share(time, end, opening)
            shares[_CLOSE + minor, root] += _early_share(total - end, total - time, close)
            if last < 0:
                shares[_FIRST + minor, root] = _END_SHARE
            elif root + 12 * minor != last:
                shares[_CHANGES + 12 * (2 * (last // 12) + minor) + (last - root) % 12, root] += 1 / runs
            time, last = end, root + 12 * minor
    shares[_LAST + last // 12, last % 12] = _END_SHARE


@kernel(inline="always")
def _early_share(start: float, end: float, scale: float) -> float:
    """The part between two times of a weight that falls evenly from 0 s to three times `scale`."""
    return max(1 - start / (3 * scale), 0) ** 2 - max(1 - end / (3 * scale), 0) ** 2
