"""The Lakh MIDI files and the recordings of their songs, each with its class."""

import zlib
from functools import cache

import numpy as np

from benchmarks.common import DATA
from chordtool.collection import Collection
from chordtool.experiments.evaluation import match_classes
from chordtool.formats.classes import read_classes
from chordtool.inputs.reading import read_songs


def in_fitted_half(name):
    """The ranking's weights were fitted on these classes, and have never seen the others."""
    return zlib.crc32(name.encode()) % 2 == 0


@cache
def _labelled(folder, table):
    songs = Collection.of(read_songs([str(DATA / "lakh" / folder)], on_skip=lambda error: None))
    ids = [songs.id(row) for row in range(len(songs))]
    classes = match_classes(ids, read_classes(str(DATA / "lakh" / table)))[0]
    return songs, np.array([classes[row] for row in range(len(songs))])


def lakh():
    return _labelled("clean_midi", "classes.tsv")


def recordings():
    return _labelled("recordings", "recordings.tsv")
