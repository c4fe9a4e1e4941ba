"""Measures how much each of a few songs is like the query, once brought to its key and tempo."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import Costs, best_scores, transposed_scores
from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.harmony.distances import harte_similarity
from chordtool.ragged import Ragged
from chordtool.search.triads import TRIADS, in_every_key, triad_scores, triads_of
from chordtool.search.versions.model import Model
from chordtool.search.versions.panel import PANEL_SONGS, good_by_chance
from chordtool.search.versions.sketches import shared_phrases
from chordtool.search.versions.steps import (
    COARSE_MS,
    COLOURS,
    FINE_MS,
    basses_of,
    colours_of,
    lowered,
    paced,
    steps,
)

CHANGE_COSTS = Costs(in_every_key(triad_scores(same=3, near=0, other=-4)), 3, 3)
_COLOUR_COSTS = Costs(np.rint(10 * harte_similarity(COLOURS, COLOURS) - 6).astype(np.int32)[None], 8, 8)
_BASS_COSTS = Costs(2 * np.eye(12, dtype=np.int32)[None] - 1, 2, 2)
_TEMPOS = np.array([0.5, 0.58, 0.67, 0.75, 0.82, 0.88, 0.94, 1, 1.06, 1.13, 1.22, 1.33, 1.5, 1.72, 2])
_PASSAGE_STEPS = 24
_AFTER_KEY_CHANGE = 0.9
_USUAL_PHRASES, _SLIGHT_LEAD = 16, 2


class Evidence(NamedTuple):
    measures: dict[str, np.ndarray]
    shared_phrases: np.ndarray
    transpose: np.ndarray
    step_ms: np.ndarray  # of the song, that go with COARSE_MS of the query

    def lead(self, weights: Mapping[str, float]) -> np.ndarray:
        """How far each song is ahead of the panel's best.

        Strangers do share one loop for minutes, so a clear lead counts by the breadth of what is shared.
        """
        total = np.sum([weight * self.measures[name] for name, weight in weights.items()], axis=0)
        lead = total - good_by_chance(total[:PANEL_SONGS])
        breadth = np.sqrt((self.shared_phrases + 2) / _USUAL_PHRASES)
        return np.minimum(lead, _SLIGHT_LEAD) + breadth * np.maximum(lead - _SLIGHT_LEAD, 0)


def gather(query: Collection, songs: Collection, timed: bool, model: Model) -> Evidence:
    """`songs` starts with the panel."""
    every = np.arange(len(songs))
    ours, theirs = steps(query, COARSE_MS, timed=timed), steps(songs, COARSE_MS, timed=timed)
    our_changes, their_changes = (changes(side, triads_of(side.labels)) for side in (query, songs))
    by_changes = transposed_scores(our_changes[0], their_changes, CHANGE_COSTS)
    transpose = np.argmax(transposed_scores(ours[0], theirs, model.lenient) + by_changes, axis=0)

    tempos = _TEMPOS if timed else np.ones(1)
    stretched = steps(query, COARSE_MS * tempos, np.zeros(len(tempos), int), timed)
    by_tempo = (
        best_scores(stretched, lowered(theirs, transpose), model.strict_in_key) * np.sqrt(tempos)[:, None]
    )
    # Of two tempos that fit equally, the nearer is likelier.
    tempo = tempos[np.argmax(by_tempo * np.minimum(tempos, 1 / tempos)[:, None] ** 0.3, axis=0)]
    step_ms = (COARSE_MS / tempo).astype(np.int64)
    theirs = lowered(steps(songs, step_ms, timed=timed), transpose)

    def finely(symbols_of: Callable[[tuple[str, ...]], np.ndarray]) -> tuple[Ragged, Ragged]:
        mine = paced(query, symbols_of(query.labels), FINE_MS, None, timed)
        return mine, lowered(paced(songs, symbols_of(songs.labels), FINE_MS / tempo, None, timed), transpose)

    our_colours, their_colours = finely(colours_of)
    both_ways = Ragged.of([our_colours[0], our_colours[0][::-1]], np.uint16)
    colours, backwards = best_scores(both_ways, their_colours, _COLOUR_COSTS)
    scores = {
        "steps": best_scores(ours, theirs, model.lenient_in_key)[0],
        "changes": by_changes[transpose, every],
        "colours": colours,
        "bass": 4 * best_scores(*finely(basses_of), _BASS_COSTS)[0],
        "passages": _passages(ours[0], theirs, model),
        # What the same chords score without their order or timing counts against a song.
        "backwards": backwards,
        "other_tempos": np.median(by_tempo, axis=0),
    }
    our_shares, their_shares = _triad_shares(ours), _triad_shares(theirs)
    our_roots, their_roots = (shares[:, :12] + shares[:, 12:] for shares in (our_shares, their_shares))
    measures = {name: damped(score) for name, score in scores.items()} | {
        "roots": -np.log(1.02 - np.sqrt(our_roots * their_roots).sum(axis=1)),
        "coincidence": np.log((our_shares * their_shares).sum(axis=1) + 0.01),
        "tempo_gap": np.sqrt(np.abs(np.log(tempo))),
        "length_gap": np.sqrt(np.abs(np.log(_durations(songs) * tempo / _durations(query)))) * timed,
    }
    return Evidence(measures, shared_phrases(ours, theirs), transpose, step_ms)


def damped(scores: np.ndarray) -> np.ndarray:
    """Scores are compared by their ratios, except the smallest."""
    return np.log(scores + 5.0)


def _passages(query: np.ndarray, songs: Ragged, model: Model) -> np.ndarray:
    """How far the query's passages beat chance, each wherever it fits: a version may reorder them."""
    hop = _PASSAGE_STEPS // 2
    starts = range(0, max(len(query) - hop, 1), hop)
    passages = Ragged.of((query[start : start + _PASSAGE_STEPS] for start in starts), np.uint16)
    moved = _AFTER_KEY_CHANGE * best_scores(passages, songs, model.strict_in_next_keys)
    found = np.maximum(best_scores(passages, songs, model.strict_in_key), moved)
    return 3 * np.maximum(found - good_by_chance(found[:, :PANEL_SONGS])[:, None], 0).mean(axis=0)


def _durations(songs: Collection) -> np.ndarray:
    """No song here is without chords."""
    return songs.ends.values[songs.ends.offsets[1:] - 1] + 1.0


def _triad_shares(songs: Ragged) -> np.ndarray:
    cells = np.repeat(np.arange(len(songs)) * TRIADS, songs.lengths) + songs.values % TRIADS
    counts = np.bincount(cells, minlength=len(songs) * TRIADS).reshape(-1, TRIADS)
    return counts / np.maximum(songs.lengths, 1)[:, None]
