"""All pairs of real songs in 12 keys beside pyopal on the same cores, and one iteration of `anneal`."""

from dataclasses import replace

import numpy as np
import pyopal

from benchmarks.alignment import LETTERS, harte_costs, majmin_changes, opal_scores, spelled
from benchmarks.common import ace_songs, best_time, print_table
from chordtool.align.scores import pair_scores
from chordtool.align.scoring import PRESETS
from chordtool.experiments.tasks import Fcc
from chordtool.threads import thread_count

PAPER_SONGS = 529


def compare(songs, costs):
    """pyopal is given each song's successors as a database, built beforehand."""
    texts = [spelled(songs[row]) for row in range(len(songs))]
    databases = [pyopal.Database(texts[row:], alphabet=LETTERS) for row in range(1, len(songs))]
    theirs = []
    their_time = best_time(
        lambda: theirs.extend(opal_scores(songs[row], later, costs) for row, later in enumerate(databases)), 1
    )
    assert np.array_equal(pair_scores(songs, costs), np.concatenate(theirs))
    our_time = best_time(lambda: pair_scores(songs, costs))
    cells = 6 * (songs.lengths.sum() ** 2 - (songs.lengths**2).sum())
    return {
        "gaps": f"{costs.gap_open}/{costs.gap_extend}",
        "chordtool s": our_time,
        "pyopal s": their_time,
        "times faster": their_time / our_time,
        "G cells/s": cells / our_time / 1e9,
    }


def iteration(task, gap_open, gap_extend):
    """Both collections' pairs, ranked and correlated. A task remembers scorings, so each run has its own."""
    scorings = (
        replace(PRESETS["freedman"], multiplier=multiplier, gap_open=gap_open, gap_extend=gap_extend)
        for multiplier in (29, 28, 27)
    )
    return {"gaps": f"{gap_open}/{gap_extend}", "seconds": best_time(lambda: task.agreement(next(scorings)))}


def main():
    songs = majmin_changes(ace_songs("Ground-Truth"))
    print(f"All pairs of {len(songs)} songs, {thread_count()} threads, equal scores")
    print_table(compare(songs, costs) for costs in (harte_costs(10, 5, 6, 3), harte_costs(30, 15, 10, 3)))
    rows = np.arange(PAPER_SONGS)
    task = Fcc(ace_songs("Ground-Truth").take(rows), ace_songs("CM1").take(rows))
    print(f"\nOne FCC iteration on {len(task)} pairs of annotations, TPS")
    print_table(iteration(task, *gaps) for gaps in ((0, 28), (10, 28), (28, 10)))


if __name__ == "__main__":
    main()
