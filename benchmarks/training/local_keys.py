"""Fits the key finder on Billboard's `train` songs and half of POP909: `make keys`.

Each song is shown with its human chords and with extracted ones. Billboard annotates only the tonic, so the
mode is that of the longer-sounding triad on it. The accuracy by folds, which is printed, chose the constants.
"""

import zlib
from collections import defaultdict

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.keyed import billboard, pop909, tonic_accuracy
from chordtool.harmony.key_features import FEATURE_ROWS, NO_THIRD, key_features, label_parts
from chordtool.harmony.local_keys import MODEL_FILE, KeyModel

FOLDS, RIDGE, LEAST_SHARE = 4, 0.3, 0.004


def examples(keyed):
    """For each annotated tonic: its chords' features as if it were C, its mode, and its share of the song."""
    starts, ends, labels = map(np.array, zip(*keyed.song.chords, strict=True))
    parts = label_parts(tuple(labels.tolist()))
    sounding = parts[:, 0] >= 0
    parts, seconds = parts[sounding], np.maximum(ends - starts, 0.001)[sounding]
    keys = keyed.keys_at((starts + ends)[sounding] / 2)
    for key in sorted(set(keys)):
        chosen, shares = np.array([each == key for each in keys]), np.empty((FEATURE_ROWS, 12), np.float32)
        key_features(parts, seconds, chosen, shares)
        shares = np.roll(shares, -key.root, axis=1)
        yield (
            shares,
            key.is_minor if keyed.has_modes else is_minor(parts[chosen], seconds[chosen], key.root),
            seconds[chosen].sum() / seconds.sum(),
        )


def is_minor(parts, seconds, tonic):
    major, minor = (
        seconds[(parts[:, 0] == tonic) & (parts[:, 1] == mode) & (parts[:, 2] != NO_THIRD)].sum()
        for mode in (0, 1)
    )
    return minor > major


def fit(songs):
    shares, modes, amounts = map(
        np.array, zip(*(each for song in songs for each in examples(song)), strict=True)
    )
    triads = [np.average(shares[modes == mode, :2], 0, amounts[modes == mode]) for mode in (0, 1)]
    # [example, tonic, feature]. The right tonic is always the first.
    features = np.stack(
        [np.roll(np.sqrt(shares), -tonic, axis=2).reshape(len(shares), -1) for tonic in range(12)], 1
    )
    flat, wanted = features.reshape(-1, features.shape[2]), np.eye(24)[modes.astype(int)]

    def loss(weights):
        logs = log_softmax((flat @ weights.reshape(2, -1).T.astype(np.float32)).reshape(-1, 24), axis=1)
        slopes = ((np.exp(logs) - wanted) * amounts[:, None]).reshape(-1, 2).astype(np.float32)
        value = RIDGE * weights @ weights - amounts @ (logs * wanted).sum(axis=1)
        return value, 2 * RIDGE * weights + (slopes.T @ flat).ravel()

    weights = minimize(loss, np.zeros(2 * flat.shape[1]), jac=True, method="L-BFGS-B").x
    return {
        "profiles": np.log(np.array(triads) + LEAST_SHARE),
        "weights": weights.reshape(2, -1, 12).astype(np.float32),
    }


def fold_of(keyed):
    return zlib.crc32(keyed.group.encode()) // 2 % FOLDS


def main():
    sets = {
        (load.__name__, extracted): load("train", extracted)
        for load in (billboard, pop909)
        for extracted in (False, True)
    }
    songs, accuracies = [song for some in sets.values() for song in some], defaultdict(list)
    for fold in range(FOLDS):
        model = KeyModel.of(**fit([song for song in songs if fold_of(song) != fold]))
        for name, some in sets.items():
            accuracies[name].append(tonic_accuracy([song for song in some if fold_of(song) == fold], model))
    for (name, extracted), found in accuracies.items():
        print(f"{name}, {'extracted' if extracted else 'human'} chords: {np.mean(found):.3f} by folds")
    np.savez_compressed(MODEL_FILE, **fit(songs))


if __name__ == "__main__":
    main()
