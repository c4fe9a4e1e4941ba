"""Learns the shapes of the trace alphabet: `python -m benchmarks.training.alphabet FILE`.

It is spherical k-means in which each shape stands in all 12 rotations. Stored traces mean nothing under
other shapes, so new shapes need a new name in `chordtool.song.TRACE_ALPHABET`.
"""

import sys
from collections import Counter

import numpy as np

from benchmarks.common import DATA
from benchmarks.corpus import billboard_chroma, class_table, in_design_half
from benchmarks.training.billboard import song_table
from chordtool.extract.audio.chroma import step_profiles
from chordtool.extract.midi.piece import read_piece
from chordtool.extract.midi.profiles import note_profiles
from chordtool.harmony.traces import SHAPES, in_every_rotation, normalized, unit_length

STEPS_A_SOURCE, STARTS, ROUNDS = 60_000, 8, 40


def training_profiles(random):
    """As many steps of recordings as of MIDI, none from a song whose versions are searched for."""
    classes, searched = class_table("classes.tsv"), class_table("billboard.tsv")
    sizes = Counter(classes.values())
    unused = set(searched.values()) | set(class_table("recordings.tsv").values())
    ids = [row["id"] for row in song_table() if row["split"] == "train" and row["id"] not in searched]
    paths = [
        path
        for path, name in classes.items()
        if sizes[name] == 1 and name not in unused and in_design_half(name)
    ]
    sources = (
        [step_profiles(billboard_chroma(song_id)) for song_id in ids],
        [note_profiles(read_piece(str(DATA / "lakh" / "clean_midi" / path))) for path in paths],
    )
    sounding = (np.concatenate([normalized(song)[song.any(axis=1)] for song in songs]) for songs in sources)
    return np.concatenate([random.choice(steps, STEPS_A_SOURCE, replace=False) for steps in sounding])


def cluster(profiles, random):
    """From one random start: the mean cosine of the profiles to their symbols, and the shapes."""
    rotations = in_every_rotation(profiles).reshape(-1, 12, 24)
    shapes = random.choice(profiles, SHAPES, replace=False)
    for _ in range(ROUNDS):
        cosines = profiles @ in_every_rotation(shapes).T
        nearest, semitones = np.divmod(cosines.argmax(axis=1), 12)
        moved_back = rotations[np.arange(len(profiles)), -semitones]
        shapes = unit_length(np.eye(SHAPES, dtype=np.float32)[nearest].T @ moved_back)
    return cosines.max(axis=1).mean(), shapes[np.argsort(-np.bincount(nearest, minlength=SHAPES))]


def with_bass_on_c(shapes):
    """So that a symbol's remainder by 12 is its strongest bass note."""
    return in_every_rotation(shapes).reshape(-1, 12, 24)[np.arange(SHAPES), -shapes[:, :12].argmax(axis=1)]


def main(path):
    random = np.random.default_rng(0)
    profiles = training_profiles(random)
    fit, shapes = max((cluster(profiles, random) for _ in range(STARTS)), key=lambda found: found[0])
    print(f"Mean cosine of a step to its symbol: {fit:.4f}")
    header = (
        "A shape a row: 12 bass and 12 treble pitch classes from C. Made by benchmarks/training/alphabet.py."
    )
    np.savetxt(path, np.rint(100 * with_bass_on_c(shapes)).astype(int), "%3d", header=header)


if __name__ == "__main__":
    main(*sys.argv[1:])
