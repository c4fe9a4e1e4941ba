"""What the prefilter loses, with the Lakh files hidden among a million made-up songs.

An exhaustive search takes seconds, so it is run only for a query that has lost a version which, judged
by itself, would have entered its top ten. The other queries' top tens are taken as they stand.
"""

import sys
import time

import numpy as np

from benchmarks.common import recombined_songs
from benchmarks.corpus import lakh
from chordtool.collection import Collection
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.views import comparisons


def main(count=1_000_000):
    songs, classes = lakh()
    search = VersionSearch(Collection.join([songs, recombined_songs(count - len(songs), seed=1)]))
    kept = lost = total = checked = 0
    times = []
    for row, name in enumerate(classes):
        versions = np.setdiff1d(np.flatnonzero(classes == name), row)
        if not len(versions):
            continue
        query, start = songs.take([row]), time.perf_counter()
        quick = search.ranking(query, row, 10, exhaustive=False)
        times.append(time.perf_counter() - start)
        missing = np.setdiff1d(versions, quick)
        kept, total = kept + len(versions) - len(missing), total + len(versions)
        contenders = search.judge(comparisons(query, search.songs, np.append(missing, quick[-1])))
        if contenders[0].row != quick[-1]:
            checked += 1
            lost += np.isin(missing, search.ranking(query, row, 10, exhaustive=True)).sum()
    print(f"{count:,} songs, {len(times)} queries ({checked} also exhaustive), {total} true versions")
    print(f"In the top ten: {kept}; lost to the prefilter: {lost}; kept: {kept / (kept + lost):.4f}")
    print(f"Ranking takes {np.median(times):.3f} s (median), {np.quantile(times, 0.95):.3f} s (95%)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
