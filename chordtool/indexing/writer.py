"""Gathers changes to a store, and commits them at intervals and at the end, however that comes."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.extract.files import is_recording
from chordtool.indexing.changes import Changes, check_engine
from chordtool.song import Song
from chordtool.store.file import Store, change_store, empty_store, read_store
from chordtool.store.settings import Settings

CHECKPOINT_SECONDS = 30.0


class Writer:
    """A context manager, safe to use from several threads."""

    def __init__(self, path: str, must_exist: bool = False) -> None:
        self.path = path
        if not must_exist and not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise ChordtoolError(f"{path}: cannot be written: its folder does not exist")
        self._seen = read_store(path, chords=False) if must_exist else None
        first = self.store()
        self.engine, self._stamp = first.engine, first.stamp
        self._overtaken = False
        self._changes = Changes()
        self.lock = threading.RLock()
        self._ended = threading.Event()
        # Signals interrupt only the main thread, so commits run on another, and are never cut short.
        self._committer = ThreadPoolExecutor(1)
        self._failure: Exception | None = None

    def __enter__(self) -> "Writer":
        threading.Thread(target=self._checkpoint_regularly, daemon=True).start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._ended.set()
        with self._committer:
            self.commit()

    def store(self) -> Store:
        """The store, without its chords, as it was at the start or after the last commit."""
        seen = self._seen or (read_store(self.path, chords=False) if os.path.exists(self.path) else None)
        self._seen = seen
        return seen or empty_store()

    @property
    def changes(self) -> Changes:
        """Hold `lock` to use them. What is changed in one holding is committed together."""
        if self._failure:
            raise self._failure
        return self._changes

    def add(self, song: Song) -> None:
        engine = song.fields.get("engine")
        with self.lock:
            changes = self.changes
            if engine in ("chordino", "native") and engine != changes.engine and is_recording(song.id):
                self.use_engine(engine)
            changes.builder.add(song)

    def use_engine(self, engine: str, on_purpose: bool = False) -> None:
        """The commit checks again, as another writer may have changed the store's."""
        with self.lock:
            changes = self.changes
            if on_purpose:
                changes.former_engine = self.engine
            else:
                check_engine(self.engine, engine)
            self.engine = changes.engine = engine

    def commit(self) -> None:
        self._committer.submit(self._commit).result()

    def _commit(self) -> None:
        with self.lock:
            changes = self.changes
            if not changes:
                return
            try:
                self._stamp = change_store(self.path, self._apply)
            except Exception as error:
                self._failure = error
                raise
            self._changes, self._seen = Changes(), None

    def _apply(self, store: Store) -> tuple[Collection, Settings]:
        self._overtaken |= store.stamp != self._stamp
        return self._changes.applied_to(store, self._overtaken)

    def _checkpoint_regularly(self) -> None:
        """By the clock, not as songs come: the next one may be a long time coming."""
        while not self._ended.wait(CHECKPOINT_SECONDS):
            try:
                self.commit()
            except Exception:  # The next change raises it.
                return
