"""Reading songs, and keeping them in a store."""

import os
from collections.abc import Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from chordtool.api.arguments import Input, OnSkip, Path, check_choice, check_least, sorted_out, warn
from chordtool.extract.options import ENGINES, MIDI_METHODS, ExtractOptions
from chordtool.harmony.alphabets import ALPHABETS, simplify_song
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.indexing.rescan import Change


def extract_songs(
    *inputs: Input,
    engine: str | None = None,
    beats: bool | None = None,
    midi_method: str | None = None,
    annotator: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_skip: OnSkip = warn,
) -> Iterator[Song]:
    """The songs of files, folders, streams and stores, in order, as they are ready."""
    from chordtool.inputs.songs import read_songs

    options = ExtractOptions(**_options(engine, beats, midi_method, annotator))
    check_least("jobs", jobs, 1)

    def read(are_paths: bool, entries: Iterator[Any]) -> Iterator[Song]:
        if are_paths:
            return read_songs(list(entries), options, on_skip=on_skip, jobs=jobs, scheduler=scheduler)
        return chain.from_iterable(entries)

    runs = groupby(sorted_out(inputs, on_skip), lambda entry: isinstance(entry, str))
    return (song for run in runs for song in read(*run))


def simplify(*inputs: Input, alphabet: str = "chordino", on_skip: OnSkip = warn) -> Iterator[Song]:
    """The songs with their chords reduced to `chordino`, `sevenths`, `triads` or `majmin`."""
    check_choice("alphabet", alphabet, ALPHABETS)
    return (simplify_song(song, alphabet) for song in extract_songs(*inputs, on_skip=on_skip))


def index(
    store: Path,
    *inputs: Input,
    update: bool = False,
    prune: bool = False,
    retry_failed: bool = False,
    reextract: bool = False,
    dry_run: bool = False,
    engine: str | None = None,
    beats: bool | None = None,
    midi_method: str | None = None,
    annotator: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_skip: OnSkip = warn,
) -> "list[Change] | None":
    """Adds songs to a store, which is made if need be. With no inputs, rescans the store's folders.

    Options left at None are as the store remembers them. A dry run returns what would change.
    """
    from chordtool.indexing import index as job

    check_least("jobs", jobs, 1)
    changes: list[Change] = []
    job.index(
        os.fspath(store),
        sorted_out(inputs, on_skip),
        on_skip=on_skip,
        options=_options(engine, beats, midi_method, annotator),
        update=update or not inputs,
        prune=prune,
        retry_failed=retry_failed,
        reextract=reextract,
        preview=changes.append if dry_run else None,
        jobs=jobs,
        scheduler=scheduler,
    )
    return changes if dry_run else None


def remove(store: Path, *names: Path, on_skip: OnSkip = warn) -> None:
    """Takes out each name: an id, a file, a folder, or the songs of a stream."""
    from chordtool.indexing import removal

    removal.remove(os.fspath(store), [os.fspath(name) for name in names], on_skip=on_skip)


def export(store: Path) -> Iterator[Song]:
    """The store's songs as they went in."""
    from chordtool.store.file import read_store

    return iter(read_store(os.fspath(store)).songs)


def info(store: Path) -> dict[str, Any]:
    """The store's counts and settings, and the files that could not be decoded."""
    from chordtool.store.file import describe_store

    return describe_store(os.fspath(store))


def _options(
    engine: str | None, beats: bool | None, midi_method: str | None, annotator: str | None
) -> dict[str, Any]:
    check_choice("engine", engine, ENGINES)
    check_choice("midi_method", midi_method, MIDI_METHODS)
    options = {"engine": engine, "beats": beats, "midi_method": midi_method, "annotator": annotator}
    return {name: value for name, value in options.items() if value is not None}
