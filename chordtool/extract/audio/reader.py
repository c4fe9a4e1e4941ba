"""An audio file, or a file of its chroma, as a song.

Each engine and option imports its own libraries, since a worker pays for every import.
"""

from typing import IO, Any

import numpy as np

from chordtool.errors import InputError
from chordtool.extract.audio import chordino
from chordtool.extract.audio.changes import spans_of
from chordtool.extract.audio.chroma_csv import COLUMNS, chroma_rows
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.audio.signal import analyse_recording
from chordtool.extract.options import ExtractOptions
from chordtool.song import Song

_LONGEST_STEP = 1.0  # seconds between two rows of chroma


def read_audio(path: str, options: ExtractOptions, plot: IO[bytes] | None = None) -> Song:
    """A recording's song. `plot` is given a PNG of its chroma and chords."""
    engine = resolve_engine(options.engine)
    chroma: Any = None
    if engine == "native" or plot:
        from chordtool.extract.audio.chroma import chroma_of

        chroma, seconds, tags = analyse_recording(path, chroma_of)
    if engine == "chordino":
        finish, seconds, tags = analyse_recording(path, chordino.feed_plugin)
        changes = finish()
    else:
        from chordtool.extract.audio.decoder import changes_of

        changes = changes_of(chroma)
    fields: dict[str, Any] = {"engine": engine, **tags}
    if options.beats:
        from chordtool.extract.audio.beats import find_beats, snapped

        beats, fields["tempo"] = find_beats(path)
        changes = snapped(changes, beats)
    return _drawn(Song(path, spans_of(changes, seconds), fields), chroma, plot)


def read_chroma(path: str, plot: IO[bytes] | None = None) -> Song:
    """A CSV file of the NNLS Chroma plugin's `bothchroma`, through the native engine's decoder."""
    from chordtool.extract.audio.chroma import FRAME_SECONDS
    from chordtool.extract.audio.decoder import changes_of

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
    return _drawn(Song(path, spans_of(changes_of(chroma), seconds), {"engine": "native"}), chroma, plot)


def _drawn(song: Song, chroma: Any, plot: IO[bytes] | None) -> Song:
    if plot:
        from chordtool.extract.audio.plot import draw

        draw(song, chroma, plot)
    return song
