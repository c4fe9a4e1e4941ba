import random
from itertools import groupby

import pytest

from chordtool.search.query import Query
from chordtool.search.typed import changes


def ids(searcher, progression, **options):
    return [hit.id for hit in searcher.search(Query(progression, **options))]


def test_exact_then_richer_then_other_qualities_then_near(searcher_of):
    searcher = searcher_of(
        a_unrelated="C# F# C# F#",
        b_one_wrong="C G Bm F",
        c_passing_chord="C G E Am F",
        d_same_roots="Csus4 G Adim F",
        e_richer="Cmaj7 G/B Am7 F",
        f_exact="Eb C G Am F Bb Db Gb",
    )
    expected = ["f_exact", "e_richer", "d_same_roots", "c_passing_chord", "b_one_wrong", "a_unrelated"]
    assert ids(searcher, "C G Am F") == expected


def test_songs_built_on_it_come_before_those_that_pass_through(searcher_of):
    other = "Eb Bbm Db Gb " * 4
    searcher = searcher_of(a_once=other + "Am F C G", b_half=other + "Am F C G " * 4, c_loop="C G Am F " * 8)
    assert ids(searcher, "vi IV I V") == ["c_loop", "b_half", "a_once"]


def test_a_hit_says_where_and_in_which_key(searcher_of):
    (hit,) = searcher_of(song="N E7 Bm Bm7 G N D/F# A C").search(Query("Am F C G", show=True))
    assert (hit.transpose, hit.start, hit.end) == (2, 4.0, 16.0)
    assert hit.chords == ("B:min", "B:min7", "G", "D:maj/3", "A")
    assert [mark for _, _, mark in hit.alignment] == ["=", "=", "~", "="]


def test_the_exact_occurrence_is_the_one_reported(searcher_of):
    (hit,) = searcher_of(song="Dm7 G Cmaj7 Ab Em A D Bb Em A D").search(Query("Dm G C"))
    assert (hit.transpose, hit.start, hit.end) == (2, 8.0, 14.0)


@pytest.mark.parametrize(
    ("progression", "first"),
    [
        ("Dm7 G7 Cmaj7", "sevenths"),
        ("Dm G C", "triads"),
        ("Dm G/B C", "walking"),
        ("Dm Gsus4 G C", "suspended"),
    ],
)
def test_typed_colours_are_honoured(searcher_of, progression, first):
    searcher = searcher_of(
        sevenths="Dm7 G7 Cmaj7", triads="Dm G C", walking="Dm G/B C", suspended="Dm Gsus4 G C Ab"
    )
    assert ids(searcher, progression)[0] == first


def test_a_chord_sheet_has_no_times(searcher_of, song):
    (hit,) = searcher_of(song("sheet", "C F G", 1, timed=False)).search(Query("C F G"))
    assert (hit.start, hit.end, hit.score) == (None, None, 100)


def test_empty_songs_and_stores_give_no_hits(searcher_of):
    assert ids(searcher_of(), "C F") == []
    assert ids(searcher_of(silent="N X", empty=""), "C F") == []


def test_top_cuts_one_order_whatever_the_insertion_order_or_filter(searcher_of, song, monkeypatch):
    draw = random.Random(1)
    chords = ["C", "G", "Am", "F", "Dm7", "Em", "G7", "Bb", "N"]
    songs = [song(f"{n:04}", " ".join(draw.choices(chords, k=draw.randint(0, 30)))) for n in range(3000)]
    searcher, filtered = searcher_of(*songs), searcher_of(*songs[::-1])
    searcher.warm()
    monkeypatch.setattr(changes, "_WORTH_FILTERING", 0)
    typed = [" ".join(draw.choices(chords[:-1], k=length)) for length in range(1, 13) for _ in range(3)]
    for progression in [*typed, "Dm7 G7 C Ab Db F# B E", "ii V ? vi IV", "C ? Am F G"]:
        everything = searcher.search(Query(progression, top=40))
        assert [hit.score for hit in everything] == sorted((hit.score for hit in everything), reverse=True)
        assert filtered.search(Query(progression, top=3)) == everything[:3]


def test_the_share_of_a_song_equals_a_plain_count(searcher_of):
    draw = random.Random(2)
    tunes = {
        f"{n}": [chord for chord, _ in groupby(draw.choices(["C", "F", "Am"], k=30))] for n in range(200)
    }
    searcher = searcher_of(**{name: " ".join(chords) for name, chords in tunes.items()})
    for typed in (["Am", "F", "C"], ["C", "Am", "C", "Am"]):
        for hit in searcher.search(Query(" ".join(typed), top=40)):
            chords = tunes[hit.id]
            starts = [at for at in range(len(chords)) if chords[at : at + len(typed)] == typed]
            covered = {at + k for at in starts for k in range(len(typed))}
            assert hit.score == pytest.approx(80 + 20 * len(covered) / len(chords), abs=1e-3)
            assert hit.start == 2 * starts[0]
