"""What a program may pass for a path, songs or a scoring, checked and made into the one form."""

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import chain
from typing import Any

from chordtool.align.scoring import KEYS, PRESETS, Scoring, scoring_from
from chordtool.errors import InputError, UsageError
from chordtool.formats.stream import song_from_record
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


def check_count(name: str, value: int | None) -> None:
    if value is not None and value < 1:
        raise UsageError(f"{name} takes a whole number of at least 1, not {value!r}")


def checked_song(song: SongLike, origin: str = "song") -> Song:
    """As a line of a stream is checked, so labels may be typed ones."""
    record = song.record() if isinstance(song, Song) else song
    return song_from_record(dict(record) if isinstance(record, Mapping) else record, origin)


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
        return scoring_from(asdict(given))
    if isinstance(given, Mapping):
        if (unknown := given.keys() - set(KEYS)) and not given.keys() >= set(KEYS):
            raise UsageError(f"a scoring has no key {min(unknown)!r}")
        return scoring_from({**asdict(PRESETS["freedman"]), **given})
    if isinstance(given, str) and given.lower() in PRESETS:
        return PRESETS[given.lower()]
    if not os.path.exists(given):
        raise UsageError(f"scoring is {', '.join(PRESETS)} or a file, and there is no file '{given}'")

    from chordtool.formats.scoring import read_scoring_file

    return scoring_from(read_scoring_file(os.fspath(given)))
