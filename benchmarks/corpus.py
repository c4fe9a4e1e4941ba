"""The songs on which the ranking is fitted and measured, each with its class, which versions share."""

import zlib
from functools import cache
from pathlib import Path

import h5py
import numpy as np

from benchmarks.common import DATA
from benchmarks.recordings import excerpts, recordings
from chordtool.collection import Collection
from chordtool.experiments.evaluation import match_classes
from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.extract.audio.reader import chroma_song
from chordtool.extract.options import ExtractOptions
from chordtool.formats.classes import read_classes
from chordtool.inputs.reading import read_songs

EXCERPT_CUTS = (
    (5, False),
    (10, False),
    (15, False),
    (30, False),
    (15, True),
    (30, True),
)  # seconds, by phone
_STORED_SCALE = 50  # of Billboard's chroma


def in_design_half(name):
    """The ranking's measures and constants were chosen on these classes, without a look at the others."""
    return zlib.crc32(name.encode()) % 2 == 0


def halves(names):
    """The two parts of the data that are reported, each with a mask over the names."""
    unseen = np.array([not in_design_half(name) for name in names])
    return ("unseen", unseen), ("all", np.ones_like(unseen))


def class_table(name):
    return read_classes(str(DATA / "lakh" / name))


def billboard_chroma(song_id):
    with h5py.File(DATA / "billboard" / "chroma.h5") as file:
        return file[song_id][:].astype(np.float32) / _STORED_SCALE


@cache
def _labelled(folder, table):
    songs = Collection.of(read_songs([str(DATA / "lakh" / folder)], on_skip=lambda error: None))
    classes = match_classes([songs.id(row) for row in range(len(songs))], class_table(table))[0]
    return songs, np.array([classes[row] for row in range(len(songs))])


def lakh():
    return _labelled("clean_midi", "classes.tsv")


def chordino_labels():
    """Chordino's chords, without traces, for recordings of songs among the Lakh files."""
    return _labelled("recordings", "recordings.tsv")


@cache
def billboard_recordings():
    """Recordings of songs among the Lakh files, extracted from their chroma."""
    classes = class_table("billboard.tsv")
    chromas = {song_id: billboard_chroma(song_id) for song_id in classes}
    songs = (chroma_song(name, chroma, len(chroma) * FRAME_SECONDS) for name, chroma in chromas.items())
    return Collection.of(songs), np.array(list(classes.values()))


@cache
def recording_songs(engine):
    """The real recordings. Each is a class of its own, named as its file is."""
    return _extracted(recordings(), engine), np.array([Path(path).name for path in recordings()])


@cache
def excerpt_songs(engine, seconds, by_phone):
    chosen = excerpts(seconds, by_phone)
    return _extracted([each.path for each in chosen], engine), np.array(
        [Path(each.source).name for each in chosen]
    )


@cache
def mixed(engine="native"):
    """The recordings among the Lakh files."""
    songs, classes = zip(lakh(), recording_songs(engine), strict=True)
    return Collection.join(songs), np.concatenate(classes)


def _extracted(paths, engine):
    songs = {song.id: song for song in read_songs(paths, ExtractOptions(engine), on_skip=print)}
    return Collection.of(songs[path] for path in paths)
