from collections import Counter
from itertools import groupby, pairwise

import pytest

from benchmarks.keyed import billboard, tonic_accuracy
from benchmarks.keys import in_key
from chordtool.collection import Collection
from chordtool.harmony.labels import parse_label
from chordtool.harmony.numeral_names import numerals_of
from chordtool.harmony.progression import parse_progression
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.stats_query import StatsQuery
from chordtool.search.versions.made_up import made_up_song
from chordtool.song import Song

IN_C, IN_D = "C F G7 C Am Dm G7 C ", "D G A7 D Bm Em A7 D "


def ids(searcher, progression, **options):
    return [hit.id for hit in searcher.search(Query(progression, **options))]


def test_numerals_are_degrees_of_the_songs_key(searcher_of):
    searcher = searcher_of(a_tonic=IN_C * 3 + "C Cm C Cm C Cm C " + IN_C, b_fourth=IN_D * 3 + "G Gm D")
    right, wrong = searcher.search(Query("IV iv"))
    assert (right.id, right.key, right.numerals, right.transpose) == ("b_fourth", "D:maj", ("IV", "iv"), 2)
    assert wrong.score < 50 < 80 < right.score
    assert ids(searcher, "IV iv", any_key=True) == ids(searcher, "F Fm") == ["a_tonic", "b_fourth"]


def test_the_key_follows_a_modulation(searcher_of):
    searcher = searcher_of(song=IN_C * 6 + (IN_D + "G Gm D ") * 3)
    assert [(hit.key, hit.start) for hit in searcher.search(Query("I IV V7"))] == [("C:maj", 0)]
    assert [(hit.key, hit.start) for hit in searcher.search(Query("IV iv I"))] == [("D:maj", 112)]
    assert [(hit.key, hit.start) for hit in searcher.search(Query("C F G7", key="D"))] == [("D:maj", 96)]


def test_a_loop_is_found_from_either_of_its_relative_keys(searcher_of):
    searcher = searcher_of(loop="Am F C G " * 8)
    assert [searcher.search(Query(query))[0].score >= 80 for query in ("vi IV I V", "i VI III VII")] == [
        True
    ] * 2


@pytest.mark.parametrize(
    ("stated", "key"), [("Am", "A:min"), ("C", "C:maj"), ("F#", "C:maj"), ("D", "C:maj")]
)
def test_a_stated_key_counts_unless_the_chords_deny_it(searcher_of, song, stated, key):
    chart = song("chart", "C G Am F " * 4 + "C", timed=False, key=stated)
    assert searcher_of(chart).search(Query("C G Am"))[0].key == key


def test_forms_of_one_triad_are_each_counted(searcher_of):
    searcher = searcher_of(
        a_vamp="Am " * 9,
        b_two="Am Am7 Am Am7 Am",
        c_three="Am Eaug Am7 Am6 F",
        d_all="G Am AmM7 Am7 Am6 F E7 C",
    )
    assert ids(searcher, "Am AmM7 Am7 Am6") == ["d_all", "c_three", "b_two", "a_vamp"]


def test_a_moment_of_suspension_is_a_small_share(searcher_of):
    once = Song("once", [(0, 4, "C:sus4"), (4, 200, "C:maj")])
    often, seldom = searcher_of(once, often="Csus4 C " * 9 + "G").search(Query("Csus4 C"))
    assert (often.id, often.score > 98, seldom.score < 83) == ("often", True, True)


def test_typed_proportions_come_first(searcher_of):
    blues = "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7 "
    searcher = searcher_of(a_even="C F C G F C G " * 4, b_blues=blues * 2)
    assert ids(searcher, "I IV I V IV I V") == ["a_even", "b_blues"]
    assert (
        ids(searcher, "I I I I IV IV I I V IV I V")
        == ids(searcher, "|C|%|%|%|F|%|C|%|G|F|C|G|")
        == ["b_blues", "a_even"]
    )


def test_a_wildcard_is_exactly_one_chord(searcher_of):
    hits = searcher_of(none="C Am F", one="C Ab7 Am F", two="C G E Am F").search(Query("C ? Am F", show=True))
    assert [(hit.id, hit.score >= 60) for hit in hits][:1] == [("one", True)]
    assert hits[1].score < 50
    assert hits[0].alignment[1] == ("?", "Ab:7", "~")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"artist": "BEYONCE"}, ["b"]),
        ({"title": "déjà"}, ["b"]),
        ({"path": "C"}, ["c"]),
        ({"tempo": "120-130"}, ["b"]),
        ({"tempo": 90}, ["a"]),
        ({"key": "D"}, ["c"]),
        ({"max_shift": 0, "min_score": 60, "top": 5}, ["a", "b"]),
    ],
)
@pytest.mark.parametrize("by_song", [False, True])
def test_filters_apply_before_top(searcher_of, song, options, expected, by_song):
    searcher = searcher_of(
        song("a", IN_C * 4, tempo=90.2, title=7),
        song("b", IN_C * 4 + "Bb Eb", tempo=125, title="Deja Vu", artist="Beyoncé"),
        song("c", IN_D * 4 + "C F", tempo="fast"),
    )
    asked = {"song": song("q", IN_C * 4), "min_score": None} if by_song else {"progression": "C F G7"}
    assert sorted(hit.id for hit in searcher.search(Query(**{"top": 1, **options, **asked}))) == expected


@pytest.mark.parametrize(
    ("minor", "names"),
    [
        (False, "C Dm7 G7/B Bb F#dim Fm C6 Bm7b5 Gsus4 E+"),
        (True, "Cm Ab Eb Bb7 A Bdim7 Db G7"),
        (True, "Cm Abm Bb"),
    ],
)
def test_numerals_read_back(minor, names):
    chords = [parse_label(name) for name in names.split()]
    assert parse_progression(" ".join(numerals_of(chords, 0, minor))).chords == chords


def test_stats_count_each_song_and_loop_once(searcher_of):
    searcher = searcher_of(a="C G Am F " * 4 + "C", b="D " + "G D A Bm " * 4 + "G A D", c=IN_C)
    first = searcher.stats(StatsQuery())[0]
    assert first[:3] == (("I", "V", "vi", "IV"), 2, round(2 / 3, 4))
    assert [row[:3] for row in searcher.stats(StatsQuery("I V vi IV"))] == [
        (("I", "V", "vi", "IV", "I"), 2, 1),
        (("I", "V", "vi", "IV", "V"), 1, 0.5),
    ]
    assert [row.example for row in searcher.stats(StatsQuery("IV V", key="D"))] == ["b"]


def test_what_follows_equals_a_plain_count():
    songs = [Song(str(n), made_up_song(n).chords) for n in range(300)]
    searcher, expected = Searcher(Collection.of(songs)), Counter()
    in_c = [(hit.id, hit.key) for hit in searcher.search(Query("C F", top=300, key="C"))]
    songs = [song for song in songs if (song.id, "C:maj") in in_c and len(searcher.areas[int(song.id)]) == 1]
    for song in songs:
        changes = [chord for chord, _ in groupby(parse_label(label) for _, _, label in song.chords)]
        expected.update(
            {numerals_of([b], 0, False)[0] for a, b in pairwise(changes) if a == parse_label("F")}
        )
    rows = Searcher(Collection.of(songs)).stats(StatsQuery("IV", top=99))
    assert len(songs) > 100
    assert {row.numerals[1]: row.songs for row in rows} == expected


def test_keys_of_real_songs(data):
    songs = billboard("test", extracted=False)
    assert tonic_accuracy(songs) > 0.88
    assert in_key(songs) > 0.88
