"""Finds the header and the tracks of a Standard MIDI File, forgiving what players forgive."""

import struct
from dataclasses import dataclass

from chordtool.errors import InputError

_HEADER = struct.Struct(">4xIHHH")
_CHUNK = struct.Struct(">4sI")
_MOST_TRACKS = 0xFFFF
_LONGEST_WRAPPER = 4096  # RIFF and MacBinary put a few bytes of their own first.


@dataclass(frozen=True)
class Chunks:
    sequential: bool  # Format 2: each track starts when the one before it ends.
    division: int
    promised_tracks: int
    tracks: list[tuple[int, int]]  # Where each one's events start and stop. A cut-off one stops past the end.


def find_chunks(data: bytes, path: str) -> Chunks:
    start = data.find(b"MThd", 0, _LONGEST_WRAPPER)
    if start < 0:
        raise InputError(path, "not a MIDI file: it has no MThd header" if data else "the file is empty")
    if start + _HEADER.size > len(data):
        raise InputError(path, "the file is cut off in its MIDI header")
    _, file_format, promised, division = _HEADER.unpack_from(data, start)
    tracks: list[tuple[int, int]] = []
    position = start + _HEADER.size
    while len(tracks) < (promised or _MOST_TRACKS) and (position := _next_track(data, position)) >= 0:
        first = position + _CHUNK.size
        position = _track_end(data, first, first + _CHUNK.unpack_from(data, position)[1])
        tracks.append((first, position))
    if not tracks:
        raise InputError(path, "the file has a MIDI header but no track")
    return Chunks(file_format == 2, division, promised, tracks)


def _next_track(data: bytes, position: int) -> int:
    """Steps over a foreign chunk by its length, and over anything else by searching. -1 at the end."""
    if position + _CHUNK.size <= len(data):
        name, length = _CHUNK.unpack_from(data, position)
        if name != b"MTrk" and data.startswith(b"MTrk", position + _CHUNK.size + length):
            position += _CHUNK.size + length
    return data.find(b"MTrk", position, len(data) - 4)


def _track_end(data: bytes, first: int, stated: int) -> int:
    """Some editors write a wrong length, so it is believed only if the track or the file ends there."""
    closed = data.endswith(b"\xff\x2f\x00", first, stated) and stated <= len(data)
    if closed or data.startswith(b"MTrk", stated):
        return stated
    following = data.find(b"MTrk", first)
    return following if following >= 0 else max(stated, len(data))
