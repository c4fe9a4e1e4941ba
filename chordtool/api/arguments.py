"""What a program may pass for a path, songs or a scoring, checked and made into the one form."""

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec

from chordtool.align.scoring import KEYS, Scoring, scoring_from
from chordtool.errors import InputError, UsageError
from chordtool.formats.stream import song_from_record
from chordtool.inputs.scoring import named_scoring
from chordtool.song import Song

Path = str | os.PathLike[str]
SongLike = Song | Mapping[str, Any]
Input = Path | SongLike | Iterable[Path] | Iterable[SongLike]
ScoringLike = Scoring | Mapping[str, Any] | Path
OnSkip = Callable[[InputError], None]


class SkipWarning(UserWarning):
    """An input was left out, where a command would name it and exit with 3."""


def warn(error: InputError) -> None:
    warnings.warn(str(error), SkipWarning, stacklevel=2)


def check_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"{name} is one of {', '.join(choices)}, not {value!r}")


def check_least(name: str, value: float | None, least: int) -> None:
    if value is not None and not value >= least:
        raise UsageError(f"{name} takes a number of at least {least}, not {value!r}")


def plain(value: Any) -> Any:
    """With numpy's numbers and arrays, and paths, as the values of JSON."""

    def converted(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        if hasattr(other, "tolist"):
            return other.tolist()
        raise TypeError(f"a value of type {type(other).__name__} cannot be written as JSON")

    return msgspec.to_builtins(value, enc_hook=converted)


def checked_song(song: SongLike, origin: str = "song") -> Song:
    """As a line of a stream is checked, so labels may be typed ones."""
    try:
        record = plain(song.record() if isinstance(song, Song) else song)
    except TypeError as error:
        raise InputError(origin, str(error)) from None
    return song_from_record(record, origin)


def sorted_out(inputs: Iterable[Input], on_skip: OnSkip) -> list[str | Iterator[Song]]:
    """Paths, and streams of checked songs. Of an iterable of songs, only the first is taken at once."""
    entries: list[str | Iterator[Song]] = []
    for given in inputs:
        items: Iterator[Any] = iter(
            [given] if isinstance(given, str | os.PathLike | Song | Mapping) else given
        )
        first = next(items, None)
        if isinstance(first, str | os.PathLike):
            entries += [os.fspath(path) for path in chain([first], items)]
        elif first is not None:
            entries.append(_checked_songs(chain([first], items), on_skip))
    return entries


def _checked_songs(songs: Iterable[SongLike], on_skip: OnSkip) -> Iterator[Song]:
    for number, song in enumerate(songs, 1):
        try:
            yield checked_song(song, f"song {number}")
        except InputError as error:
            on_skip(error)


def chosen_scoring(given: ScoringLike) -> Scoring:
    """Keys that a mapping leaves out are `freedman`'s. A complete one may hold others."""
    if isinstance(given, Scoring):
        return scoring_from(plain(given))
    if isinstance(given, Mapping):
        if (unknown := given.keys() - set(KEYS)) and not given.keys() >= set(KEYS):
            raise UsageError(f"a scoring has no key {min(unknown)!r}")
        return named_scoring("freedman", plain(given))
    return named_scoring(os.fspath(given), {})
