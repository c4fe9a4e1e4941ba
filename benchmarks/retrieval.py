"""How well the default ranking finds versions, and whether `expect` means what it says.

Nothing was fitted or chosen on the unseen half of the classes. "All" adds the design half.
"""

from itertools import combinations

import numpy as np

from benchmarks import corpus
from benchmarks.common import ace_identities, ace_songs, print_table
from benchmarks.corpus import halves
from benchmarks.training.variations import as_sheet, without_trace
from chordtool.collection import Collection
from chordtool.experiments.evaluation import evaluate
from chordtool.search.dupes.groups import find_groups
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher

SMALL_STORES = 60


def classes_of(songs, names):
    return {songs.id(row): name for row, name in enumerate(names.tolist())}


def changed(labelled, change):
    songs, names = labelled
    return Collection.of(map(change, songs)), names


def versions():
    midi, bare = corpus.lakh(), changed(corpus.lakh(), without_trace)
    tasks = {
        "MIDI finds MIDI": (midi, midi),
        "a recording finds MIDI": (corpus.billboard_recordings(), midi),
        "Chordino's chords find MIDI": (corpus.chordino_labels(), midi),
        "MIDI finds MIDI, without traces": (bare, bare),
        "a chord sheet finds MIDI": (changed(corpus.chordino_labels(), as_sheet), midi),
    }
    for task, ((songs, names), store) in tasks.items():
        searcher = Searcher(store[0])
        for half, chosen in halves(names):
            asked = songs.take(np.flatnonzero(chosen))
            found = evaluate(searcher, classes_of(*store), None, asked, classes_of(asked, names[chosen]))
            measures = {name: f"{value:.3f}" for name, value in found.over_queries._asdict().items()}
            yield {"task": task, "classes": half, "queries": found.queries} | measures


def own_annotation_first():
    searcher, identities = Searcher(ace_songs("Ground-Truth")), ace_identities()
    first = identities[[searcher.ranking(song, 1)[0] for song in ace_songs("CM1")]] == identities
    return f"{first[identities % 2 == 1].mean():.3f} unseen, {first.mean():.3f} of all"


def best_expects(searcher, songs):
    hits = (searcher.search(Query(song=song, top=1)) for song in songs)
    return np.array([found[0].expect if found else np.inf for found in hits])


def false_alarms():
    """How often a song with no version in the store gets a hit that looks significant."""
    for view, (songs, names) in {
        "traces": corpus.lakh(),
        "chords": changed(corpus.lakh(), without_trace),
    }.items():
        loners = np.flatnonzero(((names[:, None] == names).sum(axis=1) == 1) & (songs.codes.lengths > 1))
        expects, random = best_expects(Searcher(songs), songs.take(loners)), np.random.default_rng(0)
        for half, chosen in halves(names[loners]):
            yield alarm_row(view, len(songs), half, expects[chosen])
        unseen = loners[dict(halves(names[loners]))["unseen"]]
        for size in (3, 30):
            stores = (songs.take(random.choice(unseen, size, replace=False)) for _ in range(SMALL_STORES))
            expects = [best_expects(Searcher(store), store.take(range(3))) for store in stores]
            yield alarm_row(view, size, "unseen", np.concatenate(expects))


def alarm_row(view, size, half, expects):
    shares = {f"expect < {limit}": f"{np.mean(expects < limit):.3f}" for limit in (0.1, 0.01)}
    return {"compared by": view, "songs": size, "classes": half, "queries": len(expects)} | shares


def grouping():
    songs, names = corpus.lakh()
    groups, classes = find_groups(Searcher(songs)), classes_of(songs, names)
    found = {pair for group in groups for pair in combinations([member.id for member in group], 2)}
    true = {(a, b) for a, b in combinations(sorted(classes), 2) if classes[a] == classes[b]}
    for half, chosen in halves(names):
        counted = set(names[chosen])
        ours, theirs = ({(a, b) for a, b in pairs if classes[a] in counted} for pairs in (found, true))
        right = len(ours & theirs)
        yield {
            "dupes": half,
            "pairs": len(theirs),
            "precision": right / len(ours),
            "recall": right / len(theirs),
        }


def main():
    for table in (versions, false_alarms, grouping):
        print_table(table())
    print(f"Chordino's chords find their own annotation first: {own_annotation_first()}")


if __name__ == "__main__":
    main()
