"""Whether a degraded excerpt finds its recording among the Lakh files, and is placed rightly in it."""

import numpy as np

from benchmarks import corpus
from benchmarks.common import print_table
from benchmarks.corpus import halves
from benchmarks.recordings import excerpts
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher

PLACED_SECONDS = 1.25  # a second, and half a step


def outcome(searcher, excerpt, song):
    """The best hit that is not the source shows what a store without the source would have given."""
    hits = searcher.search(Query(song=song, top=2))
    first = bool(hits) and hits[0].id == excerpt.source
    stranger = min((hit.expect for hit in hits if hit.id != excerpt.source), default=np.inf)
    placed = first and all(
        abs(there - excerpt.start - here * excerpt.tempo) <= PLACED_SECONDS
        for there, here in ((hits[0].start, hits[0].query_start), (hits[0].end, hits[0].query_end))
    )
    return {
        "first": first,
        "and expect < 0.1": first and hits[0].expect < 0.1,
        "placed": placed,
        "tempo to 3%": first and abs((hits[0].tempo_ratio or 0) * excerpt.tempo - 1) <= 0.03,
        "stranger < 0.1": stranger < 0.1,
        "stranger < 0.01": stranger < 0.01,
    }


def rows(engine):
    searcher = Searcher(corpus.mixed(engine)[0])
    for seconds, by_phone in corpus.EXCERPT_CUTS:
        songs, names = corpus.excerpt_songs(engine, seconds, by_phone)
        outcomes = [outcome(searcher, *pair) for pair in zip(excerpts(seconds, by_phone), songs, strict=True)]
        for half, chosen in halves(names):
            shares = {
                key: f"{np.mean([each[key] for each in outcomes], where=chosen):.3f}" for key in outcomes[0]
            }
            cut = f"{seconds} s{', by phone' * by_phone}"
            yield {"engine": engine, "excerpt": cut, "recordings": half, "queries": chosen.sum()} | shares


def main():
    print_table(row for engine in ("chordino", "native") for row in rows(engine))


if __name__ == "__main__":
    main()
