import random

import pytest

from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import chord_label
from tests.extract.midi.smf import (
    BAR,
    POP,
    POP_CHORDS,
    QUARTER,
    blocks,
    chords_of,
    control,
    labels_of,
    note,
)

POP_LABELS = [label for _, _, label in POP_CHORDS]
EIGHTH = QUARTER // 2


def steps(quality):
    return [step for step in range(12) if QUALITIES[quality] >> step & 1]


def random_chords(seed, count=60):
    """Any quality on any root, and the inversions that are no other chord's root position."""
    rng, chords = random.Random(seed), []
    while len(chords) < count:
        quality = rng.choice(list(QUALITIES))
        bass = rng.choice(steps(quality)) if quality in ("maj", "min", "7", "maj7", "dim") else 0
        chord = Chord(rng.randrange(12), QUALITIES[quality], bass)
        if not chords or chord != chords[-1][0]:
            chords.append((chord, quality))
    return chords


@pytest.mark.parametrize("length", [2 * BAR, BAR, 2 * QUARTER, QUARTER, 777])
@pytest.mark.parametrize("voicing", ["close", "with bass"])
def test_block_chords_are_named_exactly(length, voicing):
    chords, voiced = random_chords(length), []
    for chord, quality in chords:
        lowest = 55 + (chord.root + chord.bass - 55) % 12
        close = [lowest + (step - chord.bass) % 12 for step in steps(quality)]
        voiced.append(close if voicing == "close" else [lowest - 24, *close])
    found = chords_of(blocks(voiced, length))
    assert [label for _, _, label in found] == [chord_label(chord) for chord, _ in chords]
    assert [start for start, _, _ in found] == pytest.approx([n * length / 960 for n in range(60)], abs=1e-3)


def test_chords_that_differ_by_one_note():
    voiced = [(48, 64, 67), (48, 64, 67, 71), (48, 64, 67, 70), (48, 64, 67, 69), (45, 60, 64, 67)]
    assert labels_of(blocks(voiced)) == ["C:maj", "C:maj7", "C:7", "C:maj6", "A:min7"]


def broken(chords, order):
    return [
        event
        for bar, pitches in enumerate(chords)
        for place, voice in enumerate(order)
        for event in note(bar * BAR + place * EIGHTH, EIGHTH, pitches[voice])
    ]


TUNE = [[pitch] for pitch in (76, 74, 72, 79, 81, 79, 76, 72, 77, 79, 81, 72, 74, 76, 74, 71)] * 2
WALK = [[pitch] for pitch in (36, 38, 40, 43, 45, 43, 40, 43, 41, 43, 45, 41, 43, 45, 47, 43)] * 2
ARRANGEMENTS = {
    "arpeggios": broken(POP * 2, [0, 1, 2, 3, 2, 1, 2, 3]),
    "arpeggios with pedal": [
        *(control(bar * BAR + late, 64, value) for bar in range(9) for late, value in [(10, 0), (90, 127)]),
        *broken(POP * 2, [0, 1, 2, 3, 2, 1, 2, 3]),
    ],
    "staccato": blocks([chord for chord in POP * 2 for _ in range(4)], QUARTER, held=60),
    "melody": blocks(POP * 2) + blocks(TUNE, QUARTER, channel=3),
    "melody in the same part": blocks(POP * 2) + blocks(TUNE, QUARTER),
    "walking bass": blocks([chord[1:] for chord in POP * 2]) + blocks(WALK, QUARTER, channel=1),
    "oom-pah": blocks([[root - 12 + step] for root, *_ in POP * 2 for step in (0, -5)], BAR // 2, QUARTER)
    + blocks([chord[1:] for chord in POP * 2 for _ in range(2)], BAR // 2, QUARTER, start=QUARTER),
    "drums on a pitched channel": blocks(POP * 2)
    + blocks([(36, 42), (42,), (38, 42), (42,)] * 16, EIGHTH, 60, channel=5),
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_arrangements_give_one_progression(name):
    assert (
        chords_of(ARRANGEMENTS[name])[:7]
        == [(start + shift, end + shift, label) for shift in (0, 8) for start, end, label in POP_CHORDS][:7]
    )


@pytest.mark.parametrize("seed", range(5))
def test_free_playing_with_rolled_chords(seed):
    rng, events, starts, now = random.Random(seed), [], [], 0
    for pitches in POP * 4:
        length = rng.randrange(1100, 2300)
        for voice, pitch in enumerate(pitches):
            events += note(
                now + 25 * voice, length - rng.randrange(120), pitch, velocity=rng.randrange(50, 100)
            )
        starts.append(now / 960)
        now += length
    found = chords_of(events)
    assert [label for _, _, label in found] == POP_LABELS * 4
    assert [start for start, _, _ in found] == pytest.approx(starts, abs=0.1)


def test_the_key_settles_power_chords():
    fifths = [(root, root + 7, root + 12) for root in (48, 45, 41, 43, 40, 50, 43, 48)]
    assert labels_of(blocks(fifths)) == [*POP_LABELS, "E:min", "D:min", "G:maj", "C:maj"]


def test_a_chord_held_for_a_minute():
    assert chords_of(blocks(POP[:1], 30 * BAR)) == [(0, 60, "C:maj")]
