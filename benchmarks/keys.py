"""On songs that were not fitted: how often the tonic is right, and numerals hit in the right key."""

from itertools import groupby

import numpy as np

from benchmarks.common import ace_songs, print_table
from benchmarks.keyed import billboard, pop909, tonic_accuracy
from chordtool.collection import Collection
from chordtool.harmony.keys import triad_of
from chordtool.harmony.labels import parse_label
from chordtool.harmony.progression import parse_progression
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher

QUERIES = (
    *("V I", "I IV", "IV I", "I IV V", "IV V I", "ii V I", "I V vi IV", "vi IV I V", "I vi IV V", "I V IV"),
    *("I vi ii V", "IV iv I", "I bVII IV", "vi ii V I", "IV V iii vi", "I iii IV", "V vi"),
    *("i iv", "i VII VI", "VI VII i", "iv V i"),
)
CONFIRMED = (
    "I V vi IV",
    "vi IV I V",
    "I vi IV V",
    "I IV V",
    "ii V I",
    "i VII VI V",
    "IV iv I",
    "ii7 V7 Imaj7",
)
TOP, SLACK_SECONDS = 5, 2


def in_key(songs):
    """The share of the top hits whose transposition is the tonic that is annotated in their middle."""
    searcher, by_id = (
        Searcher(Collection.of(keyed.song for keyed in songs)),
        {keyed.song.id: keyed for keyed in songs},
    )
    hits = [hit for query in QUERIES for hit in searcher.search(Query(query, top=TOP))]
    return np.mean(
        [by_id[hit.id].keys_at([(hit.start + hit.end) / 2])[0].root == hit.transpose for hit in hits]
    )


def key_rows(split="test"):
    for load in (billboard, pop909):
        for extracted in (False, True):
            songs = load(split, extracted)
            names = {
                "songs": f"{load.__name__}, {len(songs)}",
                "chords": "extracted" if extracted else "human",
            }
            yield names | {"tonic right": tonic_accuracy(songs), "top hits in key": in_key(songs)}


def has_triads(song, start, end, triads):
    chords = (parse_label(label) for a, b, label in song.chords if a < end and b > start)
    changes = [triad for triad, _ in groupby(triad_of(chord) for chord in chords if chord)]
    return any(changes[at : at + len(triads)] == triads for at in range(len(changes)))


def confirmation_rows():
    """Hits on Chordino's chords for 600 recordings, against the human labels of those."""
    estimates, truths = ace_songs("CM1"), ace_songs("Ground-Truth")
    searcher = Searcher(estimates)
    for query in CONFIRMED:
        there, anywhere = [], []
        for hit in searcher.search(Query(query, top=len(estimates), min_score=70)):
            triads = [triad_of(chord.transposed(hit.transpose)) for chord in parse_progression(query).chords]
            truth = truths.song(estimates.find(hit.id))
            there.append(has_triads(truth, hit.start - SLACK_SECONDS, hit.end + SLACK_SECONDS, triads))
            anywhere.append(has_triads(truth, 0, np.inf, triads))
        yield {
            "query": query,
            "hits": len(there),
            "at the hit": sum(there),
            "in the song": sum(anywhere),
            "of the top 10": sum(anywhere[:10]),
        }


def main():
    print_table(key_rows())
    print_table(confirmation_rows())


if __name__ == "__main__":
    main()
