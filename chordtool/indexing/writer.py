"""Applies steps to a store, and commits them at intervals and at the end, however that comes."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chordtool.errors import ChordtoolError
from chordtool.indexing.batch import Batch, check_engine
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.plan import Step
from chordtool.store.atomic import tidy
from chordtool.store.contents import FORMAT_VERSION, Store
from chordtool.store.file import read_store, save_store, writing
from chordtool.store.stamp import store_stamp
from chordtool.store.upgrade import upgraded

CHECKPOINT_SECONDS = 30.0


class Writer:
    """A context manager, safe to use from several threads. In a dry run it commits only in memory."""

    def __init__(self, path: str, must_exist: bool, dry_run: bool) -> None:
        self._path, self._dry_run = path, dry_run
        if not must_exist and not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise ChordtoolError(f"{path}: cannot be written: its folder does not exist")
        self._store = upgraded(read_store(path)) if must_exist or os.path.exists(path) else Store.of()
        self.engine = self._store.settings.engine
        self._batch, self._is_rescan = Batch(), False
        self._planned_at, self._own_commits = self._store.settings.commits, list[int]()
        self._lock = threading.RLock()
        self._ended = threading.Event()
        # Signals interrupt only the main thread, so commits run on another, and are never cut short.
        self._committer = ThreadPoolExecutor(1)
        self._failure: Exception | None = None

    def __enter__(self) -> "Writer":
        if not self._dry_run:
            tidy(self._path)
            threading.Thread(target=self._checkpoint_regularly, daemon=True).start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._ended.set()
        with self._committer:
            self._committer.submit(self._commit).result()

    def catalogue(self, for_rescan: bool) -> Catalogue:
        """The store with all steps so far, to plan the next ones from.

        A rescan leaves alone each song that another writer stores from now on.
        """
        self._committer.submit(self._commit).result()
        with self._lock:
            self._planned_at, self._is_rescan = self._store.settings.commits, for_rescan
            return Catalogue(self._store)

    def apply(self, step: Step) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            if step.engine and step.engine != self.engine:
                self.use_engine(step.engine)
            self._batch.add(step)

    def use_engine(self, engine: str, on_purpose: bool = False) -> None:
        """The commit checks again, as another writer may have changed the store's."""
        with self._lock:
            if on_purpose:
                self._batch.former_engine = self.engine
            else:
                check_engine(self.engine, engine)
            self.engine = self._batch.engine = engine

    def upgrade(self) -> None:
        """Writes a store of an earlier format anew, even if nothing else has changed."""
        if self._store.format_version != FORMAT_VERSION:
            self._committer.submit(self._commit, always=True).result()

    def _commit(self, always: bool = False) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            if not (self._batch or always):
                return
            try:
                if self._dry_run:
                    self._store = self._applied()
                else:
                    with writing(self._path):
                        self._reread()
                        self._store = save_store(self._path, self._applied())
            except Exception as error:
                self._failure = error
                raise
            self._own_commits.append(self._store.settings.commits)
            self._batch = Batch()

    def _reread(self) -> None:
        if not os.path.exists(self._path):
            self._store = Store.of()
        elif store_stamp(self._path) != self._store.stamp:
            self._store = upgraded(read_store(self._path))

    def _applied(self) -> Store:
        commits = self._store.origins["commit"]
        theirs = Catalogue(self._store).songs_where(
            (commits > self._planned_at) & ~np.isin(commits, self._own_commits)
        )
        edited = {song_id for song_id, origin in theirs.items() if origin.is_edited}
        return self._batch.applied_to(self._store, theirs.keys() if self._is_rescan else set(), edited)

    def _checkpoint_regularly(self) -> None:
        """By the clock, not as songs come: the next one may be a long time coming."""
        while not self._ended.wait(CHECKPOINT_SECONDS):
            try:
                self._committer.submit(self._commit).result()
            except Exception:  # The next step raises it.
                return
