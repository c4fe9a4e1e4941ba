from dataclasses import replace

import numpy as np
import pytest

from chordtool.align.encoding import costs_of, encode, normalized, scaled
from chordtool.align.scores import best_scores
from chordtool.align.scoring import CHOICES, PRESETS
from chordtool.collection import Collection
from chordtool.harmony.labels import chord_label, parse_label
from fixtures.annotated import made_up_songs, song_of

FREEDMAN = PRESETS["freedman"]


def scores(queries, songs, scoring):
    queries, songs = (encode(Collection.of(side), scoring) for side in (queries, songs))
    return best_scores(queries.sequences, songs.sequences, costs_of(queries, songs, scoring))


def transposed(song, semitones):
    chords = [parse_label(label) for _, _, label in song.chords]
    return song_of("", [chord_label(chord.transposed(semitones)) if chord else "N" for chord in chords])


def spelled(encoded, row):
    return [encoded.chords[symbol] for symbol in encoded.sequences[row]]


def test_changes_are_simplified_merged_and_free_of_silence():
    song = Collection.of([song_of("", ["N", "D", "D:maj7", "X", "D", "G/3", "A:7", "D"], seconds=2)])
    harte = replace(FREEDMAN, distance="harte", alphabet="majmin")
    assert spelled(encode(song, harte), 0) == [parse_label(label) for label in "DGAD"]
    assert spelled(encode(song, replace(harte, sequence="timed")), 0) == [
        parse_label(c) for c in "DDDDDDGGAADD"
    ]


def test_tps_moves_each_song_to_c_major_or_a_minor():
    songs = [song_of("", text.split()) for text in ("D G A D", "N", "Em Am B7 Em")]
    encoded = encode(Collection.of(songs), FREEDMAN)
    assert encoded.key_shifts[[0, 2]].tolist() == [10, 5]
    assert spelled(encoded, 2) == [parse_label(label) for label in ("Am", "Dm", "E7", "Am")]


def test_a_half_rounds_up():
    assert scaled(
        np.array([1 - 6.5 / 13, 15 / 22]), replace(FREEDMAN, multiplier=11, subtractor=7)
    ).tolist() == [-1, 1]


@pytest.mark.parametrize("distance", CHOICES["distance"])
def test_a_score_depends_on_the_two_songs_alone_and_not_on_their_keys(distance):
    scoring, songs = replace(FREEDMAN, distance=distance, gap_open=9, gap_extend=2), made_up_songs(14)
    together = scores(songs, songs, scoring)
    assert np.array_equal(together, together.T)
    assert np.array_equal(
        scores([transposed(song, t) for t, song in enumerate(songs)], songs, scoring), together
    )
    assert scores(songs[3:4], songs[8:9], scoring) == together[3, 8]

    lengths, own = encode(Collection.of(songs), scoring).sequences.lengths, np.diag(together)
    shares = normalized(together, lengths[:, None], lengths, replace(scoring, normalize="self"))
    assert np.array_equal(shares, together / np.maximum(own[:, None], own))
