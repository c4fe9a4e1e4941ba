"""Plays events as a synthesiser would, and keeps the pitched notes that sound."""

from typing import NamedTuple

import numpy as np

from chordtool.extract.midi import events as kinds
from chordtool.extract.midi.events import CHANNELS
from chordtool.jit import kernel
from chordtool.limits import MAX_SECONDS

_BANK, _DATA_ENTRY, _VOLUME, _PEDAL, _SOUND_OFF, _RESET, _NOTES_OFF = 0, 6, 7, 64, 120, 121, 123
_NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 98, 99, 100, 101
_BEND_RANGE, _COARSE_TUNING = 0, 2  # registered parameters
_FAINT = 5  # added to every volume, so that a file with all channels muted still has chords
_STRUM = 0.1  # seconds within which notes count as struck together
_LONGEST_STUCK = 8.0  # seconds that a note sounds if nothing ever ends it

_CHANNEL = np.dtype(
    [
        ("drums", "?"),
        ("kit_bank", "?"),
        ("pedal", "?"),
        ("bank", "i8"),
        ("program", "i8"),
        ("volume", "i8"),
        ("parameter_high", "i8"),
        ("parameter_low", "i8"),
        ("tuning", "i8"),
        ("bend_range", "i8"),
        ("bend", "f8"),  # semitones
        ("bend_time", "f8"),
        ("bend_area", "f8"),  # semitone-seconds up to `bend_time`
        ("newest", "i8"),  # the note last struck since all were silenced, or -1
        ("pedalled", "i8"),  # the note last left to the pedal, or -1
    ],
    align=True,
)
_NOTE = np.dtype(
    [
        ("start", "f8"),
        ("release", "f8"),
        ("end", "f8"),
        ("bend_area", "f8"),
        ("pitch", "i2"),
        ("velocity", "i4"),
        ("part", "i4"),
        ("volume", "i4"),
        ("channel", "i4"),
        ("next_of_key", "i4"),
        ("earlier", "i4"),  # on its channel
        ("earlier_pedalled", "i4"),
    ],
    align=True,
)


class Notes(NamedTuple):
    """In order of their starts. Times are in seconds."""

    starts: np.ndarray
    ends: np.ndarray  # when both the key and the pedal have let go
    pitches: np.ndarray
    loudness: np.ndarray  # velocity times the channel's volume, about 1
    parts: np.ndarray  # one number for each pair of track and channel


