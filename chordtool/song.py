"""The record that flows between commands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Span = tuple[float, float, str]  # start and end in seconds, and a Harte label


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

    def record(self) -> dict[str, Any]:
        return {"id": self.id, "chords": self.chords, **self.fields}
