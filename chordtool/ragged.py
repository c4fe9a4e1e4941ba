"""Rows of unequal length, held as one flat array with offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray  # int64, from 0

    @classmethod
    def of(cls, rows: Iterable[ArrayLike], dtype: DTypeLike) -> "Ragged":
        arrays = [np.asarray(row, dtype) for row in rows]
        return cls(np.concatenate([np.empty(0, dtype), *arrays]), offsets_of([len(row) for row in arrays]))

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes], dtype: DTypeLike = np.uint8) -> "Ragged":
        values = np.frombuffer(bytearray().join(rows), dtype)
        return cls(values, offsets_of([len(row) for row in rows]) // values.itemsize)

    @classmethod
    def join(cls, parts: Sequence["Ragged"], rows: Sequence[np.ndarray] | None = None) -> "Ragged":
        """All rows of the parts, or the given `rows` of each."""
        chosen = list(zip(parts, rows or [np.arange(len(part)) for part in parts], strict=True))
        values = np.concatenate([piece for part, rows in chosen for piece in part._pieces(rows)])
        return cls(values, offsets_of(np.concatenate([part.lengths[rows] for part, rows in chosen])))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def to_bytes(self) -> list[bytes]:
        blob, bounds = self.values.tobytes(), self.offsets.tolist()
        return [blob[start:end] for start, end in pairwise(bounds)]

    def take(self, rows: ArrayLike) -> "Ragged":
        """The given rows, in the given order."""
        rows = np.asarray(rows, np.int64)
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return Ragged(np.concatenate(self._pieces(rows)), offsets_of(lengths))

    def _pieces(self, rows: np.ndarray) -> list[np.ndarray]:
        """Views of the rows' values, a run of neighbours in one piece."""
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        opens_run = np.ones(len(rows), bool)
        opens_run[1:] = starts[1:] != ends[:-1]
        runs = zip(starts[opens_run].tolist(), ends[np.roll(opens_run, -1)].tolist(), strict=True)
        return [self.values[:0], *(self.values[start:end] for start, end in runs)]
