"""A request for a collection's commonest progressions, and a row of the answer. Needs no numpy."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from chordtool.errors import OptionError, UsageError
from chordtool.harmony.progression import parse_progression
from chordtool.limits import MAX_STATS_LENGTH, MAX_TOP
from chordtool.search.filters import Filters, known_fields

_USUAL_LENGTH = 4


class Statistic(NamedTuple):
    numerals: tuple[str, ...]
    songs: int  # that have it
    share: float  # of the songs counted, or of those that have the given progression
    example: str  # the id of a song that has it often


@dataclass(frozen=True)
class StatsQuery(Filters):
    progression: str | None = None  # whose continuations are wanted
    length: int | None = None  # in all, with the given chords
    top: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.progression, str | None):
            raise UsageError("progression takes text")
        if type(self.top) is not int or not 1 <= self.top <= MAX_TOP:
            raise OptionError(f"top takes a whole number from 1 to {MAX_TOP:,}")
        given = 0 if self.progression is None else len(parse_progression(self.progression).merged().chords)
        if self.length is not None and not (
            type(self.length) is int and given < self.length <= given + MAX_STATS_LENGTH
        ):
            raise OptionError(f"length takes a whole number from {given + 1} to {given + MAX_STATS_LENGTH}")

    def counted_length(self, given: int) -> int:
        """How many chords are counted after so many given ones."""
        return self.length - given if self.length else 1 if given else _USUAL_LENGTH

    @classmethod
    def from_record(cls, record: Any) -> "StatsQuery":
        return cls(**known_fields(cls, record, "a request for statistics"))

    def record(self) -> dict[str, Any]:
        return asdict(self)
