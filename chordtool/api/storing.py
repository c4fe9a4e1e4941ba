"""Keeping songs in a store."""

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from chordtool.api.checks import Path, choice
from chordtool.api.reader import Input, Reader, ReadingOptions, warn
from chordtool.errors import OnSkip
from chordtool.harmony.alphabets import ALPHABETS
from chordtool.indexing.plan import Change, Request
from chordtool.song import Song

if TYPE_CHECKING:
    from chordtool.indexing.job import IndexJob

OnChange = Callable[[Change], None]
_REMOVALS = ("remove", "forget")


def index(
    store: Path,
    *inputs: Input,
    update: bool = False,
    prune: bool = False,
    retry_failed: bool = False,
    reextract: bool = False,
    force: bool = False,
    alphabet: str | None = None,
    dry_run: bool = False,
    on_change: OnChange | None = None,
    **reading: Unpack[ReadingOptions],
) -> list[Change] | None:
    """Adds songs to a store, which is made if need be. With no inputs, rescans the store's folders.

    Options left at None are as the store remembers them. A dry run returns what would change, and a prune
    what it took. `on_change` is given the same, one by one, so it has them even if the run then fails.
    """
    reader = Reader(**reading)
    choices = {name: value for name, value in reader.choices.items() if name != "engine"}
    if alphabet := choice("alphabet", alphabet, (*ALPHABETS, "none")):
        choices["alphabet"] = None if alphabet == "none" else alphabet
    flags = update or not inputs, reextract, retry_failed, prune, force, dry_run
    request = Request(choices, reader.choices.get("engine"), *flags, **reader.pool)
    return _run(store, request, reader, on_change, lambda job: job.index(reader.sorted_out(inputs)))


def remove(
    store: Path,
    *names: Path,
    dry_run: bool = False,
    null: bool = False,
    on_change: OnChange | None = None,
    on_skip: OnSkip = warn,
) -> list[Change] | None:
    """Takes out each name: an id, a file, a folder, or the songs of a stream."""
    request, paths = Request(dry_run=dry_run, null=null), [os.fspath(name) for name in names]
    return _run(store, request, Reader(on_skip=on_skip), on_change, lambda job: job.remove(paths))


def _run(
    store: Path,
    request: Request,
    reader: Reader,
    on_change: OnChange | None,
    work: "Callable[[IndexJob], None]",
) -> list[Change] | None:
    from chordtool.indexing.job import IndexJob

    changes: dict[tuple[str, str], Change] = {}

    def note(change: Change) -> None:
        is_removal = change.action in _REMOVALS
        key = change.id, change.action if is_removal else ""  # A song that is stored twice is listed once.
        if (request.dry_run or (request.prune and is_removal)) and key not in changes:
            changes[key] = change
            if on_change:
                on_change(change)

    work(IndexJob(os.fspath(store), request, note, reader.on_skip, reader.progress))
    return list(changes.values()) if request.dry_run or request.prune else None


def export(store: Path) -> Iterator[Song]:
    """The store's songs as they went in."""
    from chordtool.store.file import read_store

    return iter(read_store(os.fspath(store)))


def info(store: Path | None = None) -> dict[str, Any]:
    """The store's counts, settings and undecodable files; with no store, facts of the installation."""
    if store is None:
        return _installation()
    from chordtool.store.file import describe_store

    return describe_store(os.fspath(store))


def _installation() -> dict[str, Any]:
    import platform

    from chordtool import __version__
    from chordtool.align.vectors import VECTOR_BYTES
    from chordtool.extract.audio.plugin import plugin_status, resolve_engine
    from chordtool.jit import cache_folder
    from chordtool.threads import core_count

    return {
        "version": __version__,
        "python": platform.python_version(),
        "engine": resolve_engine("auto"),
        "plugin": plugin_status(),
        "cores": core_count(),
        "vector_bits": 8 * VECTOR_BYTES,
        "cache": cache_folder(),
    }
