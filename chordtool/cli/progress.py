"""A progress bar on standard error, if that is a terminal."""

import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from chordtool.cli.output import Skips
from chordtool.errors import InputError
from chordtool.inputs.songs import Progress


class Bar(Progress):
    """Appears with the first file, so a command that only passes a stream on shows none."""

    def __init__(self, unit: str = "file") -> None:
        self._unit = unit
        self.skips = Skips()
        self._bar: Any = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def found(self, files: int) -> None:
        if not files or not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed process leaks.
            self._bar = tqdm(total=files, unit=self._unit, leave=False, dynamic_ncols=True, smoothing=0.05)
        else:
            self._bar.total += files

    def done(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def skip(self, error: InputError) -> None:
        with self.lifted():
            self.skips(error)

    def lifted(self) -> AbstractContextManager[None]:
        """Takes the bar off the screen while something else is written there."""
        return nullcontext() if self._bar is None else self._bar.external_write_mode(sys.stderr)
