"""Fits chordtool/search/versions/model.json: `make ranking`.

The step matrix is learned from Chordino's errors on 600 recordings. The weights and the scale of `expect`
are fitted on half of those and half of the Lakh classes; `benchmarks.retrieval` reports the rest apart.
"""

import json
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import ace_identities, ace_songs
from benchmarks.corpus import chordino_labels as recordings
from benchmarks.corpus import in_design_half as in_fitted_half
from benchmarks.corpus import lakh
from chordtool.collection import Collection
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.ragged import Ragged
from chordtool.search.triads import triads_of
from chordtool.search.versions.model import MODEL_FILE, Model
from chordtool.search.versions.panel import PANEL_SONGS
from chordtool.search.versions.ranking import VersionSearch
from chordtool.search.versions.shortlist import SHORTLIST
from chordtool.search.versions.steps import AGE_CLASSES, FINE_MS, aged
from chordtool.song import Song

KINDS = 2 * AGE_CLASSES
WEIGHT_IN_ALL = 12  # which makes a lead about as large as its log-odds
# A measure may only count the way it was meant to.
AGAINST = {"backwards", "other_tempos", "coincidence", "tempo_gap", "length_gap", "hubness"}


def triads_at(songs, row, times):
    chords = np.minimum(np.searchsorted(songs.ends[row], times), len(songs.codes[row]) - 1)
    return triads_of(songs.labels)[songs.codes[row][chords]]


