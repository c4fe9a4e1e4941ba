"""A MIDI file's chords, as a song."""

import os
from typing import Any

import numpy as np

from chordtool.errors import InputError
from chordtool.extract.midi.default import default_chords
from chordtool.extract.midi.frames import follows_clock
from chordtool.extract.midi.hanna import hanna_chords
from chordtool.extract.midi.piece import Piece, read_piece
from chordtool.extract.midi.profiles import note_profiles
from chordtool.extract.titles import is_title
from chordtool.harmony.traces import trace_of
from chordtool.limits import MAX_CHORDS
from chordtool.song import Song, Span, trace_field

_METHODS = {"default": default_chords, "hanna": hanna_chords}


def read_midi(path: str, method: str = "default") -> Song:
    """A file that is not whole gives the chords of what is left, and says so in the field `warning`."""
    piece = read_piece(path)
    chords = piece_chords(piece, method)
    if len(chords) > MAX_CHORDS:
        raise InputError(path, f"more than the limit of {MAX_CHORDS:,} chords")
    fields = {
        "engine": "midi" if method == "default" else f"midi-{method}",
        "title": piece.title if is_title(piece.title, path) else None,
        **_metre(piece),
        "warning": piece.damage,
        "trace": midi_trace(piece),
    }
    return Song(os.path.abspath(path), chords, {name: text for name, text in fields.items() if text})


def _metre(piece: Piece) -> dict[str, Any]:
    """The fields `tempo` and `bars`, unless the notes were played without regard to the file's beats."""
    if not follows_clock(piece.notes, piece.clock):
        return {}
    bars = piece.clock.bar_starts(piece.duration, MAX_CHORDS)
    return {"tempo": piece.clock.usual_tempo(piece.duration), "bars": np.unique(bars.round(3)).tolist()}


def midi_trace(piece: Piece) -> str:
    return trace_field(trace_of(note_profiles(piece)))


def piece_chords(piece: Piece, method: str) -> list[Span]:
    """From 0 to the piece's end with no gaps, in whole milliseconds, equal neighbours merged."""
    times, labels = _METHODS[method](piece) if len(piece.notes.starts) else (np.zeros(1), [])
    bounds = np.concatenate(([0], times, [piece.duration])).round(3).tolist()
    chords: list[Span] = []
    for start, end, label in zip(bounds, bounds[1:], ["N", *labels, "N"], strict=False):
        if end > start:
            chords.append((chords.pop()[0] if chords and chords[-1][2] == label else start, end, label))
    return chords
