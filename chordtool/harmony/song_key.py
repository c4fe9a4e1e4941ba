"""The main key of one song."""

import numpy as np

from chordtool.harmony.key_features import label_parts
from chordtool.harmony.key_names import key_label
from chordtool.harmony.local_keys import KEYS, SongChords, find_areas, shipped_key_model
from chordtool.song import Song


def with_key(song: Song) -> Song:
    """Unless it states a key, with the one that it is longest in, and the chance that its tonic is right."""
    if "key" in song.fields or not song.chords:
        return song
    starts, ends, names = zip(*song.chords, strict=True)
    labels, codes = np.unique(names, return_inverse=True)
    starts_ms, ends_ms = np.rint(1000 * np.array([starts, ends])).astype(np.uint32)
    no_key = np.array([-1]), np.array([False])
    chords = SongChords(
        np.array([0, len(codes)]),
        codes.astype(np.uint16),
        starts_ms,
        ends_ms,
        label_parts(tuple(labels.tolist())),
        np.array([song.timed]),
        *no_key,
    )
    areas = find_areas(chords, shipped_key_model(), 0, 1)[0]
    if not len(areas):
        return song
    seconds = np.diff(np.array(starts)[areas["first_chord"]], append=ends[-1])
    key = int(np.argmax(np.bincount(areas["key"], seconds + 1e-9, KEYS)))
    chance = float(areas["tonic_chance"][areas["key"] == key].max())
    return Song(
        song.id, song.chords, {**song.fields, "key": key_label(key), "key_confidence": round(chance, 2)}
    )
