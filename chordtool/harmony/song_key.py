"""The keys of one song."""

import numpy as np

from chordtool.harmony.key_features import label_parts
from chordtool.harmony.key_names import given_key, key_label
from chordtool.harmony.local_keys import KEYS, SongChords, find_areas, shipped_key_model
from chordtool.song import Song


def with_key(song: Song) -> Song:
    """Unless it states a key, with the one that it is longest in, and the chance that its tonic is right."""
    if "key" in song.fields or not len(areas := _areas(song)):
        return song
    seconds = np.diff([*(song.chords[at][0] for at in areas["first_chord"]), song.chords[-1][1]])
    key = int(np.argmax(np.bincount(areas["key"], seconds + 1e-9, KEYS)))
    chance = round(float(areas["tonic_chance"][areas["key"] == key].max()), 2)
    return Song(song.id, song.chords, {**song.fields, "key": key_label(key), "key_confidence": chance})


def chord_keys(song: Song) -> list[int | None]:
    """The key at each of its chords."""
    areas = _areas(song)
    if not len(areas):
        return [None] * len(song.chords)
    return np.repeat(areas["key"], np.diff(areas["first_chord"], append=len(song.chords))).tolist()


def _areas(song: Song) -> np.ndarray:
    starts, ends, names = zip(*song.chords, strict=True) if song.chords else ((), (), ())
    code_of = {label: code for code, label in enumerate(dict.fromkeys(names))}
    starts_ms, ends_ms = np.rint(1000 * np.array([starts, ends])).astype(np.uint32)
    key, is_estimate = given_key(song.fields)
    chords = SongChords(
        np.array([0, len(names)]),
        np.array([code_of[name] for name in names], np.uint16),
        starts_ms,
        ends_ms,
        label_parts(tuple(code_of)),
        np.array([song.timed]),
        np.array([key]),
        np.array([is_estimate]),
    )
    return find_areas(chords, shipped_key_model(), 0, 1)[0]
