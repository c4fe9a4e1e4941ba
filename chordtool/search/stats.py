"""Counts the songs that have each progression, as triads on the degrees of their keys."""

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.chord import Chord
from chordtool.harmony.key_names import key_number
from chordtool.harmony.keys import triad_of
from chordtool.harmony.labels import parse_label
from chordtool.harmony.numeral_names import numerals_of
from chordtool.harmony.progression import Progression, parse_progression
from chordtool.jit import kernel
from chordtool.ragged import Ragged
from chordtool.search.key_areas import key_areas
from chordtool.search.stats_query import Statistic, StatsQuery
from chordtool.search.typed.degrees import OPENS_AREA, degree_changes
from chordtool.search.typed.ranking import typed_song
from chordtool.threads import map_ranges, thread_count

_KINDS = tuple(QUALITIES[name] for name in ("maj", "min", "dim"))
_BITS = 6  # for a symbol in a progression's code
_ANY = -1
# In a code, symbols are numbered by degree and then by kind, so that the least rotation starts on the tonic.
_DEGREE_FIRST = np.arange(12 * len(_KINDS)) % 12 * len(_KINDS) + np.arange(12 * len(_KINDS)) // 12
_FIRST_SLOTS = 2**16
_TALLY = np.dtype(
    [
        *(("code", "i8"), ("songs", "i4")),
        *(("row", "i4"), ("times", "i4"), ("rotation", "i8")),  # the last song, and the least that it plays
        *(("example", "i4"), ("most", "i4"), ("shown", "i8")),  # the same for the song that has it most
    ]
)


