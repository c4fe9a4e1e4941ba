import random
from dataclasses import replace

import numpy as np
import pytest

from chordtool.align.scoring import PRESETS
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError, UsageError
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.search.dupes.groups import find_groups
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.versions import ranking
from chordtool.song import Song

CHORDS = ["C", "C", "F", "F", "G", "G:7", "A:min", "D:min7", "E:min", "Bb", "E:7", "C/3"]


def composed(number):
    draw = random.Random(number)
    bar = draw.uniform(1.6, 2.8)
    verse, chorus, bridge = (
        [(draw.choice(CHORDS), draw.choice((0.5, 1, 1, 2))) for _ in range(8)] for _ in range(3)
    )
    chords, time = [], 0.0
    for label, bars in verse * 2 + chorus + verse + chorus + bridge + chorus * 2:
        chords.append((time, time := time + bars * bar, label))
    return Song(f"/songs/{number:04}", chords)


def cover(song, semitones=3, stretch=1.0, errors=0.15, key_change_at=1.0, name="/cover"):
    draw = random.Random(song.id)
    chords = []
    for place, (start, end, label) in enumerate(song.chords):
        chord = parse_label(draw.choice(CHORDS) if draw.random() < errors else label)
        shift = semitones + (place >= key_change_at * len(song.chords))
        chords.append((start * stretch, end * stretch, chord_label(chord.transposed(shift))))
    return Song(name, chords)


def sheet(song):
    return Song(song.id, [(i, i + 1, label) for i, (_, _, label) in enumerate(song.chords)], {"timed": False})


@pytest.fixture(scope="module")
def songs():
    return [composed(number) for number in range(300)]


@pytest.fixture(scope="module")
def searcher(songs):
    return Searcher(Collection.of(songs))


@pytest.mark.parametrize(
    "changes",
    [{}, {"stretch": 0.7}, {"stretch": 1.15}, {"stretch": 1.45}, {"stretch": 2}, {"key_change_at": 0.7}],
    ids=str,
)
def test_a_cover_is_found_and_significant(searcher, songs, changes):
    for song in songs[:4]:
        first, second = searcher.search(Query(song=cover(song, **changes), top=2))
        assert (first.id, first.transpose) == (song.id, 9)
        assert first.expect < 0.1
        assert first.expect < second.expect
        assert first.score > second.score


def test_an_excerpt_is_placed_in_its_song(searcher, songs):
    bridge = songs[7].chords[38:52]
    excerpt = Song("/excerpt", [(a - bridge[0][0], b - bridge[0][0], label) for a, b, label in bridge])
    (hit,) = searcher.search(Query(song=cover(excerpt, 1, 0.94, errors=0), top=1, show=True))
    assert (hit.id, hit.transpose) == (songs[7].id, 11)
    assert (hit.start, hit.end) == pytest.approx((bridge[0][0], bridge[-1][1]), abs=3)
    assert sum(mark == "=" for _, _, mark in hit.alignment) >= 10


def test_chord_sheets_find_recordings_and_are_found(searcher, songs):
    assert searcher.search(Query(song=sheet(cover(songs[3], errors=0.05))))[0].id == songs[3].id
    mixed = Searcher(Collection.of([*songs[:50], *map(sheet, songs[50:100])]))
    hit = mixed.search(Query(song=cover(songs[60], errors=0.05)))[0]
    assert (hit.id, hit.start, hit.end) == (songs[60].id, None, None)


def test_a_store_of_three_tells_a_version_from_a_stranger(songs):
    small = Searcher(Collection.of([songs[0], songs[1], cover(songs[0])]))
    version, stranger = small.search(Query(like="/cover"))
    assert (version.id, stranger.id) == (songs[0].id, songs[1].id)
    assert version.expect < 0.001 < stranger.expect
    assert small.search(Query(like="/cover", max_expect=0.001)) == [version]


