"""Measures how much each of a few songs is like the query, once brought to its key and tempo."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import Costs, best_scores, transposed_scores
from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.ragged import Ragged
from chordtool.search.triads import in_every_key, triad_scores, triads_of
from chordtool.search.versions.chord_steps import triad_steps
from chordtool.search.versions.panel import PANEL_SONGS, Panel, damped, leads
from chordtool.search.versions.sketches import shared_phrases
from chordtool.search.versions.views import COARSE_MS, FINE_MS, ONLY_ROW, Comparison, chord_view, lowered

CHANGE_COSTS = Costs(in_every_key(triad_scores(same=3, near=0, other=-4)), 3, 3)
_TEMPOS = np.array([0.5, 0.58, 0.67, 0.75, 0.82, 0.88, 0.94, 1, 1.06, 1.13, 1.22, 1.33, 1.5, 1.72, 2])
# A tempo's score is divided by this power of its distance from 1. An excerpt says little of its tempo.
_SONG_TEMPO_PRIOR, _EXCERPT_TEMPO_PRIOR = 0.3, 1.0
_FULL_SECONDS, _USUAL_PHRASES, _ADDED_PHRASES, _SCALE_POWER = 40, 16, 2, 0.35
_PERFECT_OVERLAP = 1.02  # Just out of reach, which keeps the logarithm finite.


class Evidence(NamedTuple):
    measures: dict[str, np.ndarray]  # for the panel's songs, and then the others
    transpose: np.ndarray
    tempo: np.ndarray  # the song's over the query's
    scale: np.ndarray  # of a lead

    def leads(self, weights: Mapping[str, float]) -> np.ndarray:
        """How far each song is ahead of the panel's best, on a scale that all queries and songs share."""
        found = leads(np.sum([weight * self.measures[name] for name, weight in weights.items()], axis=0))
        return np.where(found > 0, self.scale * found, found)


def gather(comparison: Comparison, panel: Panel, store: Collection, rows: np.ndarray) -> Evidence:
    """Measures the panel's songs, and these rows of the store."""
    query, view = comparison.query, comparison.view
    songs = Collection.join([panel.songs, store.take(rows)])
    every = np.arange(len(songs))
    ours, theirs = (
        view.steps(query, comparison.step_ms, ONLY_ROW),
        view.steps(songs, comparison.step_ms, every),
    )
    our_changes, their_changes = (changes(side, triads_of(side.labels)) for side in (query, songs))
    by_steps = transposed_scores(ours[0], theirs, view.lenient.any_key)
    by_changes = transposed_scores(our_changes[0], their_changes, CHANGE_COSTS)
    transpose = np.argmax(by_steps + comparison.trusts_chords * by_changes, axis=0)
    tempo, in_tempo = _best_tempos(comparison, lowered(theirs, transpose))

    our_details = view.details(query, FINE_MS, ONLY_ROW)
    their_details = lowered(view.details(songs, FINE_MS / tempo, every), transpose)
    both_ways = Ragged.of([our_details[0], our_details[0][::-1]], np.uint16)
    details, backwards = best_scores(both_ways, their_details, view.detail_costs.in_key)
    our_triads = triad_steps(query, COARSE_MS, ONLY_ROW, view.timed)
    their_triads = lowered(triad_steps(songs, COARSE_MS / tempo, every, view.timed), transpose)
    phrases = shared_phrases(our_triads, their_triads)
    measures = {
        "steps": damped(by_steps.max(axis=0)),
        "in_tempo": damped(in_tempo),
        "details": damped(details),
        "triads": damped(best_scores(our_triads, their_triads, chord_view().lenient.in_key)[0]),
        "changes": damped(by_changes[transpose, every]),
        "phrases": damped(phrases),
        "overlap": -np.log(_PERFECT_OVERLAP - _overlaps(our_details[0], their_details)),
        "backwards": damped(backwards),  # What the same harmony scores out of order counts against a song.
        "tempo_gap": np.sqrt(np.abs(np.log(tempo))),
        "hubness": np.concatenate((panel.own_hubness, panel.hubness(rows))),
    }
    return Evidence(
        measures, transpose[PANEL_SONGS:], tempo[PANEL_SONGS:], _scales(comparison, phrases[PANEL_SONGS:])
    )


def _scales(comparison: Comparison, phrases: np.ndarray) -> np.ndarray:
    """Strangers lead by more as an excerpt grows. They share one loop for minutes, but few phrases."""
    if comparison.is_excerpt:
        return np.full(len(phrases), (_FULL_SECONDS / min(comparison.seconds, _FULL_SECONDS)) ** _SCALE_POWER)
    return ((phrases + _ADDED_PHRASES) / _USUAL_PHRASES) ** _SCALE_POWER


def _best_tempos(comparison: Comparison, songs: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """For songs in the query's key: each one's likeliest tempo, and its best score at any."""
    query, view = comparison.query, comparison.view
    tempos = _TEMPOS if view.timed else np.ones(1)
    stretched = view.steps(query, comparison.step_ms * tempos, ONLY_ROW.repeat(len(tempos)))
    scores = best_scores(stretched, songs, view.strict.in_key) * np.sqrt(tempos)[:, None]
    prior = np.minimum(tempos, 1 / tempos) ** (
        _EXCERPT_TEMPO_PRIOR if comparison.is_excerpt else _SONG_TEMPO_PRIOR
    )
    return tempos[np.argmax(scores * prior[:, None], axis=0)], scores.max(axis=0)


def _overlaps(query: np.ndarray, songs: Ragged) -> np.ndarray:
    """From 0 to 1: the Bhattacharyya coefficient of the shares of time that each side gives each symbol."""
    width = max(int(query.max(initial=0)), int(songs.values.max(initial=0))) + 1
    cells = np.repeat(np.arange(len(songs)) * width, songs.lengths) + songs.values
    symbols, ours = np.unique(query, return_counts=True)
    theirs = np.bincount(cells, minlength=len(songs) * width).reshape(-1, width)[:, symbols]
    return np.sqrt(ours * theirs).sum(axis=1) / np.sqrt(np.maximum(len(query) * songs.lengths, 1))
