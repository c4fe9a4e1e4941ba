from dataclasses import replace

import pytest

from chordtool.align.scoring import PRESETS, Scoring
from chordtool.search.query import Query

HARTE = Scoring("harte", 30, 15, 10, 3, "none", "changes", "chordino")


def test_scores_are_those_of_the_definition(searcher_of):
    searcher = searcher_of(same="D G A D", seventh="Dmaj7 G A D", gap="D G Eb Ab A D")
    hits = searcher.search(Query("C F G C", scoring=HARTE))
    # Equal chords score 30 - 15, D against Dmaj7 30 * 3/4 - 15 rounded, and two skipped chords cost 10 + 3.
    assert [(hit.id, hit.score, hit.transpose) for hit in hits] == [
        ("same", 60, 2),
        ("seventh", 53, 2),
        ("gap", 47, 2),
    ]


def test_self_normalisation_divides_by_the_longer_song(searcher_of):
    (hit,) = searcher_of(song="C F G C Eb Ab Db Gb").search(
        Query("C F G C", scoring=replace(HARTE, normalize="self"))
    )
    assert (hit.score, hit.start, hit.end) == (0.5, 0, 8)


@pytest.mark.parametrize("scoring", [PRESETS["freedman"], PRESETS["hanna"], replace(HARTE, sequence="timed")])
def test_the_transposition_is_from_the_query_up_to_the_song(searcher_of, song, scoring):
    searcher = searcher_of(cover="N Eb Cm Fm Bb7 Eb Ab Eb")
    (hit,) = searcher.search(Query(song=song("query", "G Em Am D7 G C G"), scoring=scoring))
    assert (hit.transpose, hit.start, hit.end) == (8, 2, 16)
