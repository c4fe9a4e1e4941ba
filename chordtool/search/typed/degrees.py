"""Songs' changes as degrees of their keys, and the time that they spend on a progression's chords."""

import numpy as np

from chordtool.align.sequences import changes
from chordtool.collection import Collection
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.typed.pattern import IS_SAME, Pattern
from chordtool.threads import map_ranges

OPENS_AREA = 1 << 15
_SONGS_A_PIECE = 8192


def degree_changes(
    songs: Collection, symbol_of_label: np.ndarray, areas: Ragged, rows: np.ndarray, mark_areas: bool = False
) -> Ragged:
    """As `changes`, but with each symbol moved as its key would be to C.

    With `mark_areas`, the first symbol of each area has OPENS_AREA added.
    """
    found, chords = changes(songs, symbol_of_label, rows), (songs.codes.offsets, songs.codes.values)

    def move(start: int, stop: int) -> None:
        _move(
            *chords,
            symbol_of_label,
            areas.offsets,
            areas.values,
            rows[start:stop],
            found.offsets[start:stop],
            found.values,
            OPENS_AREA * mark_areas,
        )

    map_ranges(move, len(rows), _SONGS_A_PIECE)
    return found


@kernel
def _move(
    offsets: np.ndarray,
    codes: np.ndarray,
    symbol_of_label: np.ndarray,
    area_offsets: np.ndarray,
    areas: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    mark: int,
) -> None:
    for index, row in enumerate(rows):
        at, last = places[index], -1
        for area in range(area_offsets[row], area_offsets[row + 1]):
            tonic, is_last = areas[area].key % 12, area + 1 == area_offsets[row + 1]
            stop = offsets[row + 1] if is_last else offsets[row] + areas[area + 1].first_chord
            first = at
            for chord in range(offsets[row] + areas[area].first_chord, stop):
                symbol = symbol_of_label[codes[chord]]
                if symbol >= 0 and symbol != last:
                    values[at] = symbol - tonic + 12 * (symbol % 12 < tonic) + mark * (at == first)
                    at, last = at + 1, symbol


def time_on_chords(pattern: Pattern, songs: Collection, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """From 0 to 1: each song's time on the typed chords, moved up by its shift. Truer ones count more."""
    worth = pattern.agreement[:, pattern.symbols >= 0].max(axis=1) / IS_SAME
    shares, chords = (
        np.empty(len(rows)),
        (songs.codes.offsets, songs.codes.values, songs.starts.values, songs.ends.values),
    )
    map_ranges(
        lambda a, b: _time_on(*chords, worth, rows[a:b], shifts[a:b], shares[a:b]), len(rows), _SONGS_A_PIECE
    )
    return shares


@kernel
def _time_on(
    offsets: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    worth: np.ndarray,
    rows: np.ndarray,
    shifts: np.ndarray,
    shares: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        ours, counted, total = worth[shifts[index]], 0.0, 1.0
        for chord in range(offsets[row], offsets[row + 1]):
            counted += (ends[chord] - starts[chord]) * ours[codes[chord]]
            total += ends[chord] - starts[chord]
        shares[index] = counted / total