def test_many_versions_of_one_song_do_not_hide_each_other(songs):
    versions = [cover(replace(songs[0], id=str(n)), n, 0.9 + n / 200, name=f"/v{n}") for n in range(40)]
    hits = Searcher(Collection.of([*versions, *songs[1:20]])).search(
        Query(song=songs[0], top=100, max_expect=0.1)
    )
    assert {hit.id for hit in hits} >= {version.id for version in versions}


@pytest.mark.parametrize("scoring", [None, *PRESETS.values()], ids=["default", *PRESETS])
def test_hits_do_not_depend_on_order_threads_top_or_key(searcher, songs, scoring, monkeypatch):
    query = Query(song=cover(songs[5]), top=250, scoring=scoring)
    hits = searcher.search(query)
    assert len({hit.id for hit in hits}) == 250
    assert [hit.expect for hit in hits] == sorted(hit.expect for hit in hits)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert Searcher(Collection.of(songs[::-1])).search(replace(query, top=20)) == hits[:20]
    (moved,) = searcher.search(replace(query, song=cover(songs[5], 8), top=1))
    assert moved == replace(hits[0], transpose=(hits[0].transpose - 5) % 12)


def test_the_prefilter_keeps_the_version(songs, monkeypatch):
    monkeypatch.setattr(ranking, "_LEAST_KEPT", 10)
    searcher = Searcher(Collection.of([*songs[:-1], sheet(songs[-1])]))
    for song in [*songs[:5], songs[-1]]:
        query = Query(song=cover(song, stretch=1.1, errors=0.1), top=300)
        quick, exhaustive = searcher.search(query), searcher.search(replace(query, exhaustive=True))
        assert len(quick) < 50 < len(exhaustive)
        assert quick[0] == exhaustive[0]
        assert quick[0].id == song.id


def test_odd_songs_are_answered(searcher, songs):
    blip, silence = Song("/blip", [(0, 0.1, "C"), (0.1, 0.2, "G")]), Song("/silence", [(0, 9, "N")])
    assert searcher.search(Query(song=blip))
    odd = Searcher(Collection.of([blip, silence, Song("/empty", []), songs[0]]))
    assert [hit.id for hit in odd.search(Query(song=cover(songs[0])))] == [songs[0].id]
    assert Searcher(Collection.of([])).search(Query(song=songs[0])) == []
    with pytest.raises(ChordtoolError, match="/silence: it has no chords"):
        odd.search(Query(like="/silence"))
    with pytest.raises(ChordtoolError, match="no song with this id"):
        odd.search(Query(like="/other"))
    with pytest.raises(UsageError, match="at most 4 hours"):
        Query(song=Song("/drone", [(0, 80_000, "C")]))


@pytest.mark.parametrize("scoring", [None, PRESETS["hanna"]], ids=["default", "hanna"])
def test_dupes_groups_copies_and_versions(songs, scoring):
    drone, silence = Song("/drone", [(0, 5, "C")]), Song("/silence", [(0, 9, "N")])
    extra = [
        cover(songs[1], errors=0.05),
        replace(songs[1], id="/copy"),
        drone,
        cover(drone, errors=0, name="/drone 2"),
    ]
    store = Collection.of([*songs[:60], *extra, silence, replace(silence, id="/silence 2")])
    groups = find_groups(Searcher(store), scoring=scoring)
    ids = [[member.id for member in group] for group in groups]
    assert ids == [["/copy", "/cover", songs[1].id], ["/drone", "/drone 2"]]
    assert groups[0][0].expect == 0
    assert find_groups(Searcher(store.take(np.arange(len(store))[::-1])), scoring=scoring) == groups


def test_every_hit_has_an_expect_of_its_own(songs):
    copies = [replace(songs[0], id=f"/copy {number}") for number in range(165)]
    hits = Searcher(Collection.of([*copies, *songs[1:]])).search(
        Query(song=songs[0], top=1000, max_expect=0.001)
    )
    assert {hit.id for hit in hits} == {song.id for song in copies}