def sounding_notes(events: np.ndarray, seconds: np.ndarray, drum_tracks: list[int]) -> Notes:
    channels = np.zeros(CHANNELS, _CHANNEL)
    channels["drums"][9::16] = True
    channels["bend_range"], channels["volume"] = 2, 100
    for unset in ("newest", "pedalled", "parameter_high", "parameter_low"):
        channels[unset] = -1
    notes = np.empty(np.count_nonzero(events["kind"] == kinds.NOTE_ON), _NOTE)
    notes = notes[: _play(events, seconds, np.argsort(events["tick"], kind="stable"), channels, notes)]
    _end_stuck_notes(notes, min(seconds.max(), MAX_SECONDS))
    sounding = (notes["end"] > notes["start"]) & ~np.isin(notes["part"] // CHANNELS, drum_tracks)
    loudness = notes["velocity"] * (notes["volume"] + _FAINT) / 10_000
    return Notes(
        *(
            column[sounding]
            for column in (notes["start"], notes["end"], notes["pitch"], loudness, notes["part"])
        )
    )


@kernel
def _play(
    events: np.ndarray, seconds: np.ndarray, order: np.ndarray, channels: np.ndarray, notes: np.ndarray
) -> int:
    """Fills `notes` and counts them. A release or an end that never came is left at -1."""
    unanswered = np.zeros((CHANNELS, 128), np.int32)
    for event in events:
        if event["kind"] <= kinds.NOTE_ON:
            slot = event["channel"], event["key"]
            unanswered[slot] = max(unanswered[slot] + (1 if event["kind"] == kinds.NOTE_ON else -1), 0)
    oldest = np.full((CHANNELS, 128), -1, np.int32)  # Each key has a queue of notes that await release.
    latest = np.full((CHANNELS, 128), -1, np.int32)
    count = transpose = 0
    xg = False
    for index in order:
        event, now = events[index], seconds[index]
        if now > MAX_SECONDS:
            break
        kind, number, key, value = event["kind"], event["channel"], event["key"], event["value"]
        channel = channels[number]
        if kind == kinds.NOTE_ON and _is_pitched(channel):
            note = notes[count]
            note["start"], note["release"], note["end"] = now, -1, -1
            note["pitch"], note["velocity"] = key + channel["tuning"] + transpose, value
            note["part"], note["channel"] = event["track"] * CHANNELS + number, number
            note["volume"], note["bend_area"] = channel["volume"], _bend_area(channel, now)
            note["next_of_key"], note["earlier"], channel["newest"] = -1, channel["newest"], count
            # Where a key's releases are too few, queueing would make each later note end one note late.
            if oldest[number, key] < 0 or unanswered[number, key] > 0:
                oldest[number, key] = count
            else:
                notes[latest[number, key]]["next_of_key"] = count
            latest[number, key] = count
            count += 1
        elif kind == kinds.NOTE_OFF and oldest[number, key] >= 0:
            _release(notes, oldest[number, key], channel, now)
            oldest[number, key] = notes[oldest[number, key]]["next_of_key"]
        elif kind == kinds.CONTROL:
            _control(notes, channel, key, value, now)
        elif kind == kinds.BEND:
            _bend(channel, value / 8192 * channel["bend_range"], now)
        elif kind == kinds.PROGRAM:
            # Only XG keeps drums and noises in 64, 126 and 127; GS has instruments there.
            bank = channel["bank"]
            channel["program"], channel["kit_bank"] = key, bank == 120 or (xg and bank in (64, 126, 127))
            channel["drums"] = channel["drums"] and bank != 121
        elif kind == kinds.DRUM_PART:
            channel["drums"] = value > 0
        elif kind == kinds.XG_ON:
            xg = True
        elif kind == kinds.TRANSPOSE:
            transpose = value
    return count


@kernel
def _is_pitched(channel: np.void) -> bool:
    """General MIDI's programs from 112 on are percussion and noises, but for a bell and steel drums."""
    program = channel["program"]
    return not (channel["drums"] or channel["kit_bank"]) and (program <= 112 or program == 114)


@kernel
def _bend_area(channel: np.void, now: float) -> float:
    return channel["bend_area"] + channel["bend"] * (now - channel["bend_time"])


@kernel
def _bend(channel: np.void, semitones: float, now: float) -> None:
    channel["bend_area"], channel["bend"], channel["bend_time"] = _bend_area(channel, now), semitones, now


@kernel(inline="always")
def _release(notes: np.ndarray, index: int, channel: np.void, now: float) -> None:
    note = notes[index]
    if note["release"] >= 0:
        return
    note["release"], note["volume"] = now, max(note["volume"], channel["volume"])
    if now > note["start"]:
        note["pitch"] += round((_bend_area(channel, now) - note["bend_area"]) / (now - note["start"]))
    if channel["pedal"]:
        note["earlier_pedalled"], channel["pedalled"] = channel["pedalled"], index
    else:
        note["end"] = now


@kernel
def _control(notes: np.ndarray, channel: np.void, controller: int, value: int, now: float) -> None:
    if controller == _BANK:
        channel["bank"] = value
    elif controller == _VOLUME:
        channel["volume"] = value
    elif controller == _RPN_HIGH:
        channel["parameter_high"] = value
    elif controller == _RPN_LOW:
        channel["parameter_low"] = value
    elif controller in (_NRPN_LOW, _NRPN_HIGH, _RESET):
        channel["parameter_high"] = channel["parameter_low"] = -1
    elif controller == _DATA_ENTRY and channel["parameter_high"] == 0:
        if channel["parameter_low"] == _BEND_RANGE:
            channel["bend_range"] = min(value, 24)
        elif channel["parameter_low"] == _COARSE_TUNING and abs(value - 64) <= 24:
            channel["tuning"] = value - 64
    if controller == _RESET:
        _bend(channel, 0.0, now)
    if controller == _SOUND_OFF or controller >= _NOTES_OFF:
        while channel["newest"] >= 0:
            _release(notes, channel["newest"], channel, now)
            channel["newest"] = notes[channel["newest"]]["earlier"]
    if controller in (_PEDAL, _RESET):
        channel["pedal"] = controller == _PEDAL and value >= 64
    while channel["pedalled"] >= 0 and (controller == _SOUND_OFF or not channel["pedal"]):
        notes[channel["pedalled"]]["end"] = now
        channel["pedalled"] = notes[channel["pedalled"]]["earlier_pedalled"]


@kernel
def _end_stuck_notes(notes: np.ndarray, last: float) -> None:
    """A key or pedal that never comes up holds its note until the channel next plays, or the piece ends."""
    struck, following = np.full(CHANNELS, np.inf), np.full(CHANNELS, last)
    for index in range(len(notes) - 1, -1, -1):
        note = notes[index]
        channel = note["channel"]
        if note["start"] + _STRUM < struck[channel] < np.inf:
            following[channel] = struck[channel]
        struck[channel] = note["start"]
        if note["end"] < 0:
            stop = following[channel] if following[channel] > note["start"] else note["start"] + 1
            note["end"] = max(note["release"], min(stop, note["start"] + _LONGEST_STUCK, MAX_SECONDS))
