"""Files to songs with their sources, in parallel. A bad file costs only itself."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

from chordtool.errors import ChordtoolError, InputError, NotMusicError, ReadError
from chordtool.extract.files import extract_file, is_plain_text, read_error
from chordtool.extract.options import ExtractOptions
from chordtool.inputs.walk import File
from chordtool.paths import os_path
from chordtool.song import Song
from chordtool.store.source import FileVersion, Source, fingerprint_of, settled_version, with_source
from chordtool.workers.pool import ordered_map
from chordtool.workers.process import WorkerLost

_LARGEST_FAILURE_FINGERPRINTED = 2**28  # so that a file past a limit is still refused quickly


class Extraction(NamedTuple):
    """One file to read, and how."""

    file: File
    options: ExtractOptions
    plot: bool = False


class Outcome(NamedTuple):
    result: list[Song] | InputError
    source: Source | None = None  # None if the file's content is not to blame
    plot: bytes = b""  # a PNG

    def complaints(self) -> list[InputError]:
        """What the user is to be told."""
        if isinstance(self.result, list):
            return [
                InputError(song.id, song.fields["warning"])
                for song in self.result
                if "warning" in song.fields
            ]
        in_folder = self.source is not None and self.source.folder is not None
        return [] if in_folder and isinstance(self.result, NotMusicError) else [self.result]


def extract_all(
    tasks: Iterable[Extraction | InputError],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_done: Callable[[Outcome], None] | None = None,
) -> Generator[Outcome, None, None]:
    """An outcome for each task, in order. Errors among the tasks keep their places."""

    def needs_no_worker(task: Extraction | InputError) -> bool:
        return isinstance(task, InputError) or (not scheduler and is_quick(task.file))

    return ordered_map(
        _extract, tasks, jobs=jobs, scheduler=scheduler, here=needs_no_worker, on_lost=_lost, on_done=on_done
    )


def is_quick(file: File) -> bool:
    """Whether the file is plain text, or will fail at once."""
    try:
        return is_plain_text(os_path(file.path))
    except (OSError, InputError):
        return True


def _extract(task: Extraction | InputError) -> Outcome:
    if isinstance(task, InputError):
        return Outcome(task)
    path, plot = task.file.path, BytesIO()
    try:
        version = settled_version(path)
        result: list[Song] | InputError = extract_file(
            os_path(path), task.options, plot if task.plot else None
        )
    except OSError as error:
        return Outcome(read_error(path, error))
    except InputError as error:
        result = type(error)(path, error.cause, error.line)
        if isinstance(result, ReadError):
            return Outcome(result)
    except MemoryError:
        return Outcome(ReadError(path, "out of memory"))
    except ImportError as error:
        raise ChordtoolError(f"the installation is broken: {error}") from None
    except ChordtoolError:
        raise
    except Exception as error:  # A reader's bug, which should cost neither the batch nor a stored song.
        return Outcome(ReadError(path, f"could not be read ({type(error).__name__}: {error})"))
    return _outcome(result, task, version)._replace(plot=plot.getvalue())


def _lost(task: Extraction | InputError, loss: WorkerLost) -> Outcome:
    assert isinstance(task, Extraction)
    if not loss.crashed:
        return Outcome(ReadError(task.file.path, str(loss)))
    return _outcome(InputError(task.file.path, str(loss)), task, task.file.version)


def _outcome(result: list[Song] | InputError, task: Extraction, version: FileVersion) -> Outcome:
    """Reading the file again for its fingerprint also shows up a drive that failed under the decoder."""
    path, fingerprint = task.file.path, None
    try:
        if isinstance(result, list) or version.size <= _LARGEST_FAILURE_FINGERPRINTED:
            fingerprint = fingerprint_of(path, version)
            if fingerprint is None:
                return Outcome(ReadError(path, "changed while it was being read"))
    except OSError as error:
        return Outcome(read_error(path, error))
    source = Source(path, task.file.folder, version, fingerprint, replace(task.options, engine="auto"))
    return Outcome(
        [with_source(song, source) for song in result] if isinstance(result, list) else result, source
    )
