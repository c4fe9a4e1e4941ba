"""Songs whose keys are annotated over time: McGill Billboard's tonics, and POP909's keys."""

import csv
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.common import DATA
from benchmarks.corpus import billboard_chroma, in_design_half
from benchmarks.training.billboard import song_table
from chordtool.collection import Collection
from chordtool.errors import InputError
from chordtool.extract.audio.chroma import FRAME_SECONDS
from chordtool.extract.audio.reader import chroma_song
from chordtool.extract.midi.reader import read_midi
from chordtool.formats.annotations import read_annotation
from chordtool.harmony.labels import parse_label
from chordtool.search.key_areas import areas_at, key_areas
from chordtool.song import Song


class Keyed(NamedTuple):
    song: Song
    starts: np.ndarray  # of each annotated key, in seconds
    keys: list  # a chord for each: major or minor on the tonic
    group: str  # songs that must share a fold
    has_modes: bool

    def keys_at(self, seconds):
        return [self.keys[at] for at in np.maximum(np.searchsorted(self.starts, seconds, "right") - 1, 0)]


@cache
def billboard(split, extracted):
    """`train` or `test`, with the human chords or with those that the native engine finds in the chroma."""
    songs = []
    for row in song_table():
        starts, tonics = _tonics(row["id"])
        if row["split"] == split and all(tonics) and (song := _billboard_song(row["id"], extracted)):
            songs.append(Keyed(Song(row["id"], song.chords), starts, tonics, row["title"].lower(), False))
    return songs


@cache
def pop909(split, extracted):
    """`train` is the design half, and `test` the other."""
    changes = defaultdict(list)
    with open(DATA / "pop909" / "keys.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            changes[row["id"]].append((float(row["start"]), parse_label(row["key"])))
    songs = []
    for name, rows in changes.items():
        if in_design_half(name) == (split == "train"):
            path = DATA / "pop909" / (f"midi/{name}.mid" if extracted else f"chords/{name}.lab")
            song = (read_midi if extracted else read_annotation)(str(path))
            starts, keys = zip(*rows, strict=True)
            songs.append(Keyed(replace(song, id=name, fields={}), np.array(starts), keys, name, True))
    return songs


def tonic_accuracy(songs, model=None):
    """The share of the time with chords for which the annotated tonic is found."""
    found, right, total = key_areas(Collection.of(keyed.song for keyed in songs), model), 0, 0
    for row, keyed in enumerate(songs):
        chords = [(at, a, b) for at, (a, b, label) in enumerate(keyed.song.chords) if parse_label(label)]
        places, starts, ends = np.array(chords).reshape(-1, 3).T
        tonics = [key.root for key in keyed.keys_at((starts + ends) / 2)]
        right += (ends - starts) @ (areas_at(found[row], places)["key"] % 12 == tonics)
        total += (ends - starts).sum()
    return right / total


def _billboard_song(song_id, extracted):
    if extracted:
        chroma = billboard_chroma(song_id)
        return chroma_song(song_id, chroma, len(chroma) * FRAME_SECONDS)
    try:
        return read_annotation(str(DATA / "billboard" / "truth" / f"{song_id}.lab"))
    except InputError:  # One file's times run backwards.
        return None


def _tonics(song_id):
    """Each holds from the next timed line. One that the annotators could not tell is None."""
    text = (DATA / "billboard" / "structure" / f"{song_id}.txt").read_text()
    found = re.findall(r"^# tonic: *(\S+)\s*(?:#.*\s*)*([\d.e-]+)", text, re.MULTILINE)
    tonics = [parse_label(tonic) if tonic[0] in "ABCDEFG" else None for tonic, _ in found]
    return np.array([float(start) for _, start in found]), tonics
