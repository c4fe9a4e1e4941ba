"""Keeps the newest good version of a store in memory."""

import asyncio
import ctypes
import gc
import math
import os
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from chordtool.errors import ChordtoolError
from chordtool.search.loaded import LoadedStore
from chordtool.store.file import describe_store
from chordtool.store.stamp import Stamp, store_stamp

_POLL_SECONDS = 0.5
_RETRY_PATIENCE = 20  # A refused file is tried again after this many times what the refusal took.
_LARGE_BYTES = 256 * 2**20  # A larger store is not held twice.
_RELEASE_SECONDS = 3  # how long searches under way may keep its next version waiting


class Reloader:
    def __init__(self, path: str, log: Callable[[str], None]) -> None:
        self.path = path
        self.problem: str | None = None  # why the file now at `path` is not the one served
        self._log = log
        self._loaded: LoadedStore | None = None
        self._seen: Stamp | None = None  # the version last loaded or refused
        self._looked_at = self._retry_at = -math.inf
        self._turn = asyncio.Lock()
        self._loader = ThreadPoolExecutor(1)  # Always one thread, which reuses the memory that it freed.

    @property
    def loading(self) -> bool:
        return self._turn.locked()

    @property
    def song_count(self) -> int | None:
        loaded = self._loaded
        return len(loaded.store.songs) if loaded else None

    async def current(self) -> LoadedStore:
        """No older than the file was when this was called, unless that is bad. Waits while it loads."""
        called_at = time.monotonic()
        if self.loading or self._stamp() != self._seen:
            async with self._turn:
                if self._looked_at < called_at and self._stamp() != self._seen:
                    await self._reload()
        if self._loaded is None:
            raise ChordtoolError(self.problem)
        return self._loaded

    async def watch(self) -> None:
        """Loads each new version before a request has to wait for it."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            async with self._turn:
                # Mended permissions, or a drive that is back, leave the stamp as it was.
                if self._stamp() != self._seen or (self.problem and time.monotonic() > self._retry_at):
                    await self._reload()

    def _stamp(self) -> Stamp:
        try:
            return store_stamp(self.path)
        except OSError:
            return ()

    async def _reload(self) -> None:
        self._looked_at, running = time.monotonic(), self._seen is not None
        self._seen = self._stamp()
        problem = await asyncio.get_running_loop().run_in_executor(self._loader, self._replace)
        if problem:
            self._retry_at = self._looked_at + _RETRY_PATIENCE * (time.monotonic() - self._looked_at)
            if running and problem != self.problem:
                self._log(f"{problem}; still serving the version before" if self._loaded else problem)
        elif self.problem:
            self._log(f"{self.path}: good again, and served")
        self.problem = problem

    def _replace(self) -> str | None:
        """What went wrong, if anything."""
        try:
            if self._loaded and self._seen == self._loaded.store.stamp:
                return None
            if self._loaded and os.path.isfile(self.path) and os.path.getsize(self.path) > _LARGE_BYTES:
                describe_store(self.path)  # Checks every byte, and keeps none.
                self._release()
            loaded = LoadedStore(self.path)
            loaded.searcher.warm()
            self._loaded, self._seen = loaded, loaded.store.stamp
        except ChordtoolError as error:
            return str(error)
        except Exception as error:  # Out of memory, say: no reason to stop serving.
            return f"{self.path}: cannot be loaded: {error!r}"
        finally:
            _return_memory()
        return None

    def _release(self) -> None:
        old, self._loaded = weakref.ref(self._loaded), None
        deadline = time.monotonic() + _RELEASE_SECONDS
        while old() and time.monotonic() < deadline:
            time.sleep(0.01)
        _return_memory()


def _return_memory() -> None:
    """glibc keeps freed memory unless it is asked for it."""
    gc.collect()
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
