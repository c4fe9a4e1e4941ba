"""The filters that searches and statistics share, checked when they are made."""

import math
import re
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from chordtool.errors import OptionError, UsageError
from chordtool.harmony.key_names import key_number

_NUMBER = r"\s*(\d{1,4}(?:\.\d+)?)?\s*"
_TEMPO_RANGE = re.compile(f"{_NUMBER}(?:(-|–|\\.\\.){_NUMBER})?")
_FASTEST = 10_000.0

Tempos = str | float | tuple[float, float]


class FilterOptions(TypedDict, total=False):
    key: str | None
    artist: str | None
    title: str | None
    path: str | None
    tempo: Tempos | None


@dataclass(frozen=True, kw_only=True)
class Filters:
    key: str | None = None
    artist: str | None = None
    title: str | None = None
    path: str | None = None
    tempo: Tempos | None = None  # "120-130", (120, 130), or one tempo, to the nearest whole number

    def __post_init__(self) -> None:
        for name in ("artist", "title", "path"):
            if not isinstance(getattr(self, name), str | None):
                raise OptionError(f"{name} takes text")
        if self.key is not None and key_number(self.key) is None:
            raise OptionError(f"key takes a key such as G, Bb or Em, not '{str(self.key)[:40]}'")
        self.tempo_range()

    def keys(self) -> list[bool]:
        """Whether each of the 24 keys is wanted."""
        wanted = key_number(self.key)
        return [wanted in (None, key) for key in range(24)]

    def tempo_range(self) -> tuple[float, float] | None:
        if self.tempo is None:
            return None
        text = "-".join(map(str, self.tempo)) if isinstance(self.tempo, tuple | list) else str(self.tempo)
        found = _TEMPO_RANGE.fullmatch(text)
        if found and found[1] and not found[2]:
            return float(found[1]) - 0.5, float(found[1]) + 0.5
        if (
            found
            and (found[1] or found[3])
            and (low := float(found[1] or 0)) <= (high := float(found[3] or _FASTEST))
        ):
            return low, high
        raise OptionError(f"tempo takes a range of beats a minute, such as 120-130, not '{text[:40]}'")


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def known_fields(kind: Any, record: Any, what: str) -> dict[str, Any]:
    """A request's JSON as the arguments of a dataclass. Keys may have dashes, and null is no value."""
    if not isinstance(record, dict):
        raise UsageError(f"{what} is a JSON object")
    given = {key.replace("-", "_"): value for key, value in record.items() if value is not None}
    if unknown := sorted(given.keys() - {field.name for field in fields(kind)}):
        raise UsageError(f"{what} has no field '{unknown[0][:100]}'")
    return given
