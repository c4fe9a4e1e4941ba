"""Draft."""

import numpy as np

from chordtool.extract.midi.frames import OFF_GRID, cut_frames
from chordtool.extract.midi.piece import Piece
from chordtool.extract.midi.salience import note_weights
from chordtool.harmony.chord import NOTE_NAMES
from chordtool.jit import kernel

SHAPES = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "7": (0, 4, 7, 10),
    "min7": (0, 3, 7, 10),
    "maj7": (0, 4, 7, 11),
    "maj6": (0, 4, 7, 9),
    "min6": (0, 3, 7, 9),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "hdim7": (0, 3, 6, 10),
}
DEGREES = "1 b2 2 b3 3 4 b5 5 #5 6 b7 7".split()
P_MIN = 0.0
P_7 = 0.02
P_MIN7 = 0.02
P_MAJ7 = 0.03
P_6 = 0.06
P_RARE = 0.06
T_ROOT = 1.0
T_FIFTH = 1.0
T_SEVENTH = 0.8
BASS = 0.2
B_THIRD = 0.5
B_FIFTH = 0.4
B_SEVENTH = 0.1
OPENING = 0.4
KEY = 0.03
KEY_CHANGE = 3.0
SHARP = 0.1
FLOOR = 0.02
CHANGE = 0.1
METRIC = 0.04
ATTACK = 0.01
INVERT = 0.6
PRIOR = 4.0
LONGEST = 16


def tables():
    prior = -np.repeat([0, P_MIN, P_7, P_MIN7, P_MAJ7, P_6, P_6 + P_RARE / 2, P_RARE, P_RARE, P_RARE], 12)
    T, B, M = np.zeros((3, 12, 120))
    for q, shape in enumerate(SHAPES.values()):
        for r in range(12):
            p = (np.array(shape) + r) % 12
            T[p, 12 * q + r] = [T_ROOT, 1, T_FIFTH, T_SEVENTH][: len(p)]
            B[p, 12 * q + r] = [1, B_THIRD, B_FIFTH, B_SEVENTH][: len(p)]
            M[p, 12 * q + r] = 1
    S = np.array([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], k) for k in range(12)])
    return (
        (T / np.linalg.norm(T, axis=0)).astype("f4"),
        (B * BASS).astype("f4"),
        (prior - KEY * ((1 - S) @ M)).astype("f4"),
        S.astype("f4"),
    )


TABLES = tables()


def default_chords(piece: Piece):
    T, B, K, S = TABLES
    f = cut_frames(piece.notes, note_weights(piece.notes), piece.clock)
    total = f.chroma.sum(1)
    keys = _viterbi(
        (f.chroma @ S.T) * (np.minimum(np.diff(f.times), 2) / (total + 1e-9))[:, None], KEY_CHANGE
    )
    fit, chord = _spans(f.times, f.chroma, f.bass, total, keys, T, B, K, OPENING, SHARP, FLOOR)
    accent = ATTACK * np.log(f.attacks / f.attacks.mean() + 0.2)
    cuts = _split(fit, CHANGE - accent)
    seen = np.bincount(f.places, minlength=OFF_GRID + 1)
    for _ in range(2):
        rate = (np.bincount(f.places[cuts[:-1]], minlength=OFF_GRID + 1) + PRIOR * 0.15) / (seen + PRIOR)
        cuts = _split(fit, CHANGE - accent - METRIC * np.log(rate / (1 - rate) * 4)[f.places])
    chords = chord[cuts[1:] - 1, np.diff(cuts) - 1]
    bass = np.add.reduceat(f.bass, cuts[:-1])
    low = bass.argmax(1)
    share = bass.max(1) / (bass.sum(1) + 1e-12)
    out = []
    for c, b, s, a in zip(
        chords.tolist(), low.tolist(), share.tolist(), f.bass[cuts[:-1]].argmax(1).tolist()
    ):
        if c < 0:
            out.append("N")
            continue
        q = list(SHAPES)[c // 12]
        i = (b - c) % 12
        out.append(
            f"{NOTE_NAMES[c % 12]}:{q}"
            + (f"/{DEGREES[i]}" if i and i in SHAPES[q] and s > INVERT and a == b else "")
        )
    return f.times[cuts], out


@kernel
def _viterbi(scores, change):
    n, m = scores.shape
    best = np.zeros(m)
    back = np.empty((n, m), np.int8)
    for t in range(n):
        top = best.argmax()
        floor = best[top] - change
        for s in range(m):
            back[t, s] = s if best[s] >= floor else top
            best[s] = max(best[s], floor) + scores[t, s]
    path = np.empty(n, np.int64)
    s = best.argmax()
    for t in range(n - 1, -1, -1):
        path[t] = s
        s = back[t, s]
    return path


@kernel(fastmath=True)
def _spans(times, chroma, bass, total, keys, T, B, K, opening, sharp, floor):
    n = len(chroma)
    fit = np.full((n, LONGEST), -1e9, np.float32)
    chord = np.full((n, LONGEST), -1, np.int16)
    c = np.empty(12, np.float32)
    v = np.empty(12, np.float32)
    bs = np.zeros((n, 120), np.float32)
    bt = np.zeros(n, np.float32)
    for t in range(n):
        for p in range(12):
            if bass[t, p] > 0:
                bt[t] += bass[t, p]
                for s in range(120):
                    bs[t, s] += bass[t, p] * B[p, s]
    acc = np.empty(120, np.float32)
    sc = np.empty(120, np.float32)
    si = sc.view(np.int32)
    sharp = np.float32(sharp)
    for a in range(n):
        if total[a] == 0:
            fit[a, 0] = 0
            continue
        c[:] = 0
        acc[:] = 0
        tot = np.float32(0)
        btot = np.float32(1e-12)
        key = keys[a]
        for t in range(a, min(n, a + LONGEST)):
            if total[t] == 0 or (t > a and times[t] - times[a] > 4):
                break
            tot += total[t]
            btot += bt[t]
            norm = np.float32(1e-20)
            for p in range(12):
                c[p] += chroma[t, p]
                v[p] = c[p] / np.sqrt(c[p] + np.float32(floor) * tot)
                norm += v[p] * v[p]
            norm = np.float32(1) / np.sqrt(norm)
            w = np.float32((1 - opening) / btot)
            w0 = np.float32(opening / (bt[a] + 0.1 * btot / (t - a + 1)))
            for s in range(120):
                x = np.float32(0)
                for p in range(12):
                    x += v[p] * T[p, s]
                x *= norm
                y = x * x
                y *= y
                y *= y
                y *= y
                acc[s] += bs[t, s]
                sc[s] = np.float32(2) + x + sharp * y + w * acc[s] + w0 * bs[a, s] + K[key, s]
            top = np.int32(0)
            for s in range(120):
                top = max(top, np.int32((si[s] & ~127) | (127 - s)))
            s = 127 - (top & 127)
            fit[t, t - a] = (sc[s] - 2) * (times[t + 1] - times[a])
            chord[t, t - a] = s
    return fit, chord


@kernel
def _split(fit, costs):
    n = len(fit)
    best = np.zeros(n + 1)
    back = np.zeros(n + 1, np.int64)
    for t in range(n):
        top = -np.inf
        for k in range(min(t + 1, LONGEST)):
            x = best[t - k] + fit[t, k] - costs[t - k]
            if x > top:
                top = x
                back[t + 1] = t - k
        best[t + 1] = top
    cuts = [n]
    while cuts[-1] > 0:
        cuts.append(back[cuts[-1]])
    return np.array(cuts[::-1])
