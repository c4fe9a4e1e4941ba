"""The 24 major and minor chords that our own rankings align: the root, plus 12 if minor."""

from functools import lru_cache

import numpy as np

from chordtool.harmony.keys import triad_of
from chordtool.harmony.labels import parse_label

TRIADS = 24
# [first, later]: the later triad, moved as the first would be to C.
RELATIVE = np.array([[b // 12 * 12 + (b - a) % 12 for b in range(TRIADS)] for a in range(TRIADS)])


@lru_cache(8)
def triads_of(labels: tuple[str, ...]) -> np.ndarray:
    """Each label's triad, or -1 for N and X."""
    return np.array([triad_of(chord) if chord else -1 for chord in map(parse_label, labels)], np.int32)


def triad_scores(same: int, near: int, other: int) -> np.ndarray:
    """For `in_every_key`. Triads that share two notes are near: parallel, relative and mediant."""
    scores = np.full((2, 2, 12), other)
    scores[0, 1, [0, 4, 9]] = scores[1, 0, [0, 8, 3]] = near
    scores[0, 0, 0] = scores[1, 1, 0] = same
    return scores


def in_every_key(scores: np.ndarray) -> np.ndarray:
    """Matrices for `Costs`, from scores[query kind, song kind, semitones up from the query's root].

    A symbol is 12 times its kind (major or minor, say) plus its root.
    """
    shift, query_root, song_root = np.ogrid[:12, :12, :12]
    matrices = scores[:, :, (song_root - query_root - shift) % 12].transpose(2, 0, 3, 1, 4)
    return np.ascontiguousarray(matrices, np.int32).reshape(12, 12 * scores.shape[0], 12 * scores.shape[1])
