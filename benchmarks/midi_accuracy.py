"""Chords from MIDI against the human labels of the RWC songs, by both methods."""

import mir_eval
import numpy as np

from benchmarks.common import DATA, print_table
from chordtool.experiments.midi_accuracy import labelled_pairs
from chordtool.extract.options import MIDI_METHODS

MEASURES = ("majmin", "root", "sevenths", "majmin_inv")
# The default's constants were chosen on the first, third, fifth... song.
HALVES = {"tuning half": slice(0, None, 2), "other half": slice(1, None, 2), "all": slice(None)}


def columns(spans):
    return np.array([span[:2] for span in spans]), [span[2] for span in spans]


def main():
    rows = [["method", "songs", "count", *MEASURES, "median majmin"]]
    for method in MIDI_METHODS:
        pairs = labelled_pairs(DATA / "rwc", method)
        results = [mir_eval.chord.evaluate(*columns(truth), *columns(found)) for truth, found in pairs]
        scores = np.array([[result[measure] for measure in MEASURES] for result in results])
        for name, half in HALVES.items():
            figures = [*scores[half].mean(axis=0), np.median(scores[half, 0])]
            rows.append([method, name, len(scores[half]), *(f"{figure:.3f}" for figure in figures)])
    print_table(rows)


if __name__ == "__main__":
    main()
