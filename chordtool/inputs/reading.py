"""The songs of any INPUT, in order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby

from chordtool.errors import InputError, OnSkip
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.options import ExtractOptions
from chordtool.inputs.entries import Entry, NameOrSongs, Stored, Stream, entries_of
from chordtool.inputs.extraction import Extraction, extract_all
from chordtool.inputs.walk import File, Folder, walk, without_songs
from chordtool.progress import Progress
from chordtool.song import Song


def read_songs(
    inputs: Iterable[NameOrSongs],
    options: ExtractOptions = ExtractOptions(),  # noqa: B008 (it is frozen)
    *,
    on_skip: OnSkip,
    jobs: int | None = None,
    scheduler: str | None = None,
    null: bool = False,
    wanted: Callable[[File], bool] = lambda file: True,
    on_plot: Callable[[Song, bytes], None] | None = None,
    progress: Progress | None = None,
) -> Generator[Song, None, None]:
    """Files that are `wanted` are extracted in parallel; streams and stores pass through as they are.

    `on_plot` is given a PNG of each recording's analysis.
    """
    progress = progress or Progress()
    if scheduler and options.engine == "auto":  # Or each machine would choose for itself.
        options = replace(options, engine=resolve_engine("auto"))

    folders: list[str] = []
    with_songs: set[str | None] = set()

    def tasks(entries: Iterable[Entry]) -> Iterator[Extraction | InputError]:
        for entry in entries:
            listed: list[Entry] = [*walk(entry.path)] if isinstance(entry, Folder) else [entry]
            found = [each for each in listed if not isinstance(each, File) or wanted(each)]
            progress.found(len(found))
            if isinstance(entry, Folder) and len(found) == len(listed):  # Else it holds our own output.
                folders.append(entry.path)
            for file in found:
                assert isinstance(file, File | InputError)
                yield Extraction(file, options, bool(on_plot)) if isinstance(file, File) else file

    for are_songs, entries in groupby(entries_of(inputs, on_skip, null), holds_songs):
        if are_songs:
            for entry in entries:
                yield from songs_in(entry)
            continue
        with closing(extract_all(tasks(entries), jobs=jobs, scheduler=scheduler)) as outcomes:
            for outcome in outcomes:
                progress.done()
                for complaint in outcome.complaints():
                    on_skip(complaint)
                if isinstance(outcome.result, list) and outcome.source:
                    if on_plot and outcome.plot:
                        on_plot(outcome.result[0], outcome.plot)
                    with_songs.add(outcome.source.folder)
                    yield from outcome.result
    for complaint in filter(None, (without_songs(folder) for folder in folders if folder not in with_songs)):
        on_skip(complaint)


def holds_songs(entry: object) -> bool:
    return isinstance(entry, Stream | Stored)


def songs_in(entry: Entry) -> Iterable[Song]:
    if isinstance(entry, Stream):
        return entry.songs
    assert isinstance(entry, Stored)
    from chordtool.store.file import read_store

    return read_store(entry.path)
