"""The songs on which the ranking is fitted and measured, each with its class, which versions share."""

import zlib
from functools import cache

import h5py
import numpy as np

from benchmarks.common import DATA
from chordtool.collection import Collection
from chordtool.experiments.evaluation import match_classes
from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.extract.audio.reader import chroma_song
from chordtool.formats.classes import read_classes
from chordtool.inputs.reading import read_songs

_STORED_SCALE = 50  # of Billboard's chroma


def in_design_half(name):
    """The ranking's measures and constants were chosen on these classes, without a look at the others."""
    return zlib.crc32(name.encode()) % 2 == 0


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
