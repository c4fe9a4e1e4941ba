"""An audio file, or a file of its chroma, as a song.

Each engine and option imports its own libraries, since a worker pays for every import.
"""

from collections.abc import Callable
from functools import partial
from typing import IO, Any

import numpy as np

from chordtool.errors import InputError
from chordtool.extract.audio.changes import ChordChange, spans_of
from chordtool.extract.audio.chordino import Chordino
from chordtool.extract.audio.chroma import FRAME_SECONDS, chroma_of, step_profiles
from chordtool.extract.audio.chroma_csv import COLUMNS, chroma_rows
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.audio.signal import Signal, analyse_recording
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.traces import trace_of
from chordtool.song import Song, trace_field

_LONGEST_STEP = 1.0  # seconds between two rows of chroma


def read_audio(path: str, options: ExtractOptions, plot: IO[bytes] | None = None) -> Song:
    """A recording's song. `plot` is given a PNG of its chroma and chords."""
    engine = resolve_engine(options.engine)
    (chroma, find_changes), seconds, tags = analyse_recording(path, partial(_analyse, engine))
    changes = find_changes()
    fields: dict[str, Any] = {"engine": engine, **tags, "trace": chroma_trace(chroma)}
    if options.beats:
        from chordtool.extract.audio.beats import find_beats, snapped

        beats, fields["tempo"] = find_beats(path)
        changes = snapped(changes, beats)
    return _drawn(Song(path, spans_of(changes, seconds), fields), chroma, plot)


def read_chroma(path: str, plot: IO[bytes] | None = None) -> Song:
    """A CSV file of the NNLS Chroma plugin's `bothchroma`, through the native engine's decoder."""
    rows = np.fromiter(chroma_rows(path), (np.float32, 1 + COLUMNS))
    times = rows[:, 0].astype(np.float64)
    steps = np.diff(times) if len(times) > 1 else np.array([FRAME_SECONDS])
    if steps.max() > _LONGEST_STEP:
        raise InputError(path, f"no chroma for {steps.max():.1f} s after {times[steps.argmax()]:.1f} s")
    seconds = float(times[-1] + steps[-1])
    # Each frame is the mean of two rows at the plugin's usual step; any other step is interpolated.
    halves = np.arange(2 * np.ceil(seconds / FRAME_SECONDS)) * FRAME_SECONDS / 2
    columns = [np.interp(halves, times, column).reshape(-1, 2).mean(axis=1) for column in rows[:, 1:].T]
    chroma = np.column_stack(columns)
    if times[0] > _LONGEST_STEP:  # An excerpt, with the times of the whole recording.
        chroma[: int(times[0] / FRAME_SECONDS)] = 0
    return _drawn(chroma_song(path, chroma, seconds), chroma, plot)


def chroma_song(song_id: str, chroma: np.ndarray, seconds: float) -> Song:
    fields = {"engine": "native", "trace": chroma_trace(chroma)}
    return Song(song_id, spans_of(_native_changes(chroma), seconds), fields)


def chroma_trace(chroma: np.ndarray) -> str:
    return trace_field(trace_of(step_profiles(chroma)))


def _native_changes(chroma: np.ndarray) -> list[ChordChange]:
    from chordtool.extract.audio.decoder import changes_of

    return changes_of(chroma)


def _analyse(engine: str, signal: Signal) -> tuple[np.ndarray, Callable[[], list[ChordChange]]]:
    """The chroma, and a function that finds the chords. That is not called if the file is decoded again."""
    if engine == "native":
        chroma = chroma_of(signal)
        return chroma, partial(_native_changes, chroma)
    chordino = Chordino()
    return chroma_of(chordino.fed(signal)), chordino.changes


def _drawn(song: Song, chroma: np.ndarray, plot: IO[bytes] | None) -> Song:
    if plot:
        from chordtool.extract.audio.plot import draw

        draw(song, chroma, plot)
    return song
