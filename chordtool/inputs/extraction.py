"""Files to songs with their sources, in parallel. A bad file costs only itself."""

import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from typing import NamedTuple

from chordtool.errors import ChordtoolError, InputError, NotMusicError, ReadError
from chordtool.extract.files import extract_file, is_plain_text, read_error
from chordtool.extract.options import ExtractOptions
from chordtool.inputs.pool import ordered_map
from chordtool.inputs.source import Source, Version, fingerprint_of, settled_version
from chordtool.inputs.walk import File
from chordtool.inputs.worker import WorkerLost
from chordtool.song import Song

_LARGEST_FAILURE_FINGERPRINTED = 2**28  # so that a file past a limit is still refused quickly


class Task(NamedTuple):
    file: File
    options: ExtractOptions
    plot: str | None = None


class Outcome(NamedTuple):
    result: Song | InputError
    source: Source | None = None  # None if the file's content is not to blame

    def complaint(self) -> InputError | None:
        """What the user is to be told."""
        if isinstance(self.result, Song):
            warning = self.result.fields.get("warning")
            return InputError(self.result.id, warning) if warning else None
        in_folder = self.source is not None and self.source.folder is not None
        return None if in_folder and isinstance(self.result, NotMusicError) else self.result


def extract_all(
    tasks: Iterable[Task | InputError],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_done: Callable[[Outcome], None] | None = None,
) -> Generator[Outcome, None, None]:
    """An outcome for each task, in order. Errors among the tasks keep their places."""

    def needs_no_worker(task: Task | InputError) -> bool:
        try:
            return isinstance(task, InputError) or (not scheduler and is_plain_text(task.file.path))
        except (OSError, InputError):
            return True

    return ordered_map(
        _extract, tasks, jobs=jobs, scheduler=scheduler, here=needs_no_worker, on_lost=_lost, on_done=on_done
    )


def _extract(task: Task | InputError) -> Outcome:
    if isinstance(task, InputError):
        return Outcome(task)
    path = task.file.path
    try:
        version = settled_version(path)
        result: Song | InputError = extract_file(path, task.options, task.plot)
    except OSError as error:
        return Outcome(read_error(path, error))
    except ReadError as error:
        return Outcome(error)
    except InputError as error:
        result = error.with_traceback(None)
    except MemoryError:
        return Outcome(ReadError(path, "out of memory"))
    except ImportError as error:
        raise ChordtoolError(f"the installation is broken: {error}") from None
    except ChordtoolError:
        raise
    except Exception as error:  # A reader's bug, which should cost neither the batch nor a stored song.
        return Outcome(ReadError(path, f"could not be read ({type(error).__name__}: {error})"))
    return _with_source(result, task, version)


def _lost(task: Task | InputError, loss: WorkerLost) -> Outcome:
    assert isinstance(task, Task)
    if not loss.crashed:
        return Outcome(ReadError(task.file.path, str(loss)))
    return _with_source(InputError(task.file.path, str(loss)), task, task.file.version)


def _with_source(result: Song | InputError, task: Task, version: Version) -> Outcome:
    """Reading the file again for its fingerprint also shows up a drive that failed under the decoder."""
    path = task.file.path
    wanted = isinstance(result, Song) or version.size <= _LARGEST_FAILURE_FINGERPRINTED
    try:
        fingerprint = fingerprint_of(path) if wanted else None
        if not version.same_as(Version.of(os.stat(path))):
            return Outcome(ReadError(path, "changed while it was being read"))
    except OSError as error:
        return Outcome(read_error(path, error))
    source = Source(task.file.folder, version, fingerprint, task.options)
    if isinstance(result, Song):
        result = replace(result, fields={**result.fields, "source": source.record()})
    return Outcome(result, source)
