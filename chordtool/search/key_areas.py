"""The keys of a collection's songs, place by place."""

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.key_features import label_parts
from chordtool.harmony.local_keys import KeyModel, SongChords, find_areas, shipped_key_model
from chordtool.ragged import Ragged, offsets_of
from chordtool.search.tags import Tags
from chordtool.threads import map_ranges

_SONGS_A_PIECE = 4096


def key_areas(songs: Collection, model: KeyModel | None = None) -> Ragged:
    """For each song, its `local_keys.AREA`s. A song with no chords has none."""
    times = songs.starts.values, songs.ends.values
    parts, given = label_parts(songs.labels), Tags(songs).given_keys()
    chords = SongChords(songs.codes.offsets, songs.codes.values, *times, parts, songs.timed, *given)
    model = model or shipped_key_model()
    pieces = map_ranges(lambda *rows: find_areas(chords, model, *rows), max(len(songs), 1), _SONGS_A_PIECE)
    areas, counts = map(np.concatenate, zip(*pieces, strict=True))
    return Ragged(areas, offsets_of(counts))


def areas_at(areas: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """Those of one song's areas in which its chords with these numbers lie."""
    return areas[np.searchsorted(areas["first_chord"], chords, "right") - 1]


def main_areas(areas: Ragged, songs: Collection, rows: np.ndarray) -> np.ndarray:
    """For each of the rows, which must have chords, its area with the most of them."""
    firsts, counts = areas.offsets[rows], areas.lengths[rows]
    main = firsts.copy()
    for at in np.flatnonzero(counts > 1).tolist():
        starts = [*areas[rows[at]]["first_chord"].tolist(), songs.codes.lengths[rows[at]]]
        main[at] += max(range(counts[at]), key=lambda area: starts[area + 1] - starts[area])
    return areas.values[main]
