"""Checks of the values that a job is given."""

import math
import os
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

from chordtool.errors import InputError, OptionError
from chordtool.formats.rows import seconds
from chordtool.song import Song

Path = str | os.PathLike[str]
SongLike = Song | Mapping[str, Any]


def choice(name: str, value: Any, choices: Collection[str]) -> Any:
    """The value in lower case. Here and below, None stays None."""
    if value is not None and not (isinstance(value, str) and value.lower() in choices):
        raise OptionError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    return value and value.lower()


def whole_number(name: str, value: Any, least: int = 0, most: float = math.inf) -> Any:
    if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise OptionError(f"{name} takes a whole number {bounds}, not {value!r}")
    return None if value is None else int(value)


def amount(name: str, value: Any) -> Any:
    if value is not None and not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise OptionError(f"{name} takes a number that is not negative, not {value!r}")
    return None if value is None else float(value)


def time_in_seconds(name: str, value: Any) -> Any:
    """From a number, or from text such as `90` or `1:30`."""
    if isinstance(value, str) and (value := seconds(text := value.strip())) is None:
        raise OptionError(f"{name} takes a time such as 90 or 1:30, not {text[:40]!r}")
    return amount(name, value)


def plain(value: Any) -> Any:
    """With numpy's numbers and arrays, and paths, as the values of JSON."""
    import msgspec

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
    from chordtool.formats.stream import song_from_record

    try:
        record = plain(song.record() if isinstance(song, Song) else song)
    except TypeError as error:
        raise InputError(origin, str(error)) from None
    return song_from_record(record, origin)
