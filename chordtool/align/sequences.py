"""From a collection's timed chords to the symbol sequences that are aligned.

`symbol_of_label` gives each of the collection's labels a symbol, or -1 to drop it.
"""

from collections.abc import Callable

import numpy as np

from chordtool.collection import Collection
from chordtool.jit import kernel
from chordtool.ragged import Ragged, offsets_of
from chordtool.threads import map_ranges

TIMED_STEP_MS = 1000
_SONGS_A_PIECE = 16_384


def changes(collection: Collection, symbol_of_label: np.ndarray, rows: np.ndarray | None = None) -> Ragged:
    """One symbol for each run of equal ones."""
    return _sequences(_changes, (collection.codes.values, _as_table(symbol_of_label)), collection, rows)


def sampled(
    collection: Collection,
    symbol_of_label: np.ndarray,
    step_ms: int | np.ndarray = TIMED_STEP_MS,
    rows: np.ndarray | None = None,
) -> Ragged:
    """The symbol in the middle of each step of time. Each row may have its own step."""
    steps = np.full(len(collection if rows is None else rows), step_ms, np.uint32)
    columns = collection.codes.values, collection.starts.values, collection.ends.values
    return _sequences(_samples, (*columns, _as_table(symbol_of_label)), collection, rows, steps)


def change_chords(collection: Collection, symbol_of_label: np.ndarray, row: int) -> np.ndarray:
    """(symbols, 2): the first and last of the song's chords behind each symbol of `changes`."""
    symbols = symbol_of_label[collection.codes[row]]
    kept = np.flatnonzero(symbols >= 0)
    opens_run = np.diff(symbols[kept], prepend=-1) != 0
    return np.column_stack((kept[opens_run], kept[np.roll(opens_run, -1)]))


def sample_numbers(collection: Collection, symbol_of_label: np.ndarray, row: int, step_ms: int) -> np.ndarray:
    """Which steps, counted from 0 s, give the symbols of `sampled`."""
    kept = symbol_of_label[collection.codes[row]] >= 0
    firsts, stops = (
        _samples_before(times[row][kept], step_ms) for times in (collection.starts, collection.ends)
    )
    offsets = offsets_of(stops - firsts)
    return np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], stops - firsts)


def _as_table(symbol_of_label: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(symbol_of_label, np.int32)


def _sequences(
    write: Callable[..., None],
    arguments: tuple[np.ndarray, ...],
    collection: Collection,
    rows: np.ndarray | None,
    *by_row: np.ndarray,
) -> Ragged:
    """Runs `write` once to count and once to fill, so that nothing is allocated twice."""
    picked = np.arange(len(collection)) if rows is None else np.ascontiguousarray(rows, np.int64)
    lengths = np.zeros(len(picked), np.int64)

    def run(values: np.ndarray, offsets: np.ndarray) -> None:
        def piece(start: int, stop: int) -> None:
            parts = (array[start:stop] for array in (*by_row, picked, lengths, offsets))
            write(*arguments, collection.codes.offsets, *parts, values)

        map_ranges(piece, len(picked), _SONGS_A_PIECE)

    run(np.empty(0, np.uint16), lengths)
    offsets = offsets_of(lengths)
    values = np.empty(offsets[-1], np.uint16)
    run(values, offsets)
    return Ragged(values, offsets)


@kernel
def _changes(
    codes: np.ndarray,
    symbol_of_label: np.ndarray,
    chord_offsets: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        song = codes[chord_offsets[row] : chord_offsets[row + 1]]
        room = lengths[index] if len(values) else 0
        count, last = 0, -1
        for chord in range(len(song)):
            symbol = symbol_of_label[song[chord]]
            # Written before it is known to be new, which spares an unpredictable branch.
            if count < room:
                values[offsets[index] + count] = symbol
            count += (symbol >= 0) & (symbol != last)
            last = symbol if symbol >= 0 else last
        lengths[index] = count


def _samples_before(time_ms: np.ndarray, step_ms: int) -> np.ndarray:
    return (time_ms.astype(np.int64) + (step_ms - 1) // 2) // step_ms


@kernel
def _samples(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    symbol_of_label: np.ndarray,
    chord_offsets: np.ndarray,
    steps: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        step = steps[index]
        rounding = np.uint32((step - 1) // 2)
        count = 0
        for chord in range(chord_offsets[row], chord_offsets[row + 1]):
            symbol = symbol_of_label[codes[chord]]
            if symbol >= 0:
                samples = int(np.uint32(ends[chord] + rounding) // step)
                samples -= int(np.uint32(starts[chord] + rounding) // step)
                if len(values):
                    for at in range(offsets[index] + count, offsets[index] + count + samples):
                        values[at] = symbol
                count += samples
        lengths[index] = count
