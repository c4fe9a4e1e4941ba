"""Fits `harmony.keys.WEIGHTS` on the Billboard `train` songs, and prints them.

Softmax regression over the 24 keys. Each song is shown twice: with its durations, and as bare changes.
Only tonics are annotated, so the mode is that of the longer-sounding triad on the tonic.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.common import DATA
from chordtool.experiments.key_accuracy import single_key_songs
from chordtool.harmony.keys import WEIGHTS, key_evidence, key_templates, summary

PENALTY = 0.1  # by five-fold cross-validation within `train`
SCALE = 4  # before rounding


def main():
    evidence, keys = [], []
    for song in single_key_songs(DATA / "billboard", print):
        if song.split == "train":
            timed, changes = summary(song.chords, song.durations), song.changes()
            evidence += [key_evidence(*timed), key_evidence(*summary(changes, np.ones(len(changes))))]
            keys += [song.tonic + 12 * timed[0][0, song.tonic :: 12].argmax()] * 2
    units = np.eye(WEIGHTS.size).reshape(-1, *WEIGHTS.shape)
    features = np.stack([np.vstack(evidence) / 100 @ key_templates(unit) for unit in units], axis=-1)
    wanted = np.eye(24)[keys]

    def loss(weights):
        logs = log_softmax(features @ weights, axis=1)
        gradient = np.einsum("sk,skw->w", np.exp(logs) - wanted, features)
        return PENALTY * weights @ weights - (logs * wanted).sum(), 2 * PENALTY * weights + gradient

    fitted = minimize(loss, np.zeros(WEIGHTS.size), jac=True, method="L-BFGS-B").x
    for row in np.rint(SCALE * fitted).astype(int).reshape(WEIGHTS.shape):
        print(f"{row.tolist()},")


if __name__ == "__main__":
    main()
