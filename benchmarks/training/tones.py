"""Augmentation: stretches of the training annotations, played again as plain tones, and noise.

Records alone would teach the decoder that a bare triad of sine waves is no music.
"""

import numpy as np

from benchmarks.training.billboard import Annotated
from chordtool.extract.audio.chroma import chroma_of
from chordtool.extract.audio.signal import RATE
from chordtool.extract.audio.vocabulary import CHORDS, LABELS
from chordtool.harmony.alphabets import simplify_label
from chordtool.harmony.labels import chord_label, parse_label

_TABLE = 2048


def replayed(song, random):
    """A few of the song's chords. Some are swapped for any chord at all, so that rare ones are heard."""
    first = random.integers(len(song.spans))
    instrument, swapped = _Instrument(random), random.choice([0, 0.2, 0.6])
    even = random.uniform(0.6, 3) if random.random() < 0.6 else None
    spans, sounds, clock = [], [], 0.0
    for start, end, label in song.spans[first : first + random.choice([1, 3, 4, 8, 16, 16, 16])]:
        label = simplify_label(label, "chordino")
        if random.random() < swapped or (label != "N" and parse_label(label) not in CHORDS):
            label = LABELS[random.integers(len(LABELS))]
            label = label.partition("/")[0] if random.random() < 0.8 else label
        chord = parse_label(label)
        if chord is not None and not instrument.bass_level:
            chord = chord._replace(bass=0)
        seconds = even or float(np.clip(end - start, 0.5, 4))
        sounds.append(instrument.play(chord, seconds))
        spans.append((clock, clock + seconds, chord_label(chord) if chord else "N"))
        clock += seconds
    sound = np.concatenate(sounds)
    sound += _noise(len(sound), random) * random.choice([0, 0, 1e-4, 1e-3, 1e-2, 3e-2])
    return Annotated(chroma_of([sound]), spans)


def noise(random):
    seconds = random.uniform(2, 24)
    return Annotated(chroma_of([_noise(int(seconds * RATE), random) * 0.1]), [(0.0, seconds, "N")])


def _noise(count, random):
    """Between white and brown, at unit level."""
    spectrum = np.fft.rfft(random.standard_normal(2 ** count.bit_length()))
    sound = np.fft.irfft(spectrum / (np.arange(len(spectrum)) + 200) ** random.uniform(0, 1))[:count]
    return (sound / sound.std()).astype(np.float32)


class _Instrument:
    def __init__(self, random):
        self.random = random
        harmonics = np.arange(1, random.choice([1, 1, 2, 3, 4, 5, 6, 8]) + 1)
        self.levels = random.uniform(0.4, 0.8) ** (harmonics - 1) if random.random() < 0.6 else 1 / harmonics
        self.partials = np.sin(2 * np.pi * harmonics[:, None] * np.arange(_TABLE) / _TABLE)
        self.bass_level = random.choice([0, 0.7, 1, 1.4])
        self.lowest_bass, self.lowest = random.integers(33, 49), random.integers(48, 63)
        self.stacked = random.random() < 0.5  # upward from the root, rather than within one fixed octave
        self.decay, self.strikes = random.choice([0, 0.3, 1, 2.5]), random.choice([1, 1, 1, 2, 4])
        self.tuning = random.uniform(-0.4, 0.4) * (random.random() < 0.4)

    def play(self, chord, seconds):
        time = np.arange(round(seconds * RATE)) / RATE
        sound = np.zeros(len(time))
        for note, level in self._notes(chord) if chord else ():
            pitch = 440 * 2 ** ((note + self.tuning - 69) / 12)
            audible = int(RATE / 2 / pitch)
            table = level * self.levels[:audible] @ self.partials[:audible]
            sound += table[((time * pitch + self.random.random()) * _TABLE).astype(np.int64) % _TABLE]
        since = time % (seconds / self.strikes)
        envelope = np.minimum(1, np.minimum(since, seconds - time) / 0.01) * np.exp(-self.decay * since)
        return (0.08 * sound * envelope).astype(np.float32)

    def _notes(self, chord):
        lowest = self.lowest + (chord.root - self.lowest) % 12 * self.stacked
        upper = [note for note in range(lowest, lowest + 12) if chord.pitches >> note % 12 & 1]
        bass = self.lowest_bass + (chord.root + chord.bass - self.lowest_bass) % 12
        return [(bass - 12 * (bass > upper[0]), self.bass_level), *((note, 1) for note in upper)]
