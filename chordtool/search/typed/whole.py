"""Finds where songs have the whole of a typed progression, how truly, and for how much of their time."""

from typing import Any, NamedTuple

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.local_keys import AREA, relative_key
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.typed.pattern import HAS_TRIAD, IS_SAME, SAME, Pattern
from chordtool.search.typed.vocabulary import label_symbols
from chordtool.threads import map_ranges

# The grades of an occurrence. A loose one is surely in the relative key, or has other proportions.
NONE, OTHER_KEY, LOOSE, SAME_TRIADS, ALL_NOTES, EXACT = range(6)
FOUND = np.dtype(
    [
        ("grade", "i4"),
        ("start", "i4"),
        ("transpose", "i4"),
        ("share", "f4"),
        ("exactness", "f4"),
        ("key_chance", "f4"),
    ]
)
_LEAST_RELATIVE_CHANCE = 0.2  # for the relative key to count as the song's own
_OTHER_MODE = 0.85  # on the right tonic, counts as this chance
_LOOP_SHARE = 0.5
_LEAST_FIT = 0.8  # of the proportions
_MOST_OVERHANG = (
    4  # A chord's time counts up to so many times the shortest one's, or its typed share of that.
)
_OUTER_EXCESS = 0.5
_SONGS_A_PIECE = 2048
_NO_AREAS = Ragged(np.empty(0, AREA), np.zeros(1, np.int64))


class _Wanted(NamedTuple):
    matches: np.ndarray  # [semitones up, position, symbol]
    agreement: np.ndarray
    anchor: int  # the position of a chord that is no wildcard
    anchor_root: int
    lengths: np.ndarray
    has_lengths: bool
    shifts: np.ndarray  # whether each transposition is allowed
    keys: np.ndarray  # likewise, each key of the song
    needs_keys: bool
    by_degree: bool  # whether the typed chords are degrees of the song's key
    is_minor: bool


def find_whole(
    pattern: Pattern,
    songs: Collection,
    rows: np.ndarray,
    areas: Ragged | None,
    by_degree: bool,
    shifts: np.ndarray,
    keys: np.ndarray,
) -> np.ndarray:
    """A FOUND for each row: its truest occurrence, the earliest of equals, and the share of its time in such.

    `start` counts the song's changes. `areas` are those of all songs, if keys matter.
    """
    anchor, lengths = int(np.argmax(pattern.symbols >= 0)), pattern.progression.lengths
    wanted = _Wanted(
        (pattern.costs.matrices == SAME) | (pattern.symbols < 0)[:, None],
        pattern.agreement,
        anchor,
        int(pattern.symbols[anchor] % 12),
        np.array(lengths or [1] * len(pattern.symbols), float),
        bool(lengths),
        shifts,
        keys,
        areas is not None,
        by_degree,
        pattern.progression.is_minor,
    )
    chords = songs.codes.offsets, songs.codes.values, songs.starts.values, songs.ends.values
    symbols, found, known = (
        label_symbols(songs.labels, pattern.vocabulary),
        np.zeros(len(rows), FOUND),
        _NO_AREAS if areas is None else areas,
    )

    def scan(start: int, stop: int) -> None:
        _scan(wanted, *chords, symbols, known.offsets, known.values, rows[start:stop], found[start:stop])

    map_ranges(scan, len(rows), _SONGS_A_PIECE)
    return found