def learn_log_odds(random):
    """Steps that coincide in two annotations of a song, against steps of two songs brought to one key."""
    estimates, truths = ace_songs("CM1"), ace_songs("Ground-Truth")
    together, by_chance = np.zeros((2, KINDS, KINDS, 12))
    shares = []
    for row in range(len(truths)):
        times = np.arange(FINE_MS / 2, truths.ends[row][-1], FINE_MS)
        # Two versions are never sampled in step.
        pair = np.array(
            [
                triads_at(estimates, row, times),
                triads_at(truths, row, times + random.uniform(-0.45, 0.45) * FINE_MS),
            ]
        )
        ours, theirs = (
            aged(Ragged.of(pair[:, pair.min(axis=0) >= 0], np.uint16)).values.astype(int).reshape(2, -1)
        )
        if np.mean(ours % 12 == theirs % 12) > 0.3:  # Not where the recording is in another key.
            np.add.at(together, (ours // 12, theirs // 12, (theirs - ours) % 12), 1)
        shares.append(
            [
                np.bincount(side, minlength=KINDS * 12).reshape(KINDS, 12) / len(side)
                for side in (ours, theirs)
            ]
        )
    same_mode = np.equal.outer(np.arange(KINDS) % 2, np.arange(KINDS) % 2)
    for first, second in random.integers(len(shares), size=(6 * len(shares), 2)):
        crossed = np.stack(
            [shares[first][0] @ np.roll(shares[second][1], -t, axis=1).T for t in range(12)], axis=2
        )
        by_chance += np.roll(crossed, -np.argmax(crossed[same_mode].sum(axis=0)), axis=2)
    together, by_chance = (x + x.transpose(1, 0, 2)[:, :, -np.arange(12)] for x in (together, by_chance))
    by_chance *= together.sum() / by_chance.sum()
    # A version differs from its song more than an estimate does: let 15% of its steps be chance.
    return np.round(np.log(0.85 * (together + 3) / (by_chance + 10) + 0.15), 2)


def as_song(song, random):
    """One in five gets another tempo, and one in five a key change near the end."""
    kind, end = random.integers(5), song.chords[-1][1]
    stretch = np.exp(random.uniform(-0.35, 0.35)) if kind == 0 else 1
    turn, step = end * random.uniform(0.5, 0.8) if kind == 1 else end, int(random.integers(1, 3))

    def moved(start, label):
        chord = parse_label(label)
        return chord_label(chord.transposed(step)) if chord and start > turn else label

    return replace(song, chords=[(a * stretch, b * stretch, moved(a, label)) for a, b, label in song.chords])


def as_excerpt(song, random):
    start, stretch = random.uniform(0, max(song.chords[-1][1] - 40, 0)), random.uniform(0.92, 1.08)
    cut = [(max(a - start, 0), min(b - start, 30), label) for a, b, label in song.chords]
    return replace(song, chords=[(a * stretch, b * stretch, label) for a, b, label in cut if a < b])


def as_sheet(song, random):
    labels = [label for start, end, label in song.chords if end - start > 0.7]
    return Song(song.id, [(i, i + 1, label) for i, label in enumerate(labels)], {"timed": False})


def examples(search, classes, queries, vary, random):
    """For each query, the evidence, and which of the shortlist are versions."""
    evidence, versions = [], []
    for song, name in queries:
        query = Collection.of([vary(song, random)])
        rows = np.concatenate(search.shortlists(query, search.songs.find(song.id), SHORTLIST, True))
        if len(rows) == SHORTLIST:
            evidence.append(search.evidence(query, rows, vary is not as_sheet))
            versions.append(classes[rows] == name)
    return evidence, versions


def fit_weights(evidence, versions):
    """Sets each version against all unrelated songs. A few labels are wrong, so the loss is capped."""
    names, versions = list(evidence[0].measures), np.array(versions)
    measures = np.array([np.column_stack(list(found.measures.values())) for found in evidence])
    measures, versions = measures[versions.any(axis=1), PANEL_SONGS:], versions[versions.any(axis=1)]
    spread = np.maximum((measures - measures.mean(axis=1, keepdims=True)).std(axis=(0, 1)), 1e-3)
    measures, share = measures / spread, versions / versions.sum(axis=1, keepdims=True) / len(versions)

    def loss(weights):
        totals = measures @ weights
        odds = np.exp(np.maximum(totals - totals.max(axis=1, keepdims=True), -200))
        rivals = (odds * ~versions).sum(axis=1, keepdims=True)
        wins = odds / (odds + rivals)
        pull = -share * wins * (1 - wins) / (wins + 0.02)
        slopes = pull - pull.sum(axis=1, keepdims=True) * odds * ~versions / rivals
        value = -(share * np.log(wins + 0.02)).sum() + 0.002 * weights @ weights
        return value, np.einsum("qs,qsm->m", slopes, measures) + 0.004 * weights

    bounds = [(None, 0) if name in AGAINST else (0, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / spread
    return dict(zip(names, np.round(WEIGHT_IN_ALL * best / np.abs(best).sum(), 3).tolist(), strict=True))


def fit_scale(evidence, weights, songs):
    """The line through the log of how often unrelated songs lead the panel's best by so much."""
    leads = np.sort(np.concatenate([found.lead(weights)[PANEL_SONGS:] for found in evidence]))[::-1]
    expects = np.geomspace(0.05, 0.7, 20)
    return np.polyfit(leads[(expects * len(evidence)).astype(int)], -np.log(expects / songs), 1)


def main():
    random = np.random.default_rng(0)
    songs, classes = lakh()
    search = VersionSearch(songs, Model(learn_log_odds(random), {}, {}))
    has_version = (classes[:, None] == classes).sum(axis=1) > 1
    labelled = [
        *zip(songs, classes, has_version, strict=True),
        *((*pair, True) for pair in zip(*recordings(), strict=True)),
    ]
    covers, loners = (
        [(song, name) for song, name, has in labelled if has == kind and song.chords and in_fitted_half(name)]
        for kind in (True, False)
    )
    truths, identities = ace_songs("Ground-Truth"), ace_identities()
    estimates = [pair for pair in zip(ace_songs("CM1"), identities, strict=True) if pair[1] % 2 == 0]
    weights, scales = {}, {}
    for kind, vary in (("song", as_song), ("excerpt", as_excerpt), ("sheet", as_sheet)):
        evidence, versions = examples(search, classes, covers * (1 + (kind != "sheet")), vary, random)
        plain = (lambda song, random: song) if kind == "song" else vary
        more = examples(VersionSearch(truths, search.model), identities, estimates, plain, random)
        weights[kind] = fit_weights(evidence + more[0], versions + more[1])
        chance = examples(search, classes, loners, plain, random)[0]
        scales[kind] = np.round(fit_scale(chance, weights[kind], len(songs)), 3).tolist()
        print(kind, weights[kind], scales[kind], flush=True)
    model = {"weights": weights, "scales": scales, "log_odds": search.model.log_odds.tolist()}
    MODEL_FILE.write_text(json.dumps(model) + "\n")


if __name__ == "__main__":
    main()
