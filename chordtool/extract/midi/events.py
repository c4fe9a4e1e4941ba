"""Decodes the bytes of tracks into the few kinds of event that bear on harmony."""

from typing import Any

import numpy as np

from chordtool.jit import kernel

EVENT = np.dtype(
    [("tick", "i8"), ("value", "i4"), ("track", "u2"), ("kind", "u1"), ("channel", "u1"), ("key", "u1")],
    align=True,
)
CHANNELS = 256  # 16 on each of 16 ports

# What `key` and `value` hold for each kind.
NOTE_OFF = 0  # pitch
NOTE_ON = 1  # pitch, velocity
CONTROL = 2  # controller, its value
PROGRAM = 3  # program
BEND = 4  # -, -8192 to 8191
TEMPO = 5  # -, microseconds a quarter note
METER = 6  # numerator, the denominator's power of two
DRUM_PART = 7  # -, whether the channel is now a drum part
XG_ON = 8
TRANSPOSE = 9  # -, semitones for all channels
TRACK_NAME = 10  # length, offset in the file
KARAOKE_TITLE = 11  # length, offset in the file
TRACK_END = 12  # -, the offset at which the track broke off, or 0 if it is whole
_IGNORED = 255
_signed: Any = np.int64  # Left unsigned, a byte can make numba choose floating point.


@kernel
def decode_tracks(data: np.ndarray, tracks: np.ndarray, sequential: bool, events: np.ndarray) -> int:
    """Fills `events`, track after track, and counts them. It needs a row for every two bytes."""
    count = tick = 0
    for track in range(len(tracks)):
        position, stop = tracks[track, 0], min(tracks[track, 1], len(data))
        tick = tick if sequential else 0
        running = port = 0
        # A download that stopped leaves the file short, or the rest of it zeros.
        unwritten = stop - position >= 4 and _matches(data[stop - 4 :], (0, 0, 0, 0))
        broken_at = stop if tracks[track, 1] > stop or unwritten else 0
        while position < stop:
            began = position
            delta, position = _quantity(data, position, stop)
            if position >= stop:
                break
            tick += delta
            status = running
            if data[position] > 127:
                status = _signed(data[position])
                position += 1
            meta = -1
            if status == 0xFF and position < stop:
                meta = _signed(data[position])
                position += 1
            if meta == 0x2F:
                broken_at = 0
                break
            if status in (0xF0, 0xF7, 0xFF):
                length, position = _quantity(data, position, stop)
            else:
                length = _data_length(status)
            if position + length > stop:
                broken_at = began
                break

            kind, channel, key, value = _IGNORED, status & 15, 0, 0
            if status < 0xF0:
                # The standard has other events cancel the running status, but files rely on its lasting.
                running = status
                kind, key, value = _channel_event(status, data[position], data[position + length - 1])
            elif status == 0xF0:
                kind, channel, value = _system_event(data[position : position + length])
            elif meta == 0x21 and length == 1:
                port = data[position] & 15
            else:
                kind, key, value = _meta_event(meta, data[position : position + length], position)
            position += length
            if kind != _IGNORED:
                _write(events[count], tick, track, kind, 16 * port + channel, key, value)
                count += 1
        _write(events[count], tick, track, TRACK_END, 0, 0, broken_at)
        count += 1
    return count


@kernel
def _write(event: np.void, tick: int, track: int, kind: int, channel: int, key: int, value: int) -> None:
    event["tick"], event["track"], event["kind"] = tick, track, kind
    event["channel"], event["key"], event["value"] = channel, key, value


@kernel(inline="always")
def _quantity(data: np.ndarray, position: int, stop: int) -> tuple[int, int]:
    """A variable-length number, and where it ends. One too large for four bytes is damage, and reads as 0."""
    number = 0
    while position < stop:
        byte = data[position]
        position += 1
        number = min(number << 7 | byte & 127, 1 << 28)
        if byte < 128:
            return number % (1 << 28), position
    return 0, stop + 1


@kernel
def _data_length(status: int) -> int:
    if status >= 0xF0:
        return 2 if status == 0xF2 else 1 if status in (0xF1, 0xF3) else 0
    return 1 if status == 0 or 0xC0 <= status < 0xE0 else 2


@kernel
def _channel_event(status: int, first: int, last: int) -> tuple[int, int, int]:
    """Kind, key and value. A value over 127 was meant as the greatest; a key over 127 names nothing."""
    command, key, value = status >> 4, _signed(first), min(_signed(last), 127)
    if command == 0xE:
        return BEND, 0, (value << 7 | key & 127) - 8192
    if key > 127:
        return _IGNORED, 0, 0
    if command == 0x9 and value > 0:
        return NOTE_ON, key, value
    if command in (0x8, 0x9):
        return NOTE_OFF, key, 0
    return CONTROL if command == 0xB else PROGRAM if command == 0xC else _IGNORED, key, value


@kernel
def _meta_event(meta: int, body: np.ndarray, offset: int) -> tuple[int, int, int]:
    """Kind, key and value."""
    if meta == 0x51 and len(body) >= 3:
        tempo = _signed(body[0]) << 16 | _signed(body[1]) << 8 | _signed(body[2])
        return TEMPO if tempo else _IGNORED, 0, tempo
    if meta == 0x58 and len(body) >= 2 and body[0] > 0 and body[1] <= 6:
        return METER, _signed(body[0]), _signed(body[1])
    if meta == 0x03:
        return TRACK_NAME, min(len(body), 255), offset
    if meta == 0x01 and _matches(body, (0x40, 0x54, -1)):  # "@T"
        return KARAOKE_TITLE, min(len(body) - 2, 255), offset + 2
    return _IGNORED, 0, 0


@kernel
def _system_event(body: np.ndarray) -> tuple[int, int, int]:
    """Kind, channel and value of a system-exclusive message."""
    if _matches(body, (0x41, -1, 0x42, 0x12, 0x40, -1, 0x15, -1)) and body[5] >> 4 == 1:
        block = _signed(body[5] & 15)  # GS counts its parts 10, 1 to 9, 11 to 16.
        return DRUM_PART, 9 if block == 0 else block - 1 if block < 10 else block, _signed(body[7])
    if _matches(body, (0x43, -1, 0x4C, 0x08, -1, 0x07, -1)) and body[4] < 16:
        return DRUM_PART, _signed(body[4]), _signed(body[6])
    if _matches(body, (0x43, -1, 0x4C, 0x00, 0x00, 0x7E)):
        return XG_ON, 0, 0
    if _matches(body, (0x7F, -1, 0x04, 0x04, -1, -1)):
        return TRANSPOSE, 0, _signed(body[5]) - 64
    return _IGNORED, 0, 0


@kernel
def _matches(body: np.ndarray, pattern: tuple[int, ...]) -> bool:
    """Whether the body starts with the pattern, in which -1 stands for any byte."""
    matched = len(body) >= len(pattern)
    for index, byte in enumerate(pattern):
        matched = matched and (byte < 0 or body[index] == byte)
    return matched
