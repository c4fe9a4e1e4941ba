"""The record that flows between commands."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

Span = tuple[float, float, str]  # start and end in seconds, and a Harte label

TRACE_ALPHABET = "ct01"  # These four characters begin a trace, whose symbols follow in base64.
TRACE_SYMBOLS = 253
TRACE_STEP_MS = 500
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
