"""How well chords from MIDI agree with human labels: Hanna, Rocher and Robine's accuracy and Table 1."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chordtool.errors import ChordtoolError
from chordtool.extract.midi.reader import read_midi
from chordtool.formats.annotations import read_annotation
from chordtool.harmony.alphabets import QUALITIES
from chordtool.harmony.labels import parse_label
from chordtool.song import Span

_TRIADS = (QUALITIES["maj"], QUALITIES["min"])
_NO_CHORD, _OTHER = -1, -2


class MidiAccuracy(NamedTuple):
    songs: int
    majmin: float  # the mean over songs
    overall: float  # over all their time together, as the paper counts
    root_errors: tuple[float, ...]  # shares of the time with a wrong root, for 1 to 6 semitones


def midi_accuracy(folder: str | Path, method: str) -> MidiAccuracy:
    """`folder` holds midi/NAME.mid and chords/NAME.csv."""
    return accuracy(labelled_pairs(folder, method))


def labelled_pairs(folder: str | Path, method: str) -> list[tuple[Sequence[Span], Sequence[Span]]]:
    """The true and the extracted chords of each song, in order of name."""
    files = sorted(Path(folder).glob("midi/*.mid"))
    if not files:
        raise ChordtoolError(f"{folder}: no midi/*.mid files")
    return [
        (read_annotation(f"{folder}/chords/{file.stem}.csv").chords, read_midi(str(file), method).chords)
        for file in files
    ]


def accuracy(pairs: Iterable[tuple[Sequence[Span], Sequence[Span]]]) -> MidiAccuracy:
    """Root and mode must both be right. As in MIREX's majmin, true chords of neither mode do not count."""
    right, counted, errors = map(np.array, zip(*(_compare(*pair) for pair in pairs), strict=True))
    shares = errors.sum(axis=0) / (errors.sum() or 1)
    return MidiAccuracy(
        len(right),
        float(np.mean(right / counted)),
        float(right.sum() / counted.sum()),
        tuple(shares.tolist()),
    )


def _compare(truth: Sequence[Span], estimate: Sequence[Span]) -> tuple[float, float, np.ndarray]:
    """Seconds that are right, that count, and whose root is out by each of 1 to 6 semitones."""
    times = np.unique(np.clip([span[:2] for span in (*truth, *estimate)], truth[0][0], truth[-1][1]))
    seconds = np.diff(times)
    (true_roots, true_modes), (roots, modes) = (_at(spans, times[:-1]) for spans in (truth, estimate))
    counts = true_modes != _OTHER
    right = counts & (roots == true_roots) & (modes == true_modes)
    rooted = (roots >= 0) & (true_roots >= 0)
    apart = np.abs(roots - true_roots)
    errors = np.bincount(np.minimum(apart, 12 - apart)[rooted], seconds[rooted], 7)[1:]
    return seconds[right].sum(), seconds[counts].sum(), errors


def _at(spans: Sequence[Span], times: np.ndarray) -> np.ndarray:
    """The root and the mode at each time. Outside every span there is no chord."""
    bounds = np.ravel([span[:2] for span in spans])
    values = np.full((len(bounds) + 1, 2), _NO_CHORD)
    for index, (_, _, label) in enumerate(spans):
        values[2 * index + 1] = _root_and_mode(label)
    return values[np.searchsorted(bounds, times, "right")].T


def _root_and_mode(label: str) -> tuple[int, int]:
    chord = parse_label(label)
    if chord is None:
        return _NO_CHORD, _NO_CHORD if label == "N" else _OTHER
    for mode, triad in enumerate(_TRIADS):
        # MIREX looks past extensions, but not past a foreign bass below the fifth.
        if chord.intervals & triad == triad and (chord.bass > 7 or triad >> chord.bass & 1):
            return chord.root, mode
    return chord.root, _OTHER
