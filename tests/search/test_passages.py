from dataclasses import replace

import pytest

from benchmarks.mixes import medley
from benchmarks.training.variations import stretched, without_trace
from chordtool.collection import Collection
from chordtool.search.dupes.groups import find_groups
from chordtool.search.passages.compare import compare
from chordtool.search.passages.scan import scan
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.versions.made_up import made_up_song
from chordtool.song import Song, section, trace_field
from tests.search.test_traces import take


@pytest.fixture(scope="module")
def songs():
    return [replace(made_up_song(2000 + number), id=f"/{number:03}") for number in range(150)]


def spliced(name, *parts):
    """From (song, start, end) in whole seconds."""
    chords, trace = [], b""
    for song, start, end in parts:
        shift, cut = len(trace) / 2 - start, section(song, start, end)
        chords += [(a + shift, b + shift, label) for a, b, label in cut.chords]
        trace += cut.trace[2 * start : 2 * end]
    return Song(name, chords, {"trace": trace_field(trace)})


def test_a_mix_is_listed_and_strangers_leave_gaps(songs):
    played = [songs[1], made_up_song(3), songs[2], songs[3], made_up_song(2), songs[1]]
    mix, parts = medley(0, played, [song.id for song in played])
    rows, stored = scan(Searcher(Collection.of(songs)).versions, mix), [part for part in parts if part.name]
    assert [row.id for row in rows] == [part.name for part in stored]
    for row, part in zip(rows, stored, strict=True):
        assert (row.start, row.end) == pytest.approx(part[:2], abs=8)
        assert (row.end - row.start) / (row.song_end - row.song_start) == pytest.approx(
            row.tempo_ratio, abs=0.04
        )


def test_two_songs_share_several_passages(songs):
    pastiche = spliced("/p", (songs[5], 60, 100), (songs[6], 0, 50), (songs[5], 0, 40))
    passages = compare(pastiche, stretched(songs[5], 1.05), None, None, True)
    assert [passage[:4] for passage in passages] == [
        pytest.approx((0, 40, 63, 105), abs=5),
        pytest.approx((90, 130, 0, 42), abs=5),
    ]
    assert [passage.tempo_ratio for passage in passages] == pytest.approx([0.95] * 2, abs=0.02)
    assert passages[1].times[0] == (passages[1].a_start, passages[1].b_start)
    assert (
        sum(bool(compare(a, b, None, None, False)) for a, b in zip(songs[:20], songs[20:], strict=False)) <= 1
    )


def test_a_section_is_a_query_that_leaves_its_song_out(songs):
    pastiche = spliced("/p", (songs[7], 0, 60), (songs[8], 20, 80))
    searcher = Searcher(Collection.of([*songs, pastiche]))
    (hit,) = searcher.search(Query(like="/p", from_=70, to=100, top=1))
    assert hit.id == songs[8].id
    assert (hit.query_start, hit.query_end, hit.start, hit.end) == pytest.approx((70, 100, 30, 60), abs=1)


@pytest.mark.parametrize("kind", [lambda song: song, without_trace], ids=["traces", "chords"])
def test_an_album_joins_none_of_its_songs_to_each_other(songs, kind):
    album = spliced("/album", *((song, 0, int(song.chords[-1][1])) for song in songs[:2]))
    store = Collection.of(map(kind, [*songs[:40], album, stretched(take(songs[0], 1), 1.13)]))
    groups = [
        [(member.id, member.relation, member.linked_to) for member in group]
        for group in find_groups(Searcher(store))
    ]
    assert [[name for name, *_ in group] for group in groups] == [
        ["/000", "/album", "/take 1"],
        ["/001", "/album"],
    ]
    assert groups[1] == [("/001", "part", "/album"), ("/album", "part", "/001")]
    assert groups[0][0][1:] == ("version", "/take 1")


def test_five_hour_near_copies_are_grouped(songs):
    long = spliced("/long", *((song, 0, int(song.chords[-1][1])) for song in songs[20:]))
    assert long.chords[-1][1] > 5 * 3600
    near = spliced("/near", (long, 7, int(long.chords[-1][1])))
    (group,) = find_groups(Searcher(Collection.of([*songs[:20], long, near])))
    assert [(member.id, member.relation) for member in group] == [("/long", "copy"), ("/near", "copy")]
