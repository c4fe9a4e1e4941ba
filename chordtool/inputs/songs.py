"""The songs of any INPUT, in order."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby

from chordtool.errors import InputError
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.options import ExtractOptions
from chordtool.inputs.entries import Entry, OnSkip, Stored, Stream, entries_of
from chordtool.inputs.extraction import Task, extract_all
from chordtool.inputs.walk import File, Folder, walk
from chordtool.song import Song


class Progress:
    """Told how the work on files goes. This one tells nobody."""

    def found(self, files: int) -> None:
        """So many more are to be read."""

    def done(self) -> None:
        """One has been."""


def read_songs(
    inputs: Sequence[str],
    options: ExtractOptions = ExtractOptions(),  # noqa: B008 (it is frozen)
    *,
    on_skip: OnSkip,
    jobs: int | None = None,
    scheduler: str | None = None,
    null: bool = False,
    plot: Callable[[File], str | None] = lambda file: None,
    progress: Progress | None = None,
) -> Generator[Song, None, None]:
    """Files are extracted in parallel; streams and stores pass through as they are.

    `null` says that NULs separate the paths on standard input. `plot` names a file's picture.
    """
    progress = progress or Progress()
    if scheduler and options.engine == "auto":  # Or each machine would choose for itself.
        options = replace(options, engine=resolve_engine("auto"))

    def tasks(entries: Iterable[Entry]) -> Iterator[Task | InputError]:
        for entry in entries:
            found: list[Entry] = list(walk(entry.path)) if isinstance(entry, Folder) else [entry]
            progress.found(len(found))
            for file in found:
                assert isinstance(file, File | InputError)
                yield Task(file, options, plot(file)) if isinstance(file, File) else file

    for are_songs, entries in groupby(entries_of(inputs, on_skip, null), holds_songs):
        if are_songs:
            for entry in entries:
                yield from songs_in(entry)
            continue
        with closing(extract_all(tasks(entries), jobs=jobs, scheduler=scheduler)) as outcomes:
            for outcome in outcomes:
                progress.done()
                if complaint := outcome.complaint():
                    on_skip(complaint)
                if isinstance(outcome.result, Song):
                    yield outcome.result


def holds_songs(entry: Entry) -> bool:
    return isinstance(entry, Stream | Stored)


def songs_in(entry: Entry) -> Iterable[Song]:
    if isinstance(entry, Stream):
        return entry.songs
    assert isinstance(entry, Stored)
    from chordtool.store.file import read_store

    return read_store(entry.path).songs
