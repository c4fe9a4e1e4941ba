import numpy as np
import pytest

from chordtool.harmony.distances import consonance_similarity, harte_similarity, tps_distance, tps_similarity
from chordtool.harmony.labels import parse_label
from fixtures.annotated import LABELS


def chords(text):
    return [parse_label(label) for label in text.split()]


def test_harte_is_the_share_of_common_pitches():
    assert harte_similarity(chords("C"), chords("Cm Am Cmaj7 F# C/D")).tolist() == [[0.5, 0.5, 0.75, 0, 0.75]]
    assert harte_similarity(chords("C6"), chords("Am7")) == 1


def test_tps_gives_lerdahls_distances():
    distances = tps_distance(chords("C"), chords("C Dm Em F G Am Bdim G7 Cm"))
    assert distances.tolist() == [[0, 8, 7, 5, 5, 7, 8, 5.5, 1.5]]


def test_a_root_outside_the_key_is_three_steps_away():
    # Levels: root 2, root and fifth 4, chord 6, scale 1 (B flat). In F major: two steps, and the same scale.
    assert tps_distance(chords("C"), chords("Bb")) == 3 + 13 / 2
    assert tps_distance(chords("C"), chords("Bb"), tonic=5) == 2 + 12 / 2


@pytest.mark.parametrize("shift", range(12))
def test_tps_between_two_keys_does_not_depend_on_which_is_first(shift):
    every = [parse_label(label) for label in LABELS]
    up, down = ([chord.transposed(by) for chord in every] for by in (shift, -shift))
    assert np.array_equal(tps_similarity(up, every, shift), tps_similarity(down, every, -shift).T)


def test_consonance_forgives_the_commonest_errors_most():
    same, fifth, fourth, minor_third, major_third, *rest = consonance_similarity(
        chords("C"), chords("C G F A E D B F#")
    )[0]
    assert 1 == same > fifth == fourth > minor_third >= major_third > max(rest)
    assert np.all(consonance_similarity(chords("C"), chords("Cm Gm")) < [same, fifth])
