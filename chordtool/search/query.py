"""One search, as every interface states it. Needs no numpy, so that a daemon's client starts quickly."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from chordtool.align.scoring import KEYS, PRESETS, Scoring, scoring_from
from chordtool.errors import InputError, OptionError, UsageError
from chordtool.harmony.progression import parse_progression
from chordtool.limits import MAX_QUERY_CHORDS, MAX_QUERY_SECONDS, MAX_TOP
from chordtool.search.filters import Filters, is_amount, known_fields
from chordtool.song import Song, trace_field


@dataclass(frozen=True)
class Query(Filters):
    """Exactly one of `progression`, `song` and `like` (the id of a stored song). Checked when made."""

    progression: str | None = None
    song: Song | None = None
    like: str | None = None
    top: int = 10
    scoring: Scoring | None = None  # None is our own ranking
    max_expect: float | None = None
    exhaustive: bool = False
    show: bool = False
    min_score: float | None = None
    max_shift: int | None = None  # semitones
    any_key: bool = False  # for numerals
    from_: float | None = None  # seconds; with `to`, the section of the song to search by
    to: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if [self.progression, self.song, self.like].count(None) != 2:
            raise UsageError("give exactly one of progression, song and like")
        for name, kind in (
            ("progression", str),
            ("like", str),
            ("exhaustive", bool),
            ("show", bool),
            ("any_key", bool),
        ):
            if not isinstance(getattr(self, name), kind | None):
                raise UsageError(f"{name} takes {'text' if kind is str else 'true or false'}")
        if type(self.top) is not int or not 1 <= self.top <= MAX_TOP:
            raise UsageError(f"top takes a whole number from 1 to {MAX_TOP:,}")
        if self.max_shift is not None and not (type(self.max_shift) is int and self.max_shift >= 0):
            raise OptionError("max-shift takes a whole number of semitones, from 0")
        for_songs = {"max-expect": self.max_expect, "from": self.from_, "to": self.to}
        for name, value in {"min-score": self.min_score, **for_songs}.items():
            if value is not None and not is_amount(value):
                raise OptionError(f"{name} takes a number that is not negative")
            if value is not None and name in for_songs and self.progression is not None:
                raise OptionError(f"{name} applies to songs, not to a typed progression")
        if self.to is not None and self.to <= (self.from_ or 0):
            raise OptionError("to takes a time after the start of the section")
        if (
            self.progression is not None
            and None in parse_progression(self.progression).chords
            and self.scoring
        ):
            raise UsageError("a scoring cannot match a wildcard: leave out the ? or the scoring option")
        if self.song is not None and not self.has_section:
            check_length(self.song)

    @property
    def has_section(self) -> bool:
        return self.from_ is not None or self.to is not None

    def shifts(self) -> list[bool]:
        """Whether each transposition is wanted."""
        return [self.max_shift is None or min(shift, 12 - shift) <= self.max_shift for shift in range(12)]

    def admits(self, score: float, expect: float | None) -> bool:
        return score >= (self.min_score or 0) and (
            self.max_expect is None or (expect or 0) <= self.max_expect
        )

    @classmethod
    def from_record(cls, record: Any) -> "Query":
        """From the JSON of a request. A scoring is a preset's name or its keys, never a file."""
        changes = {}
        if isinstance(record, dict):
            record = {
                "from_" if key == "from" else key.replace("-", "_"): value for key, value in record.items()
            }
            changes = {key: value for key in KEYS if (value := record.pop(key, None)) is not None}
        given = known_fields(cls, record, "a query")
        if changes or "scoring" in given:
            given["scoring"] = _scoring(given.get("scoring", "freedman"), changes)
        if "song" in given:
            given["song"] = requested_song(given["song"])
        return cls(**given)

    def record(self) -> dict[str, Any]:
        values = {field.name.rstrip("_"): getattr(self, field.name) for field in fields(self)}
        if self.song is not None:
            values["song"] = song_request(self.song)
        if self.scoring is not None:
            values["scoring"] = asdict(self.scoring)
        return {key: value for key, value in values.items() if value is not None}


def song_request(song: Song) -> dict[str, Any]:
    """As much of a song as a search needs."""
    trace = {"trace": trace_field(song.trace)} if song.trace else {}
    return {"id": song.id, "chords": song.chords, "timed": song.timed, **trace}


def requested_song(record: Any) -> Song:
    from chordtool.formats.stream import song_from_record  # Slow to import, and clients never need it.

    try:
        return song_from_record(record, "song")
    except InputError as error:
        raise UsageError(str(error)) from None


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
