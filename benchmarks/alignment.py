"""One query against 100,000 songs in memory, in 12 keys, beside pyopal on the same cores."""

import numpy as np
import pyopal
from scoring_matrices import ScoringMatrix

from benchmarks.common import ace_songs, best_time, print_table, recombined_songs
from chordtool.align.scores import Costs, best_scores
from chordtool.align.sequences import changes
from chordtool.harmony.alphabets import QUALITIES, simplify_chord
from chordtool.harmony.chord import Chord
from chordtool.harmony.distances import harte_similarity
from chordtool.harmony.labels import parse_label
from chordtool.ragged import Ragged
from chordtool.threads import thread_count

# pyopal takes 27 symbols at most, so both sides use the 24 major and minor chords.
CHORDS = [Chord(root, QUALITIES[quality]) for quality in ("maj", "min") for root in range(12)]
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"


def majmin_changes(songs):
    chords = map(parse_label, songs.labels)
    return changes(songs, np.array([CHORDS.index(simplify_chord(c, "majmin")) if c else -1 for c in chords]))


def transposed(symbols, semitones):
    return symbols // 12 * 12 + (symbols + semitones) % 12


def spelled(symbols):
    return (symbols + ord("A")).astype(np.uint8).tobytes().decode()


def harte_costs(multiplier, subtractor, gap_open, gap_extend):
    matrix = np.floor(multiplier * harte_similarity(CHORDS, CHORDS) - subtractor + 0.5).astype(np.int32)
    return Costs(np.stack([matrix[transposed(np.arange(24), t)] for t in range(12)]), gap_open, gap_extend)


def opal_scores(query, database, costs):
    """Its database is built beforehand, as our sequences are."""
    matrix = ScoringMatrix(costs.matrices[0].tolist(), alphabet=LETTERS)
    best = np.zeros(len(database), np.int64)
    for t in range(12):
        results = pyopal.align(
            spelled(transposed(query, t)), database, matrix,
            gap_open=costs.gap_open, gap_extend=costs.gap_extend,
            algorithm="sw", mode="score", threads=thread_count(), ordered=True,
        )  # fmt: skip
        best = np.maximum(best, np.fromiter((result.score for result in results), np.int64, len(database)))
    return best


def compare(name, query, songs, database, costs):
    queries = Ragged.of([query], np.uint16)
    assert np.array_equal(best_scores(queries, songs, costs)[0], opal_scores(query, database, costs))
    ours = best_time(lambda: best_scores(queries, songs, costs), 5)
    theirs = best_time(lambda: opal_scores(query, database, costs), 2)
    cells = 12 * len(query) * len(songs.values)
    return {
        "query": name,
        "gaps": f"{costs.gap_open}/{costs.gap_extend}",
        "chordtool s": ours,
        "pyopal s": theirs,
        "times faster": theirs / ours,
        "G cells/s": cells / ours / 1e9,
    }


def main():
    songs = majmin_changes(recombined_songs(100_000))
    database = pyopal.Database([spelled(songs[row]) for row in range(len(songs))], alphabet=LETTERS)
    real = majmin_changes(ace_songs("Ground-Truth"))
    song = real[int(np.argsort(real.lengths)[len(real) // 2])]
    print(f"{len(songs):,} songs, {thread_count()} threads, equal scores")
    print_table(
        compare(name, query, songs, database, costs)
        for name, query in (("8 chords", song[:8]), (f"a song of {len(song)}", song))
        for costs in (harte_costs(10, 5, 6, 3), harte_costs(10, 5, 4, 4), harte_costs(30, 15, 10, 3))
    )


if __name__ == "__main__":
    main()
