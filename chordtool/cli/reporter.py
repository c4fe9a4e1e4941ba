"""What a job shows on standard error: a progress bar on a terminal, and each input that it skips."""

import sys
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from chordtool.cli.output import complain, write_json
from chordtool.errors import InputError
from chordtool.song import Song


class Reporter:
    """The bar appears with the first item, so a command that only passes a stream on shows none."""

    def __init__(self, unit: str = "file") -> None:
        self.status = 0  # the exit code
        self._unit = unit
        self._bar: Any = None

    def __enter__(self) -> "Reporter":
        return self

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.close()

    @property
    def callbacks(self) -> dict[str, Any]:
        """A job's keyword arguments that report here."""
        return {"on_skip": self.skip, "progress": self.progress}

    def progress(self, done: int, found: int) -> None:
        if self._bar is None and found and sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed process leaks.
            self._bar = tqdm(total=found, unit=self._unit, leave=False, dynamic_ncols=True, smoothing=0.05)
        if self._bar is not None:
            self._bar.total = found
            self._bar.update(done - self._bar.n)

    def skip(self, error: InputError) -> None:
        self.status = 3
        with self._lifted():
            complain(str(error))

    def write_songs(self, songs: Iterable[Song]) -> None:
        """To standard output. Each is flushed, so that the next command has it even if this one is killed."""
        from chordtool.formats.stream import format_song

        terminal = sys.stdout.isatty()
        for song in songs:
            if terminal:
                with self._lifted():
                    write_json(song.record())
            else:
                sys.stdout.buffer.write(format_song(song))
                sys.stdout.buffer.flush()

    def _lifted(self) -> AbstractContextManager[None]:
        """Takes the bar off the screen while something else is written there."""
        return nullcontext() if self._bar is None else self._bar.external_write_mode(sys.stderr)
