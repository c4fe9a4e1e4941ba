"""Builds MIDI files byte by byte, so that tests can also build wrong ones. A quarter note is 0.5 s."""

import struct

from chordtool.extract.midi.piece import parse_piece
from chordtool.extract.midi.reader import piece_chords

QUARTER = 480
BAR = 4 * QUARTER
END = b"\x00\xff\x2f\x00"
POP = [(48, 60, 64, 67), (45, 57, 60, 64), (41, 57, 60, 65), (43, 59, 62, 67)]
POP_CHORDS = [(0, 2, "C:maj"), (2, 4, "A:min"), (4, 6, "F:maj"), (6, 8, "G:maj")]


def quantity(number):
    digits = [number & 127]
    while number := number >> 7:
        digits.append(number & 127 | 128)
    return bytes(digits[::-1])


def track(events, end=END):
    """Events are (tick, bytes or list of bytes)."""
    body, now = [], 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        body.append(quantity(tick - now) + bytes(message))
        now = tick
    return chunk(b"MTrk", b"".join(body) + end)


def chunk(name, body):
    return name + struct.pack(">I", len(body)) + body


def smf(*tracks, file_format=1, division=QUARTER):
    return chunk(b"MThd", struct.pack(">HHH", file_format, len(tracks), division)) + b"".join(tracks)


def note(start, length, pitch, channel=0, velocity=90):
    return [(start, [0x90 | channel, pitch, velocity]), (start + length, [0x80 | channel, pitch, 0])]


def blocks(chords, length=BAR, held=None, start=0, channel=0):
    return [
        event
        for index, pitches in enumerate(chords)
        for pitch in pitches
        for event in note(start + index * length, held or length, pitch, channel)
    ]


def control(tick, controller, value, channel=0):
    return tick, [0xB0 | channel, controller, value]


def meta(tick, kind, body):
    return tick, bytes([0xFF, kind]) + quantity(len(body)) + body


def tempo(tick, microseconds):
    return meta(tick, 0x51, microseconds.to_bytes(3))


def sysex(text):
    body = bytes.fromhex(text + "f7")
    return 0, b"\xf0" + quantity(len(body)) + body


def piece_of(data):
    """From a file's bytes, or from the events of its only track."""
    return parse_piece(data if isinstance(data, bytes) else smf(track(data)), "song.mid")


def chords_of(data, method="default"):
    return piece_chords(piece_of(data), method)


def labels_of(data, method="default"):
    return [label for _, _, label in chords_of(data, method)]


def notes_of(data):
    notes = piece_of(data).notes
    return sorted(zip(notes.starts.round(6), notes.ends.round(6), notes.pitches, strict=True))
