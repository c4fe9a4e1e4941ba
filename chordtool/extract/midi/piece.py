"""Reads a MIDI file into its notes, its clock and its title."""

import re
from dataclasses import dataclass

import numpy as np

from chordtool.errors import InputError
from chordtool.extract.midi import events as kinds
from chordtool.extract.midi.chunks import Chunks, find_chunks
from chordtool.extract.midi.clock import Clock, make_clock
from chordtool.extract.midi.notes import Notes, sounding_notes
from chordtool.limits import MAX_MIDI_BYTES, MAX_SECONDS

_DRUMS = re.compile(r"(sub|main)?[\W\d_]*(drums?|percus(s?ions?)?)[\W\d_]*(kit|set)?[\W\d_]*", re.IGNORECASE)


@dataclass(frozen=True)
class Piece:
    notes: Notes
    clock: Clock
    duration: float  # seconds to the end of the last note, drums included
    title: str
    damage: str  # what is missing, if the file is not whole


def read_piece(path: str) -> Piece:
    with open(path, "rb") as file:
        if file.seek(0, 2) > MAX_MIDI_BYTES:
            raise InputError(path, f"larger than the limit of {MAX_MIDI_BYTES >> 20} MiB for a MIDI file")
        file.seek(0)
        return parse_piece(file.read(), path)


def parse_piece(data: bytes, path: str) -> Piece:
    chunks = find_chunks(data, path)
    events = np.empty(len(data) // 2, kinds.EVENT)
    tracks = np.array(chunks.tracks)
    events = events[: kinds.decode_tracks(np.frombuffer(data, np.uint8), tracks, chunks.sequential, events)]
    clock = make_clock(events, chunks.division, path)
    seconds = clock.seconds(events["tick"] / clock.ticks_per_quarter)
    struck, damage = seconds[events["kind"] == kinds.NOTE_ON], _damage(events, chunks)
    if damage and not len(struck):
        raise InputError(path, damage)
    if struck.max(initial=0) > MAX_SECONDS:
        hours = f"{struck.max() / 3600:,.1f} hours, past the limit of {MAX_SECONDS // 3600}"
        raise InputError(path, f"a note starts after {hours}")
    notes = sounding_notes(events, seconds, _drum_tracks(events, data))
    duration = float(max(struck.max(initial=0), notes.ends.max(initial=0)))
    return Piece(notes, clock, duration, _title(events, data, len(tracks)), damage)


def _damage(events: np.ndarray, chunks: Chunks) -> str:
    broken_at = events["value"][events["kind"] == kinds.TRACK_END]
    if broken_at.any():
        track = np.flatnonzero(broken_at)[0]
        place = f"track {track + 1} of {chunks.promised_tracks} breaks off at byte {broken_at[track]:,}"
        return f"truncated or damaged: {place}"
    if len(chunks.tracks) < chunks.promised_tracks:
        return f"truncated: the file ends after track {len(chunks.tracks)} of {chunks.promised_tracks}"
    return ""


def _title(events: np.ndarray, data: bytes, track_count: int) -> str:
    """A karaoke title, else the first track's name, unless that track is one instrument among several."""
    titles = events[events["kind"] == kinds.KARAOKE_TITLE]
    first = events[: np.argmax(events["kind"] == kinds.TRACK_END)]
    if not len(titles) and (track_count == 1 or kinds.NOTE_ON not in first["kind"]):
        titles = first[first["kind"] == kinds.TRACK_NAME]
    return _text(titles[0], data) if len(titles) else ""


def _drum_tracks(events: np.ndarray, data: bytes) -> list[int]:
    """Files made for one studio's set-up say only by name that a track is drums. The first names the song."""
    names = events[(events["kind"] == kinds.TRACK_NAME) & (events["track"] > 0)]
    return [name["track"] for name in names if _DRUMS.fullmatch(_text(name, data))]


def _text(event: np.void, data: bytes) -> str:
    offset, length = int(event["value"]), int(event["key"])
    return data[offset : offset + length].decode(errors="replace").strip("\0 \t\r\n")
