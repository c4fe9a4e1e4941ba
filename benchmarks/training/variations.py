"""Songs changed as versions, excerpts and chord sheets are, for fitting and measuring the ranking."""

from dataclasses import replace

import numpy as np

from chordtool.collection import Collection
from chordtool.harmony.labels import chord_label, parse_label
from chordtool.harmony.traces import SILENCE, STEP_SECONDS
from chordtool.search.versions.trace_steps import trace_steps
from chordtool.song import TRACE_STEP_MS, Song, trace_field

_LEAST_WRITTEN_SECONDS = 0.7  # A sheet leaves out shorter chords.


def without_trace(song):
    return Song(song.id, song.chords)


def as_version(song, random):
    """Half get another tempo, and the others a key change near the end."""
    if random.random() < 0.5:
        return stretched(song, np.exp(random.uniform(-0.35, 0.35)))
    turn, semitones = song.chords[-1][1] * random.uniform(0.5, 0.8), int(random.integers(1, 3))

    def moved(start, label):
        chord = parse_label(label)
        return chord_label(chord.transposed(semitones)) if chord and start > turn else label

    trace = np.frombuffer(song.trace, np.uint8).astype(int)
    later = (np.arange(len(trace)) * STEP_SECONDS > turn) & (trace != SILENCE)
    trace = np.where(later, trace // 12 * 12 + (trace + semitones) % 12, trace)
    return _song(song.id, [(start, end, moved(start, label)) for start, end, label in song.chords], trace)


def as_excerpt(song, random, seconds=None):
    """From anywhere in the song, a little off in tempo. By default it lasts 10 to 60 s."""
    seconds = seconds or int(random.triangular(10, 10, 60))
    first = int(random.uniform(0, max(song.chords[-1][1] - seconds - 10, 0)) / STEP_SECONDS)
    start = first * STEP_SECONDS
    cut = [(max(a - start, 0), min(b - start, seconds), label) for a, b, label in song.chords]
    trace = np.frombuffer(song.trace, np.uint8)[first:][: int(seconds / STEP_SECONDS)]
    return stretched(
        _song(song.id, [span for span in cut if span[0] < span[1]], trace), random.uniform(0.94, 1.06)
    )


def as_sheet(song, random=None):
    labels = [label for start, end, label in song.chords if end - start > _LEAST_WRITTEN_SECONDS]
    return Song(song.id, [(i, i + 1, label) for i, label in enumerate(labels)], {"timed": False})


def stretched(song, factor):
    trace = trace_steps(Collection.of([song]), round(TRACE_STEP_MS / factor), np.zeros(1, int))[0]
    return _song(song.id, [(start * factor, end * factor, label) for start, end, label in song.chords], trace)


def _song(song_id, chords, trace):
    song = Song(song_id, chords)
    return (
        replace(song, fields={"trace": trace_field(trace.astype(np.uint8).tobytes())}) if len(trace) else song
    )
