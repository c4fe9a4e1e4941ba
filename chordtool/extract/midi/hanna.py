"""The chord analysis of Hanna, Rocher and Robine (2009). docs/midi.md says what the paper leaves open."""

from functools import cache

import numpy as np

from chordtool.extract.midi.frames import LONGEST_REST
from chordtool.extract.midi.notes import Notes
from chordtool.extract.midi.piece import Piece
from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord, rotate
from chordtool.harmony.distances import MAJOR_SCALE, circle_steps, space_difference
from chordtool.harmony.labels import chord_label
from chordtool.jit import kernel
from chordtool.ragged import offsets_of

# The triads of C major and A minor, the last being A minor's dominant.
_DEGREES = ((0, "maj"), (2, "min"), (4, "min"), (5, "maj"), (7, "maj"), (9, "min"), (4, "maj"))
_TRIADS_OF_KEY = [[Chord((key + root) % 12, QUALITIES[mode]) for root, mode in _DEGREES] for key in range(12)]
CANDIDATES = [(chord, key) for key, triads in enumerate(_TRIADS_OF_KEY) for chord in triads]
_LABELS = np.array([chord_label(chord) for chord, _ in CANDIDATES] + ["N"], object)


def hanna_chords(piece: Piece) -> tuple[np.ndarray, list[str]]:
    """The times at which chords start and the last one ends, and their labels."""
    times, groups = note_groups(piece.notes)
    sounding = groups > 0
    chosen = np.full(len(groups), -1, np.int8)
    chosen[sounding] = cheapest_path(groups[sounding])
    return times, _LABELS[chosen].tolist()


def note_groups(notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    """The times at which the sounding pitch classes change, and their masks. Short rests are passed over."""
    times, places = np.unique(np.concatenate((notes.starts, notes.ends)), return_inverse=True)
    steps, pitch_classes = np.repeat([1, -1], len(notes.starts)), np.tile(notes.pitches % 12, 2)
    masks = np.zeros(len(times), np.int16)
    for pitch_class in range(12):
        mine = pitch_classes == pitch_class
        masks[np.bincount(places[mine], steps[mine], len(times)).cumsum() > 0] |= 1 << pitch_class
    changed = np.diff(masks, prepend=0) != 0
    times, masks = times[changed], masks[changed]
    kept = (masks > 0) | (np.diff(times, append=np.inf) > LONGEST_REST)
    return times[kept], masks[kept][:-1]


def cheapest_path(groups: np.ndarray) -> np.ndarray:
    """For each group, its place in CANDIDATES on the path whose distances sum to the least."""
    choices, counts = compatible_candidates()
    return _cheapest_path(groups, choices, offsets_of(counts[groups]), lerdahl_distances())


@cache
def compatible_candidates() -> tuple[np.ndarray, np.ndarray]:
    """For each of the 4,096 groups, a row that starts with its candidates, and how many they are.

    They are those whose chord has the most of the group's notes and, among these, whose key has.
    """
    groups = np.arange(4096)[:, None]
    chords = np.array([chord.pitches for chord, _ in CANDIDATES])
    scales = chords | [rotate(MAJOR_SCALE, key) for _, key in CANDIDATES]
    fit = 16 * np.bitwise_count(groups & chords) + np.bitwise_count(groups & scales)
    compatible = fit == fit.max(axis=1, keepdims=True)
    return np.argsort(~compatible, axis=1, kind="stable").astype(np.int8), compatible.sum(axis=1)


@cache
def lerdahl_distances() -> np.ndarray:
    """Between all CANDIDATES: fifths between the keys, steps between the roots, and differing notes."""

    def between(first: int, second: int) -> np.ndarray:
        ours, theirs, fifths = _TRIADS_OF_KEY[first], _TRIADS_OF_KEY[second], 7 * (second - first) % 12
        steps = np.minimum(circle_steps(ours, theirs, first), circle_steps(ours, theirs, second))
        return min(fifths, 12 - fifths) + steps + space_difference(ours, theirs, first, second)

    return np.block([[between(first, second) for second in range(12)] for first in range(12)])


@kernel
def _cheapest_path(
    groups: np.ndarray, choices: np.ndarray, offsets: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    came_from = np.zeros(offsets[-1], np.int8)
    costs, new_costs = np.zeros(len(distances)), np.zeros(len(distances))
    for step in range(1, len(groups)):
        before, now = choices[groups[step - 1]], choices[groups[step]]
        for choice in range(offsets[step + 1] - offsets[step]):
            least, origin = np.inf, 0
            for earlier in range(offsets[step] - offsets[step - 1]):
                cost = costs[earlier] + distances[now[choice], before[earlier]]
                if cost < least:
                    least, origin = cost, earlier
            new_costs[choice], came_from[offsets[step] + choice] = least, origin
        costs, new_costs = new_costs, costs
    path = np.empty(len(groups), np.int8)
    place = np.argmin(costs[: offsets[-1] - offsets[-2]])
    for step in range(len(groups) - 1, -1, -1):
        path[step] = choices[groups[step], place]
        place = came_from[offsets[step] + place]
    return path
