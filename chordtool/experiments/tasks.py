"""The two retrieval tasks of Freedman, Kohler and Tutschku, run on two annotations of the same songs."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from chordtool.align.encoding import Encoded, encode, normalized, scaled, similarities
from chordtool.align.scores import Costs, best_scores, pair_scores
from chordtool.align.scoring import CHOICES, Scoring
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError, InputError
from chordtool.experiments import correlation
from chordtool.experiments.pairs import pair_rows
from chordtool.harmony.alphabets import ALPHABETS, QUALITIES
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import chord_label
from chordtool.inputs.names import pair_songs
from chordtool.limits import MAX_FCC_SONGS
from chordtool.song import Song
from chordtool.threads import map_threads

QUERY_LENGTHS = (4, 8, 16, 32)
QUERIES_A_LENGTH = 25
RESAMPLES = 500

Agreement = dict[str, float | None]  # p and p_partial


@dataclass(frozen=True, eq=False)
class Side:
    """One annotation of the songs, ready for any multiplier, subtractor and gaps."""

    queries: Encoded
    songs: Encoded
    similarity: np.ndarray

    def costs(self, scoring: Scoring) -> Costs:
        return Costs(scaled(self.similarity, scoring), scoring.gap_open, scoring.gap_extend)


class Task(ABC):
    """Row i of `truth` and of `extracted` is the same song."""

    name: str
    least_songs: int
    query_seed: int | None = None

    def __init__(self, truth: Collection, extracted: Collection) -> None:
        if len(truth) < self.least_songs:
            raise ChordtoolError(
                f"P is undefined: {self.name} needs at least {self.least_songs} songs that are in both"
                f" collections, not {len(truth)}"
            )
        self.collections = truth, extracted
        self._sides: dict[tuple[str, ...], list[Side]] = {}
        self._bases: dict[tuple[str, ...], np.ndarray] = {}
        self._agreements: dict[Scoring, Agreement] = {}

    def __len__(self) -> int:
        return len(self.collections[0])

    def scores(self, scoring: Scoring) -> list[np.ndarray]:
        """The truth's result lists and the extracted ones: (lists, results) each."""
        return self._normalized(self._aligned(scoring), scoring)

    def agreement(self, scoring: Scoring) -> Agreement:
        """P and its partial form. Scorings that must give the same alignments share the work."""
        # Where extending a gap costs more than opening another, its price is never paid.
        scoring = replace(scoring, gap_extend=min(scoring.gap_open, scoring.gap_extend))
        if scoring not in self._agreements:
            scores = self._aligned(scoring)
            for normalize in CHOICES["normalize"]:
                twin = replace(scoring, normalize=normalize)
                self._agreements[twin] = self._agreement(self._normalized(scores, twin), twin)
        return self._agreements[scoring]

    def report(self, scoring: Scoring) -> dict[str, Any]:
        """The `figures`, provided that P is defined."""
        figures = self.figures(scoring)
        if figures["p"] is None:
            raise ChordtoolError(
                "P is undefined: in one of the collections all scores are equal, so none ranks first"
            )
        return figures

    def figures(self, scoring: Scoring) -> dict[str, Any]:
        """P, ADR, the two length controls, and a 95% interval for P; None for any that is undefined."""
        scores = self.scores(scoring)
        agreement = self._agreement(scores, scoring)
        lengths = [self._lengths(side)[:1] for side in self._prepared(scoring)]
        low, high = self._interval(scores)
        return {
            "songs": len(self),
            "p": agreement["p"],
            "adr": correlation.average_dynamic_recall(*scores),
            "p_length_only": correlation.pearson(*map(correlation.ranks, lengths)),
            "p_partial": agreement["p_partial"],
            "p_low": low,
            "p_high": high,
        }

    def _prepared(self, scoring: Scoring) -> list[Side]:
        key = scoring.distance, scoring.sequence, scoring.alphabet
        if key not in self._sides:
            encoded = [encode(collection, scoring) for collection in self.collections]
            self._sides[key] = [
                Side(queries, songs, similarities(queries.chords, songs.chords, scoring.distance))
                for queries, songs in zip(self._queries(encoded, scoring), encoded, strict=True)
            ]
        return self._sides[key]

    def _aligned(self, scoring: Scoring) -> list[np.ndarray]:
        return map_threads(lambda side: self._align(side, side.costs(scoring)), self._prepared(scoring))

    def _normalized(self, scores: list[np.ndarray], scoring: Scoring) -> list[np.ndarray]:
        sides = zip(scores, self._prepared(scoring), strict=True)
        return [normalized(table, *self._aligned_lengths(side), scoring) for table, side in sides]

    def _agreement(self, scores: list[np.ndarray], scoring: Scoring) -> Agreement:
        key = scoring.sequence, scoring.alphabet
        if key not in self._bases:
            lengths = np.vstack([self._lengths(side) for side in self._prepared(scoring)])
            self._bases[key] = correlation.control_basis(lengths)
        ranks = map_threads(correlation.ranks, scores)
        residuals = [correlation.residuals(side, self._bases[key]) for side in ranks]
        return {"p": correlation.pearson(*ranks), "p_partial": correlation.pearson(*residuals)}

    def _interval(self, scores: list[np.ndarray]) -> list[float | None]:
        """The middle 95% of P over songs drawn with replacement."""
        truth, extracted = map(correlation.tie_groups, scores)

        def resampled(seed: int) -> float | None:
            drawn = np.random.default_rng(seed).integers(len(self), size=len(self))
            copies = np.bincount(drawn, minlength=len(self)).astype(float)
            return correlation.resampled_spearman(truth, extracted, self._result_copies(copies))

        values = [value for value in map_threads(resampled, range(RESAMPLES)) if value is not None]
        return np.quantile(values, [0.025, 0.975]).tolist() if values else [None, None]

    @abstractmethod
    def _queries(self, sides: list[Encoded], scoring: Scoring) -> list[Encoded]:
        """What is aligned with each side's songs."""

    @abstractmethod
    def _align(self, side: Side, costs: Costs) -> np.ndarray:
        """(lists, results)."""

    @abstractmethod
    def _aligned_lengths(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        """The lengths of the two sequences behind each score."""

    @abstractmethod
    def _lengths(self, side: Side) -> np.ndarray:
        """(controls, results): the lengths to regress out. The first alone gives `p_length_only`."""

    @abstractmethod
    def _result_copies(self, song_copies: np.ndarray) -> np.ndarray:
        """How often each result occurs among songs that were drawn so many times each."""


class Fcc(Task):
    """Fully connected comparison: one list, of all pairs of songs."""

    name, least_songs = "fcc", 3

    def __init__(self, truth: Collection, extracted: Collection, scheduler: str | None = None) -> None:
        super().__init__(truth, extracted)
        if len(self) > MAX_FCC_SONGS:
            raise ChordtoolError(f"all pairs can be ranked for {MAX_FCC_SONGS:,} songs, not {len(self):,}")
        self._scheduler = scheduler

    def scores(self, scoring: Scoring) -> list[np.ndarray]:
        if self._scheduler is None:
            return super().scores(scoring)
        sides = (pair_rows(side.songs, scoring, self._scheduler) for side in self._prepared(scoring))
        return [np.concatenate(list(rows))[None] for rows in sides]

    @cached_property
    def pairs(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(len(self), 1)

    def _queries(self, sides: list[Encoded], scoring: Scoring) -> list[Encoded]:
        return sides

    def _align(self, side: Side, costs: Costs) -> np.ndarray:
        return pair_scores(side.songs.sequences, costs)[None]

    def _aligned_lengths(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        lengths = side.songs.sequences.lengths
        return lengths[self.pairs[0]], lengths[self.pairs[1]]

    def _lengths(self, side: Side) -> np.ndarray:
        return np.sort(self._aligned_lengths(side), axis=0)

    def _result_copies(self, song_copies: np.ndarray) -> np.ndarray:
        return song_copies[self.pairs[0]] * song_copies[self.pairs[1]]


class Qbn(Task):
    """Query by n-gram: a list of all songs for each of 100 random progressions."""

    name, least_songs = "qbn", 2
    query_seed: int

    def __init__(self, truth: Collection, extracted: Collection, query_seed: int = 0) -> None:
        super().__init__(truth, extracted)
        self.query_seed = query_seed

    def _queries(self, sides: list[Encoded], scoring: Scoring) -> list[Encoded]:
        longest = max(int(side.sequences.lengths.max()) for side in sides)
        songs = []
        for chords in random_progressions(scoring.alphabet, self.query_seed):
            labels = [chord_label(chord) for chord in chords] * -(-longest // len(chords))
            songs.append(Song("", [(at, at + 1, label) for at, label in enumerate(labels)], {"timed": False}))
        return [encode(Collection.of(songs), scoring)] * len(sides)

    def _align(self, side: Side, costs: Costs) -> np.ndarray:
        return best_scores(side.queries.sequences, side.songs.sequences, costs)

    def _aligned_lengths(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        return side.queries.sequences.lengths[:, None], side.songs.sequences.lengths

    def _lengths(self, side: Side) -> np.ndarray:
        return side.songs.sequences.lengths[None]

    def _result_copies(self, song_copies: np.ndarray) -> np.ndarray:
        return song_copies


def paired(
    truth: Iterable[Song], extracted: Iterable[Song], on_skip: Callable[[InputError], None]
) -> tuple[Collection, Collection]:
    """The songs that both have, row for row."""
    _, ours, theirs = pair_songs(truth, extracted, on_skip)
    return Collection.of(ours), Collection.of(theirs)


def make_task(name: str, truth: Collection, extracted: Collection, query_seed: int = 0) -> Task:
    return Fcc(truth, extracted) if name == Fcc.name else Qbn(truth, extracted, query_seed)


def root_position_chords(alphabet: str) -> tuple[Chord, ...]:
    return tuple(Chord(root, QUALITIES[name]) for name in ALPHABETS[alphabet].qualities for root in range(12))


def random_progressions(alphabet: str, seed: int) -> list[list[Chord]]:
    """QBN's queries. No chord follows itself, even on repeating, or the two would merge into one."""
    generator, chords = random.Random(seed), root_position_chords(alphabet)
    progressions = []
    for length in np.repeat(QUERY_LENGTHS, QUERIES_A_LENGTH).tolist():
        drawn = generator.choices(chords, k=length)
        while any(drawn[at] == drawn[at - 1] for at in range(length)):
            drawn = generator.choices(chords, k=length)
        progressions.append(drawn)
    return progressions
