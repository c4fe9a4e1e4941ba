"""What every kind of search finds, and how that becomes a hit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from chordtool.align.scores import Costs
from chordtool.align.traceback import Alignment, align, path
from chordtool.collection import Collection
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.search.hit import Column, Hit


@dataclass(frozen=True)
class Track:
    """One song as a sequence, with the first and last of its chords behind each symbol."""

    songs: Collection
    row: int
    symbols: np.ndarray
    chords: np.ndarray  # (symbols, 2)

    def labels(self, first_symbol: int, last_symbol: int) -> list[str]:
        """The song's own labels over those symbols, without repeats and silences."""
        codes = self.songs.codes[self.row][self.chords[first_symbol, 0] : self.chords[last_symbol, 1] + 1]
        labels = filter(parse_label, map(self.songs.labels.__getitem__, codes.tolist()))
        return [label for label, _ in groupby(labels)]


@dataclass(frozen=True)
class Match:
    query: Track
    song: Track
    costs: Costs
    alignment: Alignment
    score: float
    expect: float | None = None
    key_shift: int = 0  # semitones to add to the alignment's, where the sequences were moved beforehand

    @classmethod
    def aligned(
        cls, query: Track, song: Track, costs: Costs, score: float, expect: float | None, key_shift: int = 0
    ) -> "Match":
        return cls(query, song, costs, align(query.symbols, song.symbols, costs), score, expect, key_shift)

    @property
    def transpose(self) -> int:
        return (self.alignment.transpose + self.key_shift) % 12

    def hit(self, rank: int, show: bool) -> Hit:
        songs, row = self.song.songs, self.song.row
        first, last = self.alignment.song.start, self.alignment.song.stop - 1
        tags = map(songs.fields_of(row).get, ("title", "artist"))
        title, artist = (tag if isinstance(tag, str) else None for tag in tags)
        return Hit(
            rank,
            songs.id(row),
            self.score,
            self.transpose,
            int(songs.starts[row][self.song.chords[first, 0]]) / 1000 if songs.timed[row] else None,
            int(songs.ends[row][self.song.chords[last, 1]]) / 1000 if songs.timed[row] else None,
            tuple(self.song.labels(first, last)),
            self.expect,
            title,
            artist,
            self._columns() if show else None,
        )

    def _columns(self) -> tuple[Column, ...]:
        """Columns that repeat the one before, as sampled time makes them, are drawn once."""
        steps = path(self.query.symbols, self.song.symbols, self.costs, self.alignment)
        columns: list[Column] = []
        for i, j in steps:
            ours = [] if i is None else _transposed(self.query.labels(i, i), self.transpose)
            theirs = [] if j is None else self.song.labels(j, j)
            column = " ".join(ours) or None, " ".join(theirs) or None, self._mark(i, j, ours, theirs)
            if not columns or any(
                new not in (None, old) for new, old in zip(column[:2], columns[-1], strict=False)
            ):
                columns.append(column)
        return tuple(columns)

    def _mark(self, i: int | None, j: int | None, ours: list[str], theirs: list[str]) -> str:
        if i is None or j is None:
            return " "
        if set(map(parse_label, ours)) <= set(map(parse_label, theirs)):
            return "="
        score = self.costs.matrices[self.alignment.transpose, self.query.symbols[i], self.song.symbols[j]]
        return "~" if score > 0 else "x"


def _transposed(labels: Sequence[str], semitones: int) -> list[str]:
    return [chord_label(chord.transposed(semitones)) for chord in map(parse_label, labels) if chord]


def contenders(scores: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` best positive scores are, and all that tie with the last of them."""
    # A sample's last place is no higher than the true one, and cuts most of a large store in one pass.
    sample = scores[:: max(1, len(scores) // (256 * count))]
    places = np.flatnonzero(scores >= _last_place(sample, count))
    found = scores[places]
    return places[(found >= _last_place(found, count)) & (found > 0)]


def best_first(scores: np.ndarray, tie_breaks: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` best positive scores are, in order."""
    places = contenders(scores, count)
    return places[np.lexsort((tie_breaks[places], -scores[places]))[:count]]


def _last_place(scores: np.ndarray, count: int) -> float:
    return np.partition(scores, -count)[-count] if len(scores) >= count else 0
