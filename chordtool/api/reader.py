"""The options for reading INPUTs, which every job that takes them shares."""

import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypedDict

from chordtool.api.checks import Path, SongLike, checked_song, choice, whole_number
from chordtool.errors import InputError, OnSkip
from chordtool.extract.options import ENGINES, MIDI_METHODS, ExtractOptions
from chordtool.progress import OnProgress, Progress
from chordtool.song import Song

Input = Path | SongLike | Iterable[Path] | Iterable[SongLike]

_MOST_JOBS = 4096


class SkipWarning(UserWarning):
    """An input was left out, where a command would name it and exit with 3."""


def warn(error: InputError) -> None:
    warnings.warn(str(error), SkipWarning, stacklevel=2)


class ReadingOptions(TypedDict, total=False):
    engine: str | None
    beats: bool | None
    midi_method: str | None
    annotator: str | None
    jobs: int | None
    scheduler: str | None
    null: bool
    on_skip: OnSkip
    progress: OnProgress | None


class Reader:
    """Checks the `ReadingOptions` when it is made."""

    def __init__(
        self,
        engine: str | None = None,
        beats: bool | None = None,
        midi_method: str | None = None,
        annotator: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        null: bool = False,
        on_skip: OnSkip = warn,
        progress: OnProgress | None = None,
    ) -> None:
        options = {
            "engine": choice("engine", engine, ENGINES),
            "beats": None if beats is None else bool(beats),
            "midi_method": choice("midi_method", midi_method, MIDI_METHODS),
            "annotator": None if annotator is None else str(annotator),
        }
        self.choices: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        self.pool = {"jobs": whole_number("jobs", jobs, 1, _MOST_JOBS), "scheduler": scheduler, "null": null}
        self.on_skip, self.progress = on_skip, Progress(progress)

    def songs(self, *inputs: Input, **more: Any) -> Generator[Song, None, None]:
        """`more` are further arguments of `read_songs`."""
        from chordtool.inputs.reading import read_songs

        options = ExtractOptions(**self.choices)
        yield from read_songs(
            self.sorted_out(inputs),
            options,
            on_skip=self.on_skip,
            progress=self.progress,
            **self.pool,
            **more,
        )

    def sorted_out(self, inputs: Iterable[Input]) -> list[str | Iterator[Song]]:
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
                entries.append(self._checked_songs(chain([first], items)))
        return entries

    def _checked_songs(self, songs: Iterable[SongLike]) -> Iterator[Song]:
        for number, song in enumerate(songs, 1):
            try:
                yield checked_song(song, f"song {number}")
            except InputError as error:
                self.on_skip(error)
