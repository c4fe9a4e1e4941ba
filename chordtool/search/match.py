"""What every kind of search finds, and how that becomes a hit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from chordtool.align.scores import Costs
from chordtool.align.traceback import Alignment, align, path
from chordtool.collection import Collection
from chordtool.harmony.key_names import key_label
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.harmony.numeral_names import numerals_of
from chordtool.search.hit import Column, Hit
from chordtool.search.key_areas import areas_at
from chordtool.song import tempo_of, text_of

_MOST_PATH_CELLS = 2**24  # A longer alignment's ends give its slope well enough.
_SLOPE_STEPS, _SLOPE_TOLERANCE = 30, 0.1


@dataclass(frozen=True)
class Track:
    """One song as a sequence, with the first and last of its chords behind each symbol."""

    songs: Collection
    row: int
    symbols: np.ndarray
    chords: np.ndarray  # (symbols, 2)
    times: np.ndarray | None = None  # (symbols, 2) milliseconds, where the symbols are steps of time

    @classmethod
    def sampled(
        cls, songs: Collection, row: int, symbols: np.ndarray, numbers: np.ndarray, step_ms: int
    ) -> "Track":
        """For symbols that are the steps with these numbers. Each has the chord in its middle."""
        ends = songs.ends[row]
        chords = np.minimum(np.searchsorted(ends, numbers * step_ms + step_ms // 2, "right"), len(ends) - 1)
        times = np.clip(np.column_stack((numbers, numbers + 1)) * step_ms, *songs.bounds_ms(np.array([row])))
        return cls(songs, row, symbols, np.column_stack((chords, chords)), times)

    def seconds(self, symbols: slice) -> tuple[float, float] | tuple[None, None]:
        """Where those symbols start and end, unless the song is a chord sheet."""
        first, last = symbols.start, symbols.stop - 1
        if not self.songs.timed[self.row]:
            return None, None
        if self.times is not None:
            return int(self.times[first, 0]) / 1000, int(self.times[last, 1]) / 1000
        starts, ends = self.songs.starts[self.row], self.songs.ends[self.row]
        return int(starts[self.chords[first, 0]]) / 1000, int(ends[self.chords[last, 1]]) / 1000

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

    @cached_property
    def path(self) -> list[tuple[int | None, int | None]]:
        return path(self.query.symbols, self.song.symbols, self.costs, self.alignment)

    def tempo_ratio(self) -> float | None:
        """The song's tempo over the query's, by the slope of the alignment. Skipped sections do not count."""
        if self.query.times is None or self.song.times is None:
            return None
        ours, theirs = self.alignment.query, self.alignment.song
        if (ours.stop - ours.start) * (theirs.stop - theirs.start) > _MOST_PATH_CELLS:
            pairs = np.array([(ours.start, theirs.start), (ours.stop - 1, theirs.stop - 1)])
        else:
            pairs = np.array([pair for pair in self.path if None not in pair])
        times = np.column_stack((self.query.times[pairs[:, 0], 0], self.song.times[pairs[:, 1], 0]))
        if not (lag := min(len(pairs) // 2, _SLOPE_STEPS)):
            return None
        slopes = np.sort(np.divide(*(times[lag:] - times[:-lag]).T))
        return round(float(slopes[abs(slopes / slopes[len(slopes) // 2] - 1) < _SLOPE_TOLERANCE].mean()), 2)

    def key(self, areas: np.ndarray) -> int | None:
        """The song's key at most of the matched symbols, from its `key_areas`."""
        if not len(areas):
            return None
        chords = self.song.chords[self.alignment.song, 0]
        keys = areas_at(areas, np.append(chords, chords[len(chords) // 2]))[
            "key"
        ]  # The middle settles a tie.
        return int(np.bincount(keys).argmax())

    def hit(self, rank: int, key: int | None, show: bool) -> Hit:
        songs, row, place = self.song.songs, self.song.row, self.alignment.song
        fields, labels = songs.fields_of(row), self.song.labels(place.start, place.stop - 1)
        start, end = self.song.seconds(place)
        query_start, query_end = self.query.seconds(self.alignment.query)
        chords = [*filter(None, map(parse_label, labels))]
        return Hit(
            rank,
            songs.id(row),
            self.score,
            self.transpose,
            start,
            end,
            tuple(labels),
            self.expect,
            text_of(fields.get("title")),
            text_of(fields.get("artist")),
            tuple(column for column, _ in self.columns()) if show else None,
            key=None if key is None else key_label(key, fields.get("key")),
            numerals=None if key is None else tuple(numerals_of(chords, key % 12, key >= 12)),
            tempo=tempo_of(fields.get("tempo")),
            query_start=query_start,
            query_end=query_end,
            tempo_ratio=self.tempo_ratio(),
        )

    def columns(self) -> list[tuple[Column, tuple[float | None, float | None]]]:
        """The alignment as chords, each column with its start in the query and in the song.

        Steps of time repeat a column, which is drawn once. A step between two near changes is left out.
        """
        runs: list[tuple[Column, int | None, int | None]] = []
        lengths: list[int] = []
        for i, j in self.path:
            ours = [] if i is None else _transposed(self.query.labels(i, i), self.transpose)
            theirs = [] if j is None else self.song.labels(j, j)
            is_wild = i is not None and not ours and self.query.times is None
            column = (
                "?" if is_wild else " ".join(ours) or None,
                " ".join(theirs) or None,
                self._mark(i, j, ours, theirs),
            )
            if not runs or any(
                new not in (None, old) for new, old in zip(column[:2], runs[-1][0], strict=False)
            ):
                runs.append((column, i, j))
                lengths.append(0)
            lengths[-1] += 1
        return [
            (column, (_start(self.query, i), _start(self.song, j)))
            for at, (column, i, j) in enumerate(runs)
            if not (
                self.song.times is not None
                and lengths[at] == 1
                and 0 < at < len(runs) - 1
                and _is_between(column, runs[at - 1][0], runs[at + 1][0])
            )
        ]

    def _mark(self, i: int | None, j: int | None, ours: list[str], theirs: list[str]) -> str:
        if i is None or j is None:
            return " "
        if ours and set(map(parse_label, ours)) <= set(map(parse_label, theirs)):
            return "="
        score = self.costs.matrices[self.alignment.transpose, self.query.symbols[i], self.song.symbols[j]]
        return "~" if score > 0 else "x"


def _start(track: Track, symbol: int | None) -> float | None:
    return None if symbol is None else track.seconds(slice(symbol, symbol + 1))[0]


def _is_between(column: Column, before: Column, after: Column) -> bool:
    return column[2] != "=" and all(column[side] in (None, before[side], after[side]) for side in (0, 1))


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
