"""Made-up songs, which stand for chance where a store has too few of its own."""

import random
from functools import cache

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.chord import NOTE_NAMES, Chord
from chordtool.harmony.labels import parse_label
from chordtool.harmony.traces import STEP_SECONDS, trace_of
from chordtool.song import Song, Span, trace_field

# Semitones above the major tonic, quality, and roughly how often pop songs use the chord.
_USUAL_CHORDS = (
    (0, "maj", 28), (5, "maj", 22), (7, "maj", 20), (9, "min", 10), (2, "min", 6), (4, "min", 4),
    (10, "maj", 4), (2, "maj", 2), (4, "maj", 1), (9, "maj", 1), (5, "min", 1), (8, "maj", 1),
)  # fmt: skip
_SECTIONS = ((2, 4), (4, 2), (4, 4), (6, 2), (8, 1), (8, 2))  # chords in a loop, and its repeats
_FORM = (0, 0, 1, 0, 1, 2, 1, 1)
_BAR_SECONDS, _WRONG_CHORDS = (1.5, 3), 0.05
_SCALE = (0, 2, 4, 5, 7, 9, 11)
_MELODY_WEIGHT, _PASSING_BASS_WEIGHT = 1.0, 0.5


@cache
def made_up_songs(count: int) -> Collection:
    return Collection.of(map(made_up_song, range(count)))


def made_up_song(seed: int) -> Song:
    """Verse, chorus and bridge, each a loop of usual chords, with the odd wrong one as an estimator gives."""
    draw = random.Random(seed)
    weights = [weight * draw.random() for _, _, weight in _USUAL_CHORDS]
    labels = [f"{NOTE_NAMES[root]}:{quality}" for root, quality, _ in _USUAL_CHORDS]
    bar = draw.uniform(*_BAR_SECONDS)
    sections = [
        [(label, draw.choices((0.5, 1, 1, 1, 2))[0]) for label in draw.choices(labels, weights, k=length)]
        * repeats
        for length, repeats in draw.choices(_SECTIONS, k=max(_FORM) + 1)
    ]
    chords: list[Span] = []
    for section in _FORM:
        for label, bars in sections[section]:
            start = chords[-1][1] if chords else 0.0
            heard = label if draw.random() > _WRONG_CHORDS else draw.choices(labels)[0]
            chords.append((start, start + bars * bar, heard))
    return Song("", chords, {"trace": trace_field(played_trace(chords, seed))})


def played_trace(chords: list[Span], seed: int) -> bytes:
    """The trace of the chords under a random melody and passing bass notes in C major."""
    generator = np.random.default_rng(seed)
    times = np.arange(STEP_SECONDS / 2, chords[-1][1], STEP_SECONDS)
    held = np.array([_profile(parse_label(label)) for _, _, label in chords])
    profiles = held[np.searchsorted([end for _, end, _ in chords], times)]
    for half, weight in ((0, _PASSING_BASS_WEIGHT), (12, _MELODY_WEIGHT)):
        notes = half + generator.choice(_SCALE, len(times))
        profiles[np.arange(len(times)), notes] += generator.exponential(weight, len(times))
    return trace_of(profiles)


@cache
def _profile(chord: Chord | None) -> np.ndarray:
    masks = [1 << (chord.root + chord.bass) % 12, chord.pitches] if chord else [0, 0]
    return (np.array(masks)[:, None] >> np.arange(12) & 1).ravel().astype(np.float32)