class Statistics:
    def __init__(self, songs: Collection, areas: Ragged) -> None:
        self._songs, self._areas = songs, areas
        table = np.array([_symbol(chord) for chord in map(parse_label, songs.labels)], np.int32)
        self._degrees = degree_changes(songs, table, areas, np.arange(len(songs)), mark_areas=True)

    def count(self, query: StatsQuery, allowed: np.ndarray | None) -> list[Statistic]:
        given = _given_symbols(query)
        length, rows = query.counted_length(len(given)), self._songs.id_order
        rows = rows if allowed is None else rows[allowed[rows]]
        areas, degrees = self._areas, self._degrees
        wanted = areas.offsets, np.array(query.keys())[areas.values["key"]]

        def tally(start: int, stop: int) -> tuple[np.ndarray, int]:
            return _tally(
                degrees.values, degrees.offsets, *wanted, rows[start:stop], np.array(given, np.int64), length
            )

        pieces = map_ranges(tally, max(len(rows), 1), -(-max(len(rows), 1) // thread_count()))
        tallies, total = np.concatenate([found for found, _ in pieces]), sum(songs for _, songs in pieces)
        which = np.unique(tallies["code"], return_inverse=True)[1]
        counts, statistics = np.bincount(which, tallies["songs"]).astype(int), []
        for at in np.argsort(-counts, kind="stable")[: query.top].tolist():
            ours = tallies[which == at]
            example = ours[ours["most"].argmax()]
            numbers = [
                int(example["shown"]) >> _BITS * place & (1 << _BITS) - 1 for place in reversed(range(length))
            ]
            found = np.argsort(_DEGREE_FIRST)[numbers].tolist()
            statistics.append(
                Statistic(
                    _numerals(given + found),
                    int(counts[at]),
                    round(int(counts[at]) / total, 4),
                    self._songs.id(example["example"]),
                )
            )
        return statistics


def _symbol(chord: Chord | None) -> int:
    return _ANY if chord is None else 24 + chord.root if chord.is_diminished else triad_of(chord)


def _given_symbols(query: StatsQuery) -> list[int]:
    if query.progression is None:
        return []
    progression = parse_progression(query.progression)
    tonic = 0 if progression.is_numerals else _key_of_names(progression, query) % 12
    symbols = [_symbol(chord and chord.transposed(-tonic)) for chord in progression.chords]
    return [symbol for at, symbol in enumerate(symbols) if symbol == _ANY or symbols[at - 1 : at] != [symbol]]


def _key_of_names(progression: Progression, query: StatsQuery) -> int:
    """That of the filter; else C major if they fit it; else their likeliest."""
    key = key_number(query.key)
    return int(key_areas(typed_song(progression, key="C"))[0]["key"][0]) if key is None else key


def _numerals(symbols: list[int]) -> tuple[str, ...]:
    """Written so that a query reads them back: as in a minor key if their first tonic is minor."""
    chords = [Chord(symbol % 12, _KINDS[symbol // 12]) for symbol in symbols if symbol != _ANY]
    names = iter(numerals_of(chords, 0, next((chord.is_minor for chord in chords if chord.root == 0), False)))
    return tuple("?" if symbol == _ANY else next(names) for symbol in symbols)


@kernel
def _tally(
    values: np.ndarray,
    offsets: np.ndarray,
    area_offsets: np.ndarray,
    is_wanted_area: np.ndarray,
    rows: np.ndarray,
    given: np.ndarray,
    length: int,
) -> tuple[np.ndarray, int]:
    """A _TALLY for each run of `length` changes after the given ones, and how many songs were counted."""
    table, filled, songs = np.zeros(_FIRST_SLOTS, _TALLY), 0, 0
    for row in rows:
        area, since, is_counted = area_offsets[row] - 1, 0, False
        if 2 * (filled + offsets[row + 1] - offsets[row]) > len(table):
            table = _grown(table, 4 * (filled + offsets[row + 1] - offsets[row]))
        for end in range(offsets[row], offsets[row + 1]):
            if values[end] & OPENS_AREA:
                area, since = area + 1, 0
            since += 1
            is_counted |= is_wanted_area[area] and not len(given)
            if since < len(given) + length or not is_wanted_area[area]:
                continue
            start, at = end + 1 - length - len(given), 0
            while at < len(given) and given[at] in (_ANY, values[start + at] & ~OPENS_AREA):
                at += 1
            if at == len(given):
                code, is_counted = _code(values, end + 1 - length, length, not len(given)), True
                entry = table[_slot(table, code)]
                filled += entry.songs == 0
                if entry.songs == 0 or entry.row != row:
                    entry.code, entry.songs, entry.row, entry.times = code, entry.songs + 1, row, 0
                played = _code(values, end + 1 - length, length, False)
                entry.rotation = min(entry.rotation, played) if entry.times else played
                entry.times += 1
                if entry.times > entry.most:
                    entry.example, entry.most, entry.shown = row, entry.times, entry.rotation
        songs += is_counted
    return table[table["songs"] > 0], songs


@kernel(inline="always")
def _code(values: np.ndarray, start: int, length: int, as_loop: bool) -> int:
    """Of the symbols. A loop is turned to start on the tonic, or else on its lowest degree.

    Where it ends on its first chord, the loop is one chord shorter, and the code ends likewise.
    """
    code, mask = 0, (1 << _BITS) - 1
    for at in range(start, start + length):
        code = code << _BITS | _DEGREE_FIRST[values[at] & ~OPENS_AREA]
    if not as_loop or length == 1:
        return code
    is_closed = code >> _BITS * (length - 1) == code & mask
    top, code = _BITS * (length - 1 - is_closed), code >> _BITS * is_closed
    least = code
    for _ in range(top // _BITS):
        code = (code & (1 << top) - 1) << _BITS | code >> top
        least = min(least, code)
    return least << _BITS | least >> top if is_closed else least


@kernel(inline="always")
def _slot(table: np.ndarray, code: int) -> int:
    slot = np.int64(np.uint64(code) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(33)) & len(table) - 1
    while table[slot].songs and table[slot].code != code:
        slot = slot + 1 & len(table) - 1
    return int(slot)


@kernel
def _grown(table: np.ndarray, least: int) -> np.ndarray:
    larger = np.zeros(2 ** int(np.ceil(np.log2(least))), _TALLY)
    for entry in table:
        if entry.songs:
            larger[_slot(larger, entry.code)] = entry
    return larger
