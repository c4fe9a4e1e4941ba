"""The record that flows between commands."""

import re
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from chordtool.limits import MAX_SECONDS

Span = tuple[float, float, str]  # start and end in seconds, and a Harte label

TRACE_ALPHABET = "ct01"  # These four characters begin a trace, whose symbols follow in base64.
TRACE_SYMBOLS = 253
TRACE_STEP_MS = 500
_FASTEST_TEMPO = 10_000
_KNOWN_SYMBOLS = bytes(range(TRACE_SYMBOLS))


@dataclass(frozen=True, slots=True)
class Song:
    """Chords in order, not overlapping. `fields` is the rest of the record: title, engine, source..."""

    id: str
    chords: Sequence[Span]
    fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def timed(self) -> bool:
        """False for a chord sheet, whose times count one unit a chord."""
        return self.fields.get("timed") is not False

    @property
    def trace(self) -> bytes:
        """One symbol a step. Empty if the song has no trace in this version's alphabet."""
        text = self.fields.get("trace")
        if isinstance(text, str) and text.startswith(TRACE_ALPHABET):
            with suppress(ValueError):
                symbols = b64decode(text.removeprefix(TRACE_ALPHABET))
                if trace_field(symbols) == text and not symbols.translate(None, _KNOWN_SYMBOLS):
                    return symbols
        return b""

    def record(self) -> dict[str, Any]:
        return {"id": self.id, "chords": self.chords, **self.fields}


def trace_field(symbols: bytes) -> str:
    """The value of a song's field `trace`."""
    return TRACE_ALPHABET + b64encode(symbols).decode()


def section(song: Song, start: float, end: float) -> Song:
    """The part between two times, which keep counting from the start of the whole."""
    chords = [(max(a, start), min(b, end), label) for a, b, label in song.chords if a < end and b > start]
    fields = dict(song.fields)
    if trace := song.trace:
        first, stop = (int(min(time, MAX_SECONDS) * 1000 / TRACE_STEP_MS) for time in (start, end))
        fields["trace"] = trace_field(
            bytes([TRACE_SYMBOLS - 1]) * min(first, len(trace)) + trace[first : stop + 1]
        )
    if isinstance(bars := fields.get("bars"), list):
        fields["bars"] = [bar for bar in bars if type(bar) in (int, float) and start <= bar < end]
    return Song(song.id, chords, fields)


def numbered_id(path: str, number: int) -> str:
    """The id of one of several songs in a file."""
    return f"{path}#{number}"


def without_number(song_id: str) -> str:
    return re.sub(r"#[1-9]\d{0,8}\Z", "", song_id)


def text_of(value: Any) -> str | None:
    """A field's value if it is text. A user may have put anything there."""
    return value if isinstance(value, str) else None


def tempo_of(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 < value < _FASTEST_TEMPO else None


def clock(seconds: float) -> str:
    """Such as 3:05 or 1:02:05."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
