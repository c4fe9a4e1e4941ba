"""Annotated songs as batches of features, with the states that count as right in each frame."""

from functools import cache

import numpy as np

from benchmarks.training import tones
from benchmarks.training.billboard import labels_at
from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.extract.audio.network import FEATURES, features_of
from chordtool.extract.audio.repeats import find_repeats
from chordtool.extract.audio.vocabulary import CHORDS, LABELS, NO_CHORD, TRIAD_OF
from chordtool.harmony.alphabets import QUALITIES, simplify_chord
from chordtool.harmony.chord import mask_of
from chordtool.harmony.labels import parse_label

CROP = 192  # frames
_RECORDS_A_BATCH = 9
_REPLAYS, _NOISES = 700, 50
_EXTENSIONS = mask_of(1, 2, 5)
_MINOR_THIRD, _MAJOR_THIRD = mask_of(3), mask_of(4)


@cache
def right_states(label):
    """bool[2, states]: those that match the label, and those that match its triad.

    A chord with no third, such as a power chord, is matched by every state on its root.
    """
    chord = parse_label(label)
    if chord is None:
        right = np.full(len(LABELS), label == "X")
        right[NO_CHORD] = True
    elif chord.intervals & (_MINOR_THIRD | _MAJOR_THIRD):
        right = np.array([state == _nearest_state(chord) for state in CHORDS] + [False])
    else:
        right = np.array([state.root == chord.root for state in CHORDS] + [False])
    return np.stack([right, np.isin(TRIAD_OF, TRIAD_OF[right])])


@cache
def _nearest_state(chord):
    intervals = chord.intervals & ~_EXTENSIONS
    if intervals & _MAJOR_THIRD:
        intervals &= ~_MINOR_THIRD  # a sharp ninth
    if intervals | 1 << chord.bass in QUALITIES.values():
        intervals |= 1 << chord.bass
    state = simplify_chord(chord._replace(intervals=intervals, bass=0), "chordino")
    return state._replace(bass=chord.bass) if state.intervals >> chord.bass & 1 else state


class Examples:
    def __init__(self, songs, random):
        self._random = random
        self._records = [self._prepared(song) for song in songs]
        lengths = np.array([len(song.chroma) for song in songs])
        self._chances = lengths / lengths.sum()
        replays = [tones.replayed(songs[index % len(songs)], random) for index in range(_REPLAYS)]
        self._tones = [
            self._prepared(clip) for clip in replays + [tones.noise(random) for _ in range(_NOISES)]
        ]

    @staticmethod
    def _prepared(song):
        labels = labels_at(song.spans, (np.arange(len(song.chroma)) + 0.5) * FRAME_SECONDS)
        return song.chroma, features_of(song.chroma, find_repeats(song.chroma)), np.array(labels, object)

    def batch(self):
        """Features [batch, CROP, 12, FEATURES], right states [batch, CROP, 2, states] and changes."""
        random = self._random
        picks = random.choice(len(self._records), _RECORDS_A_BATCH, p=self._chances)
        crops = [self._varied(*self._records[pick]) for pick in picks]
        crops.append(self._tones[random.integers(len(self._tones))][1:])
        features = np.zeros((len(crops), CROP, 12, FEATURES), np.float32)
        labels = np.full((len(crops), CROP), "X", object)
        for row, (crop, crop_labels) in enumerate(crops):
            features[row, : len(crop)], labels[row, : len(crop)] = crop[:CROP], crop_labels[:CROP]
        right = np.array([right_states(label) for label in labels.flat]).reshape(*labels.shape, 2, -1)
        changes = labels != np.roll(labels, 1, axis=1)
        changes[:, 0] = False
        return features, right, changes.astype(np.float32)

    def _varied(self, chroma, features, labels):
        """A crop at another tempo and balance; now and then as if it were the whole file."""
        random = self._random
        steps = np.arange(CROP) * np.exp(random.uniform(-0.25, 0.25))
        room = max(len(chroma) - 1 - steps[-1], 0)
        start = np.clip(random.uniform(-CROP / 4, room + CROP / 4), 0, room)
        frames = np.minimum(np.rint(start + steps).astype(int), len(chroma) - 1)
        alone = random.random() < 0.15
        crop = features_of(chroma[frames], find_repeats(chroma[frames])) if alone else features[frames]
        balance = np.exp(random.normal(0, 0.15, (12, 2)) + random.normal(0, 0.15, 2))
        crop = crop * np.tile(balance, FEATURES // 2)
        crop[..., -2:] *= np.exp(
            random.normal(0, 0.25, (12, 2))
        )  # The song's mean would give away which it is.
        return crop, labels[frames]
