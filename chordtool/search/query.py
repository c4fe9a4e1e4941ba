"""One search, as every interface states it. Needs no numpy, so that a daemon's client starts quickly."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

from chordtool.align.scoring import KEYS, PRESETS, Scoring, scoring_from
from chordtool.errors import InputError, OptionError, UsageError
from chordtool.harmony.progression import parse_progression
from chordtool.limits import MAX_QUERY_CHORDS, MAX_QUERY_SECONDS, MAX_TOP
from chordtool.song import Song, trace_field


@dataclass(frozen=True)
class Query:
    """Exactly one of `progression`, `song` and `like` (the id of a stored song). Checked when made."""

    progression: str | None = None
    song: Song | None = None
    like: str | None = None
    top: int = 10
    scoring: Scoring | None = None  # None is our own ranking
    max_expect: float | None = None
    exhaustive: bool = False
    show: bool = False

    def __post_init__(self) -> None:
        if [self.progression, self.song, self.like].count(None) != 2:
            raise UsageError("give exactly one of progression, song and like")
        for name, kind in (("progression", str), ("like", str), ("exhaustive", bool), ("show", bool)):
            if not isinstance(getattr(self, name), kind | None):
                raise UsageError(f"{name} takes {'text' if kind is str else 'true or false'}")
        if type(self.top) is not int or not 1 <= self.top <= MAX_TOP:
            raise UsageError(f"top takes a whole number from 1 to {MAX_TOP:,}")
        if self.max_expect is not None:
            if type(self.max_expect) not in (int, float) or not 0 <= self.max_expect < math.inf:
                raise OptionError("max-expect takes a number that is not negative")
            if self.progression is not None:
                raise OptionError("max-expect applies to songs, not to a typed progression")
        if self.progression is not None:
            parse_progression(self.progression)
        if self.song is not None:
            check_length(self.song)

    @classmethod
    def from_record(cls, record: Any) -> "Query":
        """From the JSON of a request. A scoring is a preset's name or its keys, never a file."""
        if not isinstance(record, dict):
            raise UsageError("a query is a JSON object")
        given = {key.replace("-", "_"): value for key, value in record.items() if value is not None}
        changes = {key: given.pop(key) for key in KEYS if key in given}
        if unknown := sorted(given.keys() - {field.name for field in fields(cls)}):
            raise UsageError(f"a query has no field '{unknown[0][:100]}'")
        if changes or "scoring" in given:
            given["scoring"] = _scoring(given.get("scoring", "freedman"), changes)
        if "song" in given:
            from chordtool.formats.stream import (
                song_from_record,
            )  # Slow to import, and clients never need it.

            try:
                given["song"] = song_from_record(given["song"], "song")
            except InputError as error:
                raise UsageError(str(error)) from None
        return cls(**given)

    def record(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.song is not None:
            song = self.song
            trace = {"trace": trace_field(song.trace)} if song.trace else {}
            values["song"] = {"id": song.id, "chords": song.chords, "timed": song.timed, **trace}
        if self.scoring is not None:
            values["scoring"] = asdict(self.scoring)
        return {key: value for key, value in values.items() if value is not None}


def check_length(song: Song) -> None:
    if len(song.chords) > MAX_QUERY_CHORDS:
        raise UsageError(
            f"{song.id}: a query has at most {MAX_QUERY_CHORDS:,} chords, not {len(song.chords):,}"
        )
    if song.chords and song.chords[-1][1] - song.chords[0][0] > MAX_QUERY_SECONDS:
        raise UsageError(f"{song.id}: a query lasts at most {MAX_QUERY_SECONDS // 3600} hours")


def _scoring(given: Any, changes: dict[str, Any]) -> Scoring:
    if isinstance(given, str) and given.lower() in PRESETS:
        given = asdict(PRESETS[given.lower()])
    if not isinstance(given, dict):
        raise UsageError(f"scoring is {', '.join(PRESETS)} or an object with the keys {', '.join(KEYS)}")
    return scoring_from(given | changes)
