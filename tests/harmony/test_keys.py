import pytest

from chordtool.experiments.key_accuracy import key_accuracy
from chordtool.harmony.keys import find_keys, summary
from chordtool.harmony.labels import parse_label
from chordtool.harmony.song_key import with_key
from fixtures.annotated import made_up_songs, song_of


@pytest.mark.parametrize(
    ("progression", "key"),
    [
        ("C F G C", "C:maj"),
        ("N D A Bm G D A D N", "D:maj"),
        ("Am Dm E7 Am", "A:min"),
        ("E7 A7 E7 B7 A7 E7", "E:maj"),
        ("Cm7 F7 Bbmaj7 Gm7 Cm7 F7 Bb6", "Bb:maj"),
        ("F#m", "F#:min"),
        ("N X", None),
    ],
)
def test_textbook_keys(progression, key):
    assert with_key(song_of("", progression.split())).fields.get("key") == key


def test_transposing_a_song_transposes_its_key_even_in_a_tie():
    songs = [*made_up_songs(20), song_of("", ["C", "F#"] * 2), song_of("", ["C", "E", "Ab"])]
    for song in songs:
        chords = [parse_label(label) for _, _, label in song.chords if label != "N"]
        keys = [
            find_keys(*summary([c.transposed(t) for c in chords], [1] * len(chords)))[0] for t in range(12)
        ]
        assert len({((key - t) % 12, key // 12) for t, key in enumerate(keys)}) == 1


def test_the_annotated_tonic_is_found(data):
    for split in key_accuracy(data / "billboard", lambda error: None).values():
        assert split["ours"] >= 0.85
        assert split["published"] > 0.75
