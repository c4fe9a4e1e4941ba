from itertools import accumulate, groupby, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chordtool.align.sequences import change_chords, changes, sample_numbers, sampled
from chordtool.collection import Collection
from chordtool.song import Song

SYMBOLS = {"N": -1, "C": 0, "C:7": 0, "G": 1}
spans = st.lists(st.tuples(st.integers(0, 2500), st.sampled_from([*SYMBOLS])), max_size=12)


@given(st.lists(spans, max_size=4), st.sampled_from([1000, 500, 333]))
def test_sequences_equal_their_definitions(songs, step):
    timed = [
        [
            (a, b, label)
            for (a, b), (_, label) in zip(
                pairwise(accumulate([0, *(ms for ms, _ in song)])), song, strict=True
            )
        ]
        for song in songs
    ]
    collection = Collection.of(
        Song("", [(a / 1000, b / 1000, label) for a, b, label in song]) for song in timed
    )
    table = np.array([SYMBOLS[label] for label in collection.labels], np.int32)
    for row, song in enumerate(timed):
        kept = [(a, b, SYMBOLS[label]) for a, b, label in song if label != "N"]
        merged = [symbol for symbol, _ in groupby(symbol for _, _, symbol in kept)]
        samples = [
            symbol for a, b, symbol in kept for time in range(step // 2, 40_000, step) if a <= time < b
        ]
        assert changes(collection, table)[row].tolist() == merged
        assert sampled(collection, table, step)[row].tolist() == samples
        symbols = table[collection.codes[row]]
        assert symbols[change_chords(collection, table, row)].T.tolist() == [merged, merged]
        middles = [time for a, b, _ in kept for time in range(step // 2, 40_000, step) if a <= time < b]
        assert (sample_numbers(collection, table, row, step) * step + step // 2).tolist() == middles
