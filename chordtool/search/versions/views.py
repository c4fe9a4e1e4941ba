"""The three ways in which two songs are compared: by traces, by chords in time, and as chord sheets.

A view turns songs into symbols, each 12 times some kind plus a pitch class, and says how those score.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from chordtool.align.scores import Costs
from chordtool.align.sequences import sample_numbers
from chordtool.collection import Collection
from chordtool.harmony.traces import SILENCE
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.triads import in_every_key, triads_of
from chordtool.search.versions.chord_steps import (
    quality_agreement,
    quality_steps,
    triad_log_odds,
    triad_steps,
)
from chordtool.search.versions.trace_steps import shape_cosines, trace_step_numbers, trace_steps

ROUGH_MS, COARSE_MS, FINE_MS = 2000, 1000, 500
_LEAST_TIMED_SECONDS = 4  # Less is too little to sample.
_EXCERPT_SECONDS = 75  # A shorter query is an excerpt.
ONLY_ROW = np.zeros(1, np.int64)

Steps = Callable[[Collection, int | np.ndarray, np.ndarray], Ragged]  # from songs, step_ms and rows
StepNumbers = Callable[[Collection, int, int], np.ndarray]  # from songs, a row and step_ms; step 0 is at 0 s


class StepCosts:
    """Two steps score `scale * (similarity[kind, kind, semitones] - neutral)`; a skipped one costs `gap`."""

    def __init__(self, similarity: np.ndarray, *, scale: float, neutral: float, gap: int) -> None:
        self._scores, self._gap = np.rint(scale * (similarity - neutral)), gap

    @cached_property
    def any_key(self) -> Costs:
        return Costs(in_every_key(self._scores), self._gap, self._gap)

    @cached_property
    def in_key(self) -> Costs:
        return replace(self.any_key, matrices=self.any_key.matrices[:1])


@dataclass(frozen=True, eq=False)
class View:
    name: str
    steps: Steps
    step_numbers: StepNumbers | None  # None where there are no times
    lenient: StepCosts  # for `steps`: leans to long alignments
    strict: StepCosts  # for `steps`: tells tempos apart
    details: Steps
    detail_costs: StepCosts
    take_share: float  # of a song's score against itself, which only 1 pair of strangers in 10,000 reaches
    copy_share: float  # likewise, which versions seldom reach
    least_passage_score: int  # under `strict`; next to a passage that scores less, no more are sought
    excerpt_step_ms: int = COARSE_MS

    @property
    def timed(self) -> bool:
        return self.step_numbers is not None


@cache
def trace_view() -> View:
    return View(
        "traces",
        trace_steps,
        trace_step_numbers,
        lenient=StepCosts(shape_cosines(), scale=10, neutral=0.3, gap=3),
        strict=StepCosts(shape_cosines(), scale=10, neutral=0.4, gap=6),
        details=trace_steps,
        detail_costs=StepCosts(shape_cosines(), scale=10, neutral=0.15, gap=6),
        take_share=0.35,
        copy_share=0.65,
        least_passage_score=35,
        excerpt_step_ms=FINE_MS,
    )


@cache
def chord_view() -> View:
    return View(
        "chords",
        triad_steps,
        lambda songs, row, step_ms: sample_numbers(songs, triads_of(songs.labels), row, step_ms),
        lenient=StepCosts(triad_log_odds(), scale=2, neutral=-0.4, gap=6),
        strict=StepCosts(triad_log_odds(), scale=3, neutral=0, gap=9),
        details=quality_steps,
        detail_costs=StepCosts(quality_agreement(), scale=10, neutral=0.45, gap=8),
        take_share=0.5,
        copy_share=0.9,
        least_passage_score=50,
    )


@cache
def sheet_view() -> View:
    steps, details = (partial(timed_steps, timed=False) for timed_steps in (triad_steps, quality_steps))
    return replace(
        chord_view(), name="sheets", steps=steps, step_numbers=None, details=details, take_share=0.75
    )


class Comparison(NamedTuple):
    """How one query is compared with some of the songs."""

    query: Collection  # of one song
    view: View
    seconds: float  # for which the query sounds in this view
    is_excerpt: bool

    @property
    def trusts_chords(self) -> bool:
        """An excerpt of a recording is often given other chords than the whole, so its trace must decide."""
        return not (self.is_excerpt and self.view is trace_view())

    @property
    def kind(self) -> str:
        """Each kind has its own weights."""
        return f"{self.view.name}, excerpt" if self.is_excerpt else self.view.name

    @property
    def step_ms(self) -> int:
        return self.view.excerpt_step_ms if self.is_excerpt else COARSE_MS


def comparisons(
    query: Collection, songs: Collection, rows: np.ndarray, is_excerpt: bool = False
) -> Iterator[tuple[Comparison, np.ndarray]]:
    """The rows, split by the richest view that each has in common with the query."""
    traced, played = traced_seconds(query), played_seconds(query)
    timed = songs.timed[rows] & bool(query.timed[0])
    by_trace = timed & (songs.traces.lengths[rows] > 0) & (traced >= _LEAST_TIMED_SECONDS)
    by_chords = timed & ~by_trace & (played >= _LEAST_TIMED_SECONDS)
    as_sheets = ~by_trace & ~by_chords & (played > 0)
    for view, seconds, chosen in (
        (trace_view, traced, by_trace),
        (chord_view, played, by_chords),
        (sheet_view, played, as_sheets),
    ):
        if chosen.any():
            yield (
                Comparison(
                    query, view(), seconds, view().timed and (is_excerpt or seconds < _EXCERPT_SECONDS)
                ),
                rows[chosen],
            )


def traced_seconds(query: Collection) -> float:
    """For how long its trace is not silent."""
    return np.count_nonzero(trace_steps(query, FINE_MS, ONLY_ROW).values != SILENCE) * FINE_MS / 1000


def played_seconds(query: Collection) -> float:
    """For how long it has chords, each counting at least a millisecond."""
    sounding = triads_of(query.labels)[query.codes[0]] >= 0
    return float(np.maximum(query.ends[0] - query.starts[0], 1)[sounding].sum() / 1000)


def lowered(sequences: Ragged, semitones: np.ndarray) -> Ragged:
    """Moves each row down by its own interval, in place."""
    _lower(sequences.values, sequences.offsets, semitones)
    return sequences


@kernel
def _lower(values: np.ndarray, offsets: np.ndarray, semitones: np.ndarray) -> None:
    for row in range(len(semitones)):
        song = values[offsets[row] : offsets[row + 1]]
        for at in range(len(song)):
            song[at] += 12 * (song[at] % 12 < semitones[row]) - semitones[row]
