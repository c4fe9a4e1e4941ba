"""Ranks songs for a typed progression, as a musician would expect. docs/ranking.md gives the scale.

Songs are ordered by how well their changes align with it as major and minor chords, then by whether
the very chords typed are there, then by how much of the song is spent on it.
"""

from dataclasses import replace

import numpy as np

from chordtool.align.scores import Costs, best_scores, transposed_scores
from chordtool.align.sequences import change_chords, changes
from chordtool.align.traceback import align
from chordtool.collection import Collection
from chordtool.harmony.chord import rotate
from chordtool.harmony.labels import parse_label
from chordtool.ragged import Ragged
from chordtool.search.match import Match, Track, best_first, contenders
from chordtool.search.occurrences import HAS_NOTES, IS_SAME, Occurrences, find_occurrences
from chordtool.search.triads import in_every_key, triad_scores, triads_of
from chordtool.search.triples import Triples

_WORTH_FILTERING = 200_000  # songs
_SAME = 4
# Within a band. They add up to less than 1, so that no song reaches the band above.
_SHARE_WEIGHT, _EXACTNESS_WEIGHT = 0.7, 0.29
COSTS = Costs(in_every_key(triad_scores(_SAME, near=1, other=-2)), 2, 2)


class ProgressionSearch:
    def __init__(self, songs: Collection) -> None:
        self._songs = songs
        self._triads = triads_of(songs.labels)
        # The kernel wants songs of like length side by side; laid out so, they also stream from memory.
        lengths = np.minimum(changes(songs, self._triads).lengths, 0xFFFF).astype(np.uint16)
        self._rows = np.argsort(lengths, kind="stable")
        self._changes = changes(songs, self._triads, self._rows)
        self._triples = Triples(self._changes) if len(songs) >= _WORTH_FILTERING else None
        chords = map(parse_label, songs.labels)
        self._label_chords = np.array(
            [(c.root, (c.root + c.bass) % 12, c.pitches) if c else (-1, -1, 0) for c in chords], np.int64
        ).reshape(-1, 3)

    def search(self, typed: Collection, top: int) -> list[Match]:
        """`typed` holds the progression as its one song, with no chord twice in a row."""
        triads = triads_of(typed.labels)
        query = Track(typed, 0, changes(typed, triads)[0], change_chords(typed, triads, 0))
        places, aligned = self._best_aligned(query.symbols, top)
        rows = self._rows[places]
        by_key = transposed_scores(query.symbols, self._changes, COSTS, places)
        found = find_occurrences(
            query, self._agreement(typed), self._songs, self._triads, rows, by_key, COSTS
        )
        scores = _scores(aligned / _SAME, len(query.symbols), found, len(typed.codes[0]))
        return [
            self._match(query, int(rows[place]), found, place, float(scores[place]))
            for place in best_first(scores, self._songs.id_ranks[rows], top)
        ]

    def _best_aligned(self, query: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The places and scores of the `top` best songs, and of all that tie with the last.

        Every flaw costs at least a point for each triple that it breaks. So songs are aligned in order
        of the triples that they lack, until the rest cannot catch up.
        """
        missing = self._triples.missing(query) if self._triples else np.zeros(len(self._rows), np.uint8)
        queries, places, scores = Ragged.of([query], np.uint16), np.empty(0, np.int64), np.empty(0, np.int64)
        for lacking in range(int(missing.max(initial=0)) + 1):
            more = np.flatnonzero(missing == lacking)
            scores = np.append(scores, best_scores(queries, self._changes, COSTS, more))
            kept = contenders(scores, top)
            places, scores = np.append(places, more)[kept], scores[kept]
            if len(kept) >= top and scores.min() >= _SAME * len(query) - lacking:
                break
        return places, scores

    def _agreement(self, typed: Collection) -> np.ndarray:
        """(12, typed chords, labels): what each label has of each typed chord, moved up that far."""
        roots, basses, pitches = self._label_chords.T
        table = np.zeros((12, len(typed.labels), len(roots)), np.uint8)
        for code, chord in enumerate(map(parse_label, typed.labels)):
            assert chord
            root = (chord.root + np.arange(12)[:, None]) % 12
            notes = np.array([[rotate(chord.pitches, shift)] for shift in range(12)])
            right_bass = basses == (root + chord.bass) % 12
            has_notes = (roots == root) & (pitches & notes == notes) & (right_bass | (chord.bass == 0))
            table[:, code] = has_notes * (HAS_NOTES + IS_SAME * ((pitches == notes) & right_bass))
        return np.ascontiguousarray(table[:, typed.codes[0]])

    def _match(self, query: Track, row: int, found: Occurrences, place: int, score: float) -> Match:
        chords = change_chords(self._songs, self._triads, row)
        song = Track(
            self._songs, row, self._triads[self._songs.codes[row][chords[:, 0]]].astype(np.uint16), chords
        )
        stretch = slice(int(found.start[place]), int(found.stop[place]))
        alignment = align(query.symbols, song.symbols[stretch], COSTS, int(found.transpose[place]))
        within = slice(stretch.start + alignment.song.start, stretch.start + alignment.song.stop)
        return Match(query, song, COSTS, replace(alignment, song=within), score)


def _scores(matched: np.ndarray, length: int, found: Occurrences, typed: int) -> np.ndarray:
    """From 0 to 100. Each degree of match has a band, within which the song's share and exactness count."""
    near_band = 60 / (length * _SAME - 1)
    whole = matched == length
    degrees = [whole & (found.same == typed), whole & (found.with_notes == typed), whole]
    floor = np.select(degrees, [80, 70, 60], (matched * _SAME - 1) * near_band)
    band = np.select(degrees, [20, 10, 10], near_band)
    exactness = (found.same + found.with_notes) / (2 * typed)
    within_band = _SHARE_WEIGHT * found.share + _EXACTNESS_WEIGHT * exactness
    return np.round(floor + band * np.where(degrees[0], found.share, within_band), 3)
