import os
import subprocess
import sys

import numpy as np
import parasail
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chordtool.align.scores import Costs, best_scores, pair_scores, transposed_scores
from chordtool.align.traceback import align, path
from chordtool.ragged import Ragged


def plain_score(query, song, matrix, gap_open, gap_extend):
    """Gotoh's recurrence as the textbook has it."""
    never = float("-inf")
    h, e, f = ([[start] * (len(song) + 1) for _ in range(len(query) + 1)] for start in (0, never, never))
    for i, a in enumerate(query, 1):
        for j, b in enumerate(song, 1):
            e[i][j] = max(e[i][j - 1] - gap_extend, h[i][j - 1] - gap_open)
            f[i][j] = max(f[i - 1][j] - gap_extend, h[i - 1][j] - gap_open)
            h[i][j] = max(0, h[i - 1][j - 1] + int(matrix[a][b]), e[i][j], f[i][j])
    return max(map(max, h))


def plain_best(query, song, costs):
    return max(plain_score(query, song, m, costs.gap_open, costs.gap_extend) for m in costs.matrices)


def random_songs(random, count, longest, symbols):
    return Ragged.of(
        [random.integers(symbols, size=random.integers(longest + 1)) for _ in range(count)], np.uint16
    )


def rows_of(songs):
    return [songs[row] for row in range(len(songs))]


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    symbols = draw(st.sampled_from([1, 3, 24, 300]))
    scale = draw(st.sampled_from([2, 40, 127, 128, 20_000, 10**9]))
    matrices = random.integers(-scale, scale + 1, (draw(st.sampled_from([1, 3])), symbols, symbols), np.int32)
    gaps = st.sampled_from([0, 1, scale // 3, scale, 128, 200])
    queries = random_songs(random, draw(st.sampled_from([0, 1, 5])), 14, symbols)
    songs = random_songs(random, draw(st.sampled_from([0, 1, 9, 70])), 14, symbols)
    return queries, songs, Costs(matrices, draw(gaps), draw(gaps))


@settings(max_examples=150)
@given(problems())
def test_scores_equal_the_plain_reference(problem):
    queries, songs, costs = problem
    expected = [[plain_best(query, song, costs) for song in rows_of(songs)] for query in rows_of(queries)]
    assert best_scores(queries, songs, costs).tolist() == expected


@settings(max_examples=60)
@given(problems())
def test_a_traced_path_earns_the_best_score(problem):
    queries, songs, costs = problem
    for query, song in zip(rows_of(queries), rows_of(songs), strict=False):
        found = align(query, song, costs)
        earned, before = 0, None
        for i, j in path(query, song, costs, found):
            kind = (i is None, j is None)
            if any(kind):
                earned -= min(costs.gap_extend, costs.gap_open) if kind == before else costs.gap_open
            else:
                earned += int(costs.matrices[found.transpose, query[i], song[j]])
            before = kind
        assert earned == found.score == plain_best(query, song, costs)


def rotating(match, mismatch, gap_open, gap_extend):
    same = np.where(np.eye(12, dtype=bool), match, mismatch).astype(np.int32)
    return Costs(np.stack([np.roll(same, shift, axis=1) for shift in range(12)]), gap_open, gap_extend)


@pytest.mark.parametrize("gaps", [(5, 2), (3, 3), (0, 9), (2, 7)])
@pytest.mark.parametrize("match", [4, 30, 900])
def test_long_songs_on_all_threads_equal_parasail(gaps, match):
    random = np.random.default_rng(match)
    songs = rows_of(random_songs(random, 300, 150, 12))
    songs = Ragged.of([song if len(song) else [0] for song in [*songs, *songs[:3]]], np.uint16)
    costs = rotating(match, -3, *gaps)
    letters = np.array(list("ABCDEFGHIJKL"))
    matrix = parasail.matrix_create("ABCDEFGHIJKL", match, -3)
    expected = [
        [
            max(
                parasail.sw("".join(letters[(query + t) % 12]), "".join(letters[song]), *gaps, matrix).score
                for t in range(12)
            )
            for song in rows_of(songs)
        ]
        for query in rows_of(songs)[:2]
    ]
    assert best_scores(songs.take([0, 1]), songs, costs).tolist() == expected
    square = best_scores(songs, songs, costs)
    assert square[:2].tolist() == expected
    assert pair_scores(songs, costs).tolist() == square[np.triu_indices(len(songs), 1)].tolist()


def test_each_transposition_of_chosen_rows():
    songs = Ragged.of([[2, 7, 9], [], [5, 0, 5, 7]], np.uint16)
    scores = transposed_scores(np.array([0, 5, 7], np.uint16), songs, rotating(2, -9, 9, 9), np.array([2, 0]))
    assert scores.argmax(axis=0).tolist() == [0, 2]
    assert scores.max(axis=0).tolist() == [6, 6]


@pytest.mark.parametrize(
    ("cpu", "features", "vector_bytes"),
    [("generic", "", 16), ("haswell", "+avx,+avx2", 32), ("generic", "", 64)],
    ids=["generic", "avx2", "64-byte-layout"],
)
def test_other_processors(cpu, features, vector_bytes, tmp_path):
    from chordtool.align.vectors import VECTOR_BYTES

    if cpu == "haswell" and VECTOR_BYTES < 32:
        pytest.skip("this processor cannot run AVX2")
    # LLVM splits vectors that are wider than the target's, so AVX-512's layout runs anywhere.
    width = (
        "vectors.VECTOR_BYTES = 64"
        if vector_bytes == 64
        else f"assert vectors.VECTOR_BYTES == {vector_bytes}"
    )
    program = f"""
import runpy, numpy as np
from chordtool.align import vectors
{width}
here = runpy.run_path({__file__!r})
random = np.random.default_rng(0)
for scale, gaps in [(9, (0, 0)), (9, (2, 5)), (9, (5, 1)), (9000, (900, 10))]:
    costs = here["Costs"](random.integers(-scale, scale, (2, 300, 300), np.int32), *gaps)
    queries, songs = (here["random_songs"](random, count, 25, 300) for count in (2, 70))
    expected = [[here["plain_best"](queries[i], songs[j], costs) for j in range(70)] for i in range(2)]
    assert here["best_scores"](queries, songs, costs).tolist() == expected
"""
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env={**os.environ, **target}, check=True)
