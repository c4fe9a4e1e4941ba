"""One song that a search found."""

from dataclasses import dataclass, fields
from typing import Any

# The query's chord as transposed, the song's chord, and how they agree: "=" the same chord,
# "~" a near one, "x" another, " " a gap (where one of the chords is None).
Column = tuple[str | None, str | None, str]


@dataclass(frozen=True)
class Hit:
    rank: int
    id: str
    score: float
    transpose: int  # semitones from the query up to the song, 0 to 11
    start: float | None  # seconds in the song; None in a chord sheet
    end: float | None
    chords: tuple[str, ...]  # the song's labels over that stretch
    expect: float | None = None  # for a song as the query: hits this good that unrelated songs would give
    title: str | None = None
    artist: str | None = None
    alignment: tuple[Column, ...] | None = None  # if the query asked to be shown
    key: str | None = None  # the song's at that place, as `G:maj`
    numerals: tuple[str, ...] | None = None  # its chords in that key
    tempo: float | None = None  # the song's, in beats a minute
    query_start: float | None = None  # for a song as the query: the seconds in it that matched
    query_end: float | None = None
    tempo_ratio: float | None = None  # the song's tempo over the query's

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Hit":
        known = {field.name: record[field.name] for field in fields(cls) if field.name in record}
        known |= {name: tuple(known[name]) for name in ("chords", "numerals") if name in known}
        if "alignment" in known:
            known["alignment"] = tuple(map(tuple, known["alignment"]))
        return cls(**known)

    def record(self) -> dict[str, Any]:
        """For JSON: optional fields are left out where they have no value."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {
            field.name: value for field, value in values if value is not None or field.default is not None
        }