@kernel
def _scan(
    wanted: _Wanted,
    offsets: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    symbol_of_label: np.ndarray,
    area_offsets: np.ndarray,
    areas: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
) -> None:
    matches, agreement, lengths, typed = wanted.matches, wanted.agreement, wanted.lengths, len(wanted.lengths)
    room = (offsets[rows + 1] - offsets[rows]).max() + 1
    # For each of a song's changes: its symbol, first chord and length, and the time of it that is counted.
    symbols, firsts, times = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    counted, shift_of = np.empty(room), (np.arange(matches.shape[2]) - wanted.anchor_root) % 12
    for place, row in enumerate(rows):
        count, last, total, best = 0, -1, 0, found[place]
        for chord in range(offsets[row], offsets[row + 1]):
            # Written before it is known to be new, which spares an unpredictable branch.
            symbol = symbol_of_label[codes[chord]]
            symbols[count], firsts[count], times[count] = symbol, chord, total
            count += (symbol >= 0) & (symbol != last)
            last = symbol if symbol >= 0 else last
            total += max(np.int64(ends[chord]) - starts[chord], 1) * (symbol >= 0)
        times[count] = total
        for at in range(count):
            times[at] = times[at + 1] - times[at]
        firsts[count], best_value, best_in_any_key = offsets[row + 1], 0.0, NONE
        area = area_offsets[row] if wanted.needs_keys else 0
        for start in range(count - typed + 1):
            shift, at = shift_of[symbols[start + wanted.anchor]], 0
            while at < typed and matches[shift, at, symbols[start + at]]:
                at += 1
            if at < typed or not wanted.shifts[shift]:
                continue
            most, chance = EXACT, 1.0
            if wanted.needs_keys:
                middle = firsts[start + typed // 2] - offsets[row]
                while area + 1 < area_offsets[row + 1] and areas[area + 1].first_chord <= middle:
                    area += 1
                if not wanted.keys[areas[area].key]:
                    continue
                if wanted.by_degree:
                    most, chance = _key_grade(areas[area], shift, wanted.is_minor)
            if most < min(best.grade, ALL_NOTES):
                continue
            least, summed, unit = IS_SAME, 0, np.inf
            for at in range(typed):
                truest = HAS_TRIAD
                for chord in range(firsts[start + at], firsts[start + at + 1]):
                    truest = max(truest, agreement[shift, at, codes[chord]])
                least, summed = min(least, truest), summed + truest - HAS_TRIAD
                unit = min(unit, times[start + at] / lengths[at])
            fit = _fit(times[start : start + typed], lengths) if wanted.has_lengths else 1.0
            in_any_key = SAME_TRIADS + least - HAS_TRIAD if fit >= _LEAST_FIT else LOOSE
            grade = min(most, in_any_key)
            # Richer chords are still the progression, so they count beside exact ones.
            if min(grade, ALL_NOTES) > min(best.grade, ALL_NOTES):
                counted[:count] = 0
            if min(grade, ALL_NOTES) >= min(best.grade, ALL_NOTES):
                for at in range(typed):
                    time = fit * min(times[start + at], _MOST_OVERHANG * unit * lengths[at])
                    counted[start + at] = max(counted[start + at], time)
            value = summed + round(fit, 1)
            if grade > best.grade or (grade == best.grade and value > best_value):
                best.grade, best.start, best.transpose, best.key_chance = grade, start, shift, chance
                best.exactness, best_value = summed / (typed * (IS_SAME - HAS_TRIAD)), value
                best_in_any_key = in_any_key
        if best.grade:
            best.share = counted[:count].sum() / total
        # A song that is mostly this loop is as much in the one key as in its relative.
        if best.grade == LOOSE and best_in_any_key > LOOSE and best.share >= _LOOP_SHARE:
            best.grade, best.key_chance = best_in_any_key, _LEAST_RELATIVE_CHANCE


@kernel(inline="always")
def _key_grade(area: Any, tonic: int, is_minor: bool) -> tuple[int, float]:
    """The best grade that numerals on this tonic can have in the area, and the chance of that tonic."""
    if area.key % 12 == tonic:
        return EXACT, area.tonic_chance * (1.0 if (area.key >= 12) == is_minor else _OTHER_MODE)
    if relative_key(area.key) != tonic + 12 * is_minor:
        return OTHER_KEY, 1.0
    if area.relative_chance < _LEAST_RELATIVE_CHANCE:
        return LOOSE, 1.0
    return EXACT, np.float64(area.relative_chance)


@kernel
def _fit(times: np.ndarray, lengths: np.ndarray) -> float:
    """From 0 to 1: how well chords of these times have the typed lengths, at the tempo that suits them best.

    What the first and last have too much counts for less, since the music around may share those chords.
    """
    best = 0.0
    for guide in range(0, len(times), max(len(times) // 8, 1)):
        unit, shared, either = times[guide] / lengths[guide], 0.0, 0.0
        for at in range(len(times)):
            typed, is_outer = unit * lengths[at], at == 0 or at == len(times) - 1
            shared += min(times[at], typed)
            either += typed + max(times[at] - typed, 0) * (_OUTER_EXCESS if is_outer else 1)
        best = max(best, shared / either)
    return best
