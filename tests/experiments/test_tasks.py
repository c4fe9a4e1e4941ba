"""The figures, against scipy and against their definitions spelled out."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr

from chordtool.align.encoding import encode
from chordtool.align.scoring import PRESETS
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.experiments import correlation
from chordtool.experiments.pairs import all_pairs
from chordtool.experiments.tasks import Fcc, Qbn, random_progressions
from chordtool.harmony.labels import chord_label
from fixtures.annotated import made_up_pair, made_up_songs, song_of

FREEDMAN = PRESETS["freedman"]


def plain_adr(truth, results):
    order, best_first = np.argsort(-results, kind="stable"), np.sort(truth)[::-1]
    return np.mean([np.mean(truth[order[: at + 1]] >= best_first[at]) for at in range(len(truth))])


def plain_partial(first, second, controls):
    design = np.column_stack([np.ones(len(first)), *map(rankdata, controls)])
    left = [ranks - design @ np.linalg.lstsq(design, ranks)[0] for ranks in map(rankdata, (first, second))]
    return np.corrcoef(left)[0, 1]


def lengths_of(collections):
    return [encode(side, FREEDMAN).sequences.lengths for side in collections]


def test_dynamic_recall_of_typkes_examples():
    starts = {1: 0, 2: 0, 3: 2, 4: 2, 5: 2}
    for result, expected in (([2, 3, 1, 5, 7], 0.86), ([2, 10, 3, 1, 5], 0.7433)):
        recall = correlation.dynamic_recall(np.array([starts.get(item, 5) for item in result]))
        assert recall == pytest.approx(expected, abs=1e-4)


def test_resampling_by_weights_equals_resampling():
    random = np.random.default_rng(0)
    first, second, copies = random.integers(5, size=(3, 60))
    groups = [correlation.tie_groups(side[None]) for side in (first, second)]
    expected = spearmanr(first.repeat(copies), second.repeat(copies))[0]
    assert correlation.resampled_spearman(*groups, copies.astype(float)) == pytest.approx(expected)


@pytest.mark.parametrize("normalize", ["none", "self"])
def test_fcc_report(normalize):
    scoring, sides = replace(FREEDMAN, normalize=normalize), made_up_pair(40)
    truth, extracted = (np.concatenate(list(all_pairs(side, scoring)[1])) for side in sides)
    lengths = [[*map(pick, combinations(side, 2))] for side in lengths_of(sides) for pick in (min, max)]
    task = Fcc(*sides)
    report = task.report(scoring)
    assert report["p"] == pytest.approx(spearmanr(truth, extracted)[0])
    assert report["adr"] == pytest.approx(plain_adr(truth.astype(float), extracted.astype(float)))
    assert report["p_length_only"] == pytest.approx(spearmanr(lengths[0], lengths[2])[0])
    assert report["p_partial"] == pytest.approx(plain_partial(truth, extracted, lengths))
    assert report["p_low"] < report["p"] < report["p_high"] < 1
    assert task.agreement(scoring) == {"p": report["p"], "p_partial": report["p_partial"]}


def test_qbn_report():
    sides = made_up_pair(15)
    task, lengths = Qbn(*sides, query_seed=3), lengths_of(sides)
    lists, report = list(zip(*task.scores(FREEDMAN), strict=True)), task.report(FREEDMAN)
    assert report["p"] == pytest.approx(np.mean([spearmanr(*pair)[0] for pair in lists]))
    assert report["adr"] == pytest.approx(np.mean([plain_adr(*pair) for pair in lists]))
    assert report["p_length_only"] == pytest.approx(spearmanr(*lengths)[0])
    assert report["p_partial"] == pytest.approx(np.mean([plain_partial(*pair, lengths) for pair in lists]))

    queries = random_progressions("chordino", 3)
    assert Counter(map(len, queries)) == {4: 25, 8: 25, 16: 25, 32: 25}
    assert queries != random_progressions("chordino", 4)
    repeated = song_of("!", [*map(chord_label, queries[0])] * -(-np.max(lengths) // 4))
    assert np.array_equal(next(all_pairs(Collection.of([repeated, *sides[0]]), FREEDMAN)[1]), lists[0][0])


@pytest.mark.parametrize("kind", [Fcc, Qbn])
def test_equal_collections_agree_and_unrelated_ones_do_not(kind):
    songs, others = (Collection.of(made_up_songs(60, seed=seed)) for seed in (0, 9))
    assert {kind(songs, songs).report(FREEDMAN)[key] for key in ("p", "adr", "p_partial", "p_low")} == {1}
    assert abs(kind(songs, others).report(FREEDMAN)["p"]) < 0.3


@pytest.mark.parametrize("kind", [Fcc, Qbn])
@pytest.mark.parametrize("progressions", [["C G"], ["C G"] * 4, ["N"] * 4])
def test_an_undefined_p_is_an_error(kind, progressions):
    songs = Collection.of(song_of(str(at), text.split()) for at, text in enumerate(progressions))
    with pytest.raises(ChordtoolError, match="P is undefined"):
        kind(songs, songs).report(FREEDMAN)


def test_songs_of_one_length_have_no_length_control():
    songs = Collection.of(
        song_of(text, text.split()) for text in ("C G Am F", "C F G C", "Am E Am Dm", "C D E B")
    )
    report = Fcc(songs, songs).report(FREEDMAN)
    assert (report["p_length_only"], report["p_partial"]) == (None, 1)
