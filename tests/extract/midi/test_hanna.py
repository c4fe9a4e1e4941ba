from itertools import pairwise, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from chordtool.extract.midi import hanna
from chordtool.harmony.chord import mask_of
from chordtool.harmony.labels import chord_label, parse_label
from tests.extract.midi.smf import BAR, QUARTER, blocks, labels_of, note, piece_of


def candidates(group):
    choices, counts = hanna.compatible_candidates()
    return choices[group, : counts[group]].tolist()


def distance(first, first_key, second, second_key):
    places = map(hanna.CANDIDATES.index, [(parse_label(first), first_key), (parse_label(second), second_key)])
    return hanna.lerdahl_distances()[tuple(places)]


def test_a_group_starts_wherever_a_note_starts_or_ends():
    times, groups = hanna.note_groups(piece_of(note(0, BAR, 60) + note(QUARTER, QUARTER, 76)).notes)
    assert times.tolist() == [0, 0.5, 1, 2]
    assert groups.tolist() == [mask_of(0), mask_of(0, 4), mask_of(0)]


def test_candidates_hold_the_groups_notes():
    def named(*pitches):
        found = (hanna.CANDIDATES[index] for index in candidates(mask_of(*pitches)))
        return {(chord_label(chord), key) for chord, key in found}

    assert named(7, 11, 2, 5) == {("G:maj", 0), ("G:maj", 3)}  # C major, and C minor's dominant
    assert {label for label, _ in named(0, 4)} == {"C:maj", "A:min"}


def test_lerdahls_distances():
    assert [distance("C", 0, other, 0) for other in ("C", "Dm", "Em", "F", "G", "Am")] == [0, 8, 7, 5, 5, 7]
    assert distance("C", 0, "G", 7) == 7  # From a tonic to its dominant's key.
    assert np.array_equal(hanna.lerdahl_distances(), hanna.lerdahl_distances().T)


@settings(max_examples=40)
@given(st.lists(st.sets(st.integers(0, 11), min_size=2, max_size=4), min_size=1, max_size=4))
def test_no_path_is_cheaper(pitch_sets):
    def cost(path):
        return sum(hanna.lerdahl_distances()[step] for step in pairwise(path))

    groups = np.array([mask_of(*pitches) for pitches in pitch_sets], np.int16)
    path = hanna.cheapest_path(groups).tolist()
    assert all(choice in candidates(group) for choice, group in zip(path, groups, strict=True))
    assert cost(path) == min(map(cost, product(*map(candidates, groups))))


def test_neighbours_settle_an_open_fifth():
    assert labels_of(blocks([(60, 64, 67), (62, 69), (55, 59, 62, 65)]), "hanna")[1] == "D:min"
    assert labels_of(blocks([(57, 61, 64, 67), (62, 69), (55, 59, 62)]), "hanna")[1] == "D:maj"
