"""The eight choices that define one plain alignment. docs/scoring.md explains them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

from chordtool.errors import OptionError, UsageError
from chordtool.harmony.alphabets import ALPHABETS

CHOICES: dict[str, Collection[str]] = {
    "distance": ("harte", "tps", "consonance"),
    "normalize": ("none", "self"),
    "sequence": ("changes", "timed"),
    "alphabet": ALPHABETS,
}
LARGEST_NUMBER = 1_000_000  # so that a matrix fits 32-bit integers
# A half rounds up, even where floating point leaves it a hair short.
ROUNDING = 0.5 + 1e-9


@dataclass(frozen=True)
class Scoring:
    distance: str
    multiplier: float
    subtractor: float
    gap_open: int
    gap_extend: int
    normalize: str
    sequence: str
    alphabet: str

    @property
    def match(self) -> int:
        """The score of a chord against itself, which no other pair exceeds."""
        return math.floor(self.multiplier - self.subtractor + ROUNDING)


KEYS = tuple(field.name for field in fields(Scoring))
PRESETS = {
    "freedman": Scoring("tps", 29, 10, 0, 28, "none", "changes", "chordino"),
    "hanna": Scoring("consonance", 20, 12, 8, 8, "none", "timed", "majmin"),
}


def scoring_from(values: Mapping[str, Any]) -> Scoring:
    """The scoring with these values, checked. Other keys, such as the annealer's `p`, are ignored."""
    if missing := [key for key in KEYS if key not in values]:
        raise UsageError(f"the scoring lacks {', '.join(missing)}")
    scoring = Scoring(*((_choice if key in CHOICES else _number)(key, values[key]) for key in KEYS))
    if scoring.multiplier <= 0:
        raise UsageError(f"multiplier must be positive, not {scoring.multiplier}")
    if scoring.match <= 0:
        raise UsageError(
            f"multiplier {scoring.multiplier} and subtractor {scoring.subtractor} leave no positive score,"
            " even for equal chords: the multiplier must be the larger"
        )
    return scoring


def _choice(key: str, value: Any) -> Any:
    if isinstance(value, str) and value.lower() in CHOICES[key]:
        return value.lower()
    raise OptionError(f"{key} is one of {', '.join(CHOICES[key])}, not {value!r}")


def _number(key: str, value: Any) -> Any:
    is_gap = key.startswith("gap")
    least = -LARGEST_NUMBER if key == "subtractor" else 0
    if type(value) in (int, float) and least <= value <= LARGEST_NUMBER:
        if value == int(value):
            return int(value)
        if not is_gap:
            return value
    kind = "whole" if is_gap else "positive" if key == "multiplier" else "real"
    raise OptionError(f"{key} takes a {kind} number from {least:,} to {LARGEST_NUMBER:,}, not {value!r}")
