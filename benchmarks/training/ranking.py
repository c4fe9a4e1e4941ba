"""Fits chordtool/search/versions/model.json on the design half of the data: `make ranking`.

It prints each kind's first tier under cross-validation, by which measures and constants are chosen.
"""

import json
import zlib
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks import corpus
from benchmarks.common import ace_identities, ace_songs
from benchmarks.corpus import in_design_half
from benchmarks.training.variations import as_excerpt, as_sheet, as_version, without_trace
from chordtool.collection import Collection
from chordtool.search.versions.evidence import Evidence, gather
from chordtool.search.versions.model import CHANCES, MODEL_FILE, Model
from chordtool.search.versions.panel import PANEL_SONGS, Panel
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.shortlist import SHORTLIST

AGAINST = {"backwards", "tempo_gap", "hubness"}  # A measure may only count the way it was meant to.
FOLDS, RIDGE = 4, 0.0003
WRONG_LABELS = 0.02  # Some files are misnamed, so no one version may cost the fit more than this chance.


class Example(NamedTuple):
    evidence: Evidence
    made_up_evidence: Evidence | None  # against a made-up panel, if the example serves to measure chance
    is_version: np.ndarray  # for each song of the shortlist
    versions: int
    fold: int


class Store:
    def __init__(self, songs, classes):
        self.search, self.classes, self._made_up_panels = VersionSearch(songs), classes, {}

    def examples(self, kind, queries, measure_chance=False):
        """One for each (song, class) that is compared in this way with a full shortlist."""
        songs = self.search.songs
        for song, name in queries:
            own_row = songs.find(song.id)
            for comparison, rows in self.search.shortlists(Collection.of([song]), own_row, SHORTLIST, True):
                if comparison.kind == kind and len(rows) == SHORTLIST:
                    yield Example(
                        gather(comparison, self.search.panel(comparison.view), songs, rows),
                        gather(comparison, self._made_up(comparison.view), songs, rows)
                        if measure_chance
                        else None,
                        self.classes[rows] == name,
                        np.count_nonzero(self.classes == name) - (own_row is not None),
                        zlib.crc32(str(name).encode()) // 2 % FOLDS,
                    )

    def _made_up(self, view):
        if view not in self._made_up_panels:
            self._made_up_panels[view] = Panel(Collection.of([]), view).for_songs(self.search.songs)
        return self._made_up_panels[view]


def fit_weights(examples):
    """Sets each version against all the unrelated songs of its shortlist. The sizes add up to 1."""
    examples = [example for example in examples if example.is_version.any()]
    names, versions = (
        list(examples[0].evidence.measures),
        np.array([example.is_version for example in examples]),
    )
    measures = np.array(
        [np.column_stack([*example.evidence.measures.values()])[PANEL_SONGS:] for example in examples]
    )
    spread = np.maximum((measures - measures.mean(axis=1, keepdims=True)).std(axis=(0, 1)), 1e-3)
    measures, share = measures / spread, versions / versions.sum(axis=1, keepdims=True) / len(versions)

    def loss(weights):
        totals = measures @ weights
        odds = np.exp(np.maximum(totals - totals.max(axis=1, keepdims=True), -200))
        rivals = (odds * ~versions).sum(axis=1, keepdims=True)
        wins = odds / (odds + rivals)
        pull = -share * wins * (1 - wins) / (wins + WRONG_LABELS)
        slopes = pull - pull.sum(axis=1, keepdims=True) * odds * ~versions / rivals
        value = -(share * np.log(wins + WRONG_LABELS)).sum() + RIDGE * weights @ weights
        return value, np.tensordot(slopes, measures, 2) + 2 * RIDGE * weights

    bounds = [(None, 0) if name in AGAINST else (0, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / spread
    return dict(zip(names, np.round(best / np.abs(best).sum(), 4).tolist(), strict=True))


def cross_validated_first_tier(examples):
    tiers = []
    for fold in range(FOLDS):
        weights = fit_weights([example for example in examples if example.fold != fold])
        for example in examples:
            if example.fold == fold and example.versions:
                order = np.argsort(-example.evidence.leads(weights))
                tiers.append(example.is_version[order[: example.versions]].mean())
    return np.mean(tiers)


def chance_leads(evidence, versions, weights, songs):
    """The leads that unrelated songs reach with each of CHANCES. The shortlists hold all that come near."""
    leads = np.concatenate(
        [found.leads(weights)[~own] for found, own in zip(evidence, versions, strict=True)]
    )
    return np.sort(leads)[::-1][(CHANCES * songs * len(evidence)).astype(int)].round(3).tolist()


def fit(kind, ranked, chance):
    weights, versions = fit_weights(ranked), [example.is_version for example in chance]
    print(f"{kind}: first tier {cross_validated_first_tier(ranked):.3f} by folds", flush=True)
    panels = zip(*((example.evidence, example.made_up_evidence) for example in chance), strict=True)
    return Model(
        weights, *(chance_leads(found, versions, weights, len(corpus.mixed()[0])) for found in panels)
    )


def main():
    random = np.random.default_rng(0)

    def designed(songs, classes):
        return [
            (song, name)
            for song, name in zip(songs, classes, strict=True)
            if in_design_half(name) and song.chords
        ]

    def varied(queries, vary):
        return [(vary(song, random), name) for song, name in queries]

    store, truths = Store(*corpus.mixed()), Store(ace_songs("Ground-Truth"), ace_identities())
    stored = designed(*corpus.mixed())
    covers, loners = (
        [pair for pair in stored if (np.sum(store.classes == pair[1]) > 1) == has] for has in (True, False)
    )
    recordings, labels = designed(*corpus.billboard_recordings()), designed(*corpus.chordino_labels())
    clips = [
        pair for cut in corpus.EXCERPT_CUTS[1:] for pair in designed(*corpus.excerpt_songs("native", *cut))
    ]
    estimates = [pair for pair in zip(ace_songs("CM1"), truths.classes, strict=True) if pair[1] % 2 == 0]
    traced = covers + recordings
    bare, bare_loners = (
        [(without_trace(song), name) for song, name in some] for some in (covers + labels, loners)
    )
    # For each kind: queries with versions in the store, others among human annotations, and strangers.
    plans = {
        "traces": (traced + varied(traced, as_version), [], loners),
        "traces, excerpt": (clips + varied(traced, as_excerpt), [], clips[::2] + varied(loners, as_excerpt)),
        "chords": (bare + varied(bare[::2], as_version), estimates, bare_loners),
        "chords, excerpt": [varied(some, as_excerpt) for some in (bare * 2, estimates, bare_loners * 2)],
        "sheets": [varied(some, as_sheet) for some in (bare, estimates, bare_loners)],
    }
    models = {}
    for kind, (queries, annotated, strangers) in plans.items():
        ranked = [*store.examples(kind, queries), *truths.examples(kind, annotated)]
        models[kind] = fit(kind, ranked, [*store.examples(kind, strangers, measure_chance=True)])._asdict()
    MODEL_FILE.write_text(json.dumps(models, indent=1) + "\n")


if __name__ == "__main__":
    main()
