from dataclasses import replace

import numpy as np
import pytest

from benchmarks.recordings import duration, plan_excerpts, write_excerpt
from benchmarks.training.variations import as_sheet, stretched, without_trace
from chordtool import ChordtoolError, extract_songs
from chordtool.collection import Collection
from chordtool.experiments.evaluation import evaluate
from chordtool.formats.classes import read_classes
from chordtool.search.dupes.groups import find_groups
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from chordtool.search.versions.made_up import made_up_song, played_trace
from chordtool.song import Song, trace_field


def take(song, number):
    """The same chords under another melody."""
    return Song(f"/take {number}", song.chords, {"trace": trace_field(played_trace(song.chords, number))})


def cut(song, start, seconds):
    """With its trace alone, as when an engine finds no chords in it."""
    trace = song.trace[2 * start : 2 * (start + seconds)]
    return Song("/clip", [(0, seconds, "N")], {"trace": trace_field(trace)})


@pytest.fixture(scope="module")
def songs():
    return [replace(made_up_song(1000 + number), id=f"/{number:03}") for number in range(200)]


@pytest.fixture(scope="module")
def searcher(songs):
    return Searcher(Collection.of(songs))


@pytest.mark.parametrize("factor", [0.95, 1, 1.06])
def test_a_clip_is_found_by_its_trace_and_placed_to_a_second(searcher, songs, factor):
    for song in songs[:5]:
        (hit,) = searcher.search(Query(song=stretched(cut(song, 41, 24), factor), top=1))
        assert (hit.id, hit.transpose) == (song.id, 0)
        assert hit.expect < 0.1
        assert (hit.start, hit.end) == pytest.approx((41, 65), abs=1)
        assert (hit.query_start, hit.query_end) == pytest.approx((0, 24 * factor), abs=1)
        assert hit.tempo_ratio == pytest.approx(factor, abs=0.025)


def test_a_silent_clip_is_refused_and_a_chordless_one_skips_songs_without_traces(songs):
    mixed = Searcher(Collection.of([songs[0], without_trace(songs[1]), as_sheet(songs[2])]))
    assert [hit.id for hit in mixed.search(Query(song=cut(songs[0], 10, 20)))] == [songs[0].id]
    with pytest.raises(ChordtoolError, match="no chords"):
        mixed.search(Query(song=Song("/hush", [(0, 9, "N")], {"trace": trace_field(bytes([252] * 18))})))


def test_versions_of_every_kind_come_before_strangers_of_every_kind(songs):
    kinds = (lambda song: song), without_trace, as_sheet
    strangers = [kinds[number % 3](song) for number, song in enumerate(songs[1:])]
    versions = [kind(take(songs[0], number)) for number, kind in enumerate(kinds)]
    hits = Searcher(Collection.of([*strangers, *versions])).search(Query(song=songs[0], top=4))
    assert {hit.id for hit in hits[:3]} == {song.id for song in versions}
    assert hits[2].expect < 0.1


@pytest.mark.parametrize("kind", [lambda song: song, without_trace], ids=["traces", "chords"])
def test_a_store_of_takes_of_one_song_is_one_group(songs, kind):
    takes = [kind(stretched(take(songs[3], number), 0.97 + number / 1000)) for number in range(60)]
    searcher = Searcher(Collection.of(takes))
    assert [len(group) for group in find_groups(searcher)] == [60]
    assert len(searcher.search(Query(like="/take 0", top=100, max_expect=0.01))) == 59


@pytest.fixture(scope="module")
def real(data):
    """The first 60 classes of the Lakh files that have versions, and the four recordings."""
    classes = read_classes(str(data / "lakh" / "classes.tsv"))
    names, counts = np.unique([*classes.values()], return_counts=True)
    chosen = {path: name for path, name in classes.items() if name in names[counts > 1][:60]}
    files = [*(data / "lakh" / "clean_midi" / path for path in chosen), *sorted(data.glob("audio/*"))]
    return Searcher(Collection.of(extract_songs(files, engine="native", on_skip=print))), chosen


def test_real_versions_are_found(real):
    assert evaluate(*real).over_queries.first_tier >= 0.93


def test_degraded_excerpts_of_real_recordings_are_found(real, data, tmp_path):
    sources = [path for path in sorted(data.glob("audio/*")) if duration(path) > 60]
    excerpts = [excerpt for source in sources for excerpt in plan_excerpts(source, 15, tmp_path)]
    for excerpt in excerpts:
        write_excerpt(excerpt)
    songs = extract_songs([excerpt.path for excerpt in excerpts], engine="native")
    hits = [real[0].search(Query(song=song, top=1))[0] for song in songs]
    assert [hit.id for hit in hits] == [excerpt.source for excerpt in excerpts]
    assert [-hit.transpose % 12 for hit in hits] == [excerpt.semitones % 12 for excerpt in excerpts]
    assert np.mean([hit.expect < 0.1 for hit in hits]) >= 0.9
