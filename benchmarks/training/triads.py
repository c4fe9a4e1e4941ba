"""Learns how steps of chords score against each other: `python -m benchmarks.training.triads`.

It sets the steps that coincide in Chordino's and a person's annotation of one recording against the steps
of two songs brought to one key. Only the design half of the 600 recordings is used.
"""

import numpy as np

from benchmarks.common import ace_identities, ace_songs
from chordtool.ragged import Ragged
from chordtool.search.triads import triads_of
from chordtool.search.versions.chord_steps import LOG_ODDS_FILE, TRIAD_KINDS, aged

STEP_MS = 500
LEAST_SAME_ROOT = 0.3  # Below this, the recording is in another key than the annotation.
CHANCE_STEPS = 0.15  # A version differs from its song more than an estimate does.
PAIRS_A_SONG = 12


def triads_at(songs, row, times):
    chords = np.minimum(np.searchsorted(songs.ends[row], times), len(songs.codes[row]) - 1)
    return triads_of(songs.labels)[songs.codes[row][chords]]


def paired_steps(row, random):
    """[2, steps]. Two versions are never sampled in step, so these are not either."""
    estimates, truths = ace_songs("CM1"), ace_songs("Ground-Truth")
    times, lag = np.arange(STEP_MS / 2, truths.ends[row][-1], STEP_MS), random.uniform(-0.45, 0.45) * STEP_MS
    pair = np.array([triads_at(estimates, row, times), triads_at(truths, row, times + lag)])
    return aged(Ragged.of(pair[:, pair.min(axis=0) >= 0], np.uint16)).values.astype(int).reshape(2, -1)


def learn_log_odds(random):
    together, by_chance = np.zeros((2, TRIAD_KINDS, TRIAD_KINDS, 12))
    shares = []
    for row in np.flatnonzero(ace_identities() % 2 == 0):
        ours, theirs = pair = paired_steps(row, random)
        if np.mean(ours % 12 == theirs % 12) > LEAST_SAME_ROOT:
            np.add.at(together, (ours // 12, theirs // 12, (theirs - ours) % 12), 1)
        shares.append(
            [np.bincount(side, minlength=TRIAD_KINDS * 12).reshape(-1, 12) / len(side) for side in pair]
        )
    same_mode = np.equal.outer(np.arange(TRIAD_KINDS) % 2, np.arange(TRIAD_KINDS) % 2)
    for first, second in random.integers(len(shares), size=(PAIRS_A_SONG * len(shares), 2)):
        crossed = np.stack(
            [shares[first][0] @ np.roll(shares[second][1], -t, axis=1).T for t in range(12)], axis=2
        )
        by_chance += np.roll(crossed, -np.argmax(crossed[same_mode].sum(axis=0)), axis=2)
    together, by_chance = (x + x.transpose(1, 0, 2)[:, :, -np.arange(12)] for x in (together, by_chance))
    by_chance *= together.sum() / by_chance.sum()
    return np.log((1 - CHANCE_STEPS) * (together + 3) / (by_chance + 10) + CHANCE_STEPS)


if __name__ == "__main__":
    header = "A pair of kinds a row, by semitones between the roots. Made by benchmarks/training/triads.py."
    np.savetxt(
        LOG_ODDS_FILE, learn_log_odds(np.random.default_rng(0)).reshape(-1, 12), "%5.2f", header=header
    )
