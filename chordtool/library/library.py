"""A store to search, through its daemon if one is running and else in this process."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from chordtool.daemon.client import Client, DaemonError
from chordtool.daemon.rendezvous import anchored, sockets_for
from chordtool.errors import ChordtoolError
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.song import Song
from chordtool.store.stamp import store_stamp

if TYPE_CHECKING:
    from chordtool.search.loaded import LoadedStore

Answer = TypeVar("Answer")


class StoreError(ChordtoolError):
    """The store cannot be read, so no query will be answered."""


class Library:
    """Always answers from the file as it is now, and reads it again only when it has changed.

    `socket` is where to look for the daemon; by default it is sought. May be shared between threads.
    """

    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        daemon: bool = True,
        socket: str | os.PathLike[str] | None = None,
    ) -> None:
        self.path = anchored(os.fspath(store))
        self._daemon, self._socket = daemon, socket
        self._loaded: LoadedStore | None = None
        self._loading = threading.Lock()

    def search(self, query: Query) -> list[Hit]:
        checked = Query.from_record(query.record())  # As a daemon would: the kernels trust a song's times.
        return self._ask(lambda source: source.search(checked))

    def song(self, song_id: str) -> Song | None:
        return self._ask(lambda source: source.song(song_id))

    def info(self) -> dict[str, Any]:
        return self._ask(lambda source: source.info())

    def _ask(self, question: "Callable[[Client | LoadedStore], Answer]") -> Answer:
        if self._daemon and not self._still_current():
            for address in [self._socket] if self._socket else sockets_for(self.path):
                with suppress(DaemonError):
                    return question(Client(address, store=self.path))
        return question(self._load())

    def _still_current(self) -> "LoadedStore | None":
        loaded = self._loaded
        if loaded is None:
            return None
        with suppress(OSError):
            if loaded.store.stamp == store_stamp(self.path):
                return loaded
        self._loaded = None
        return None

    def _load(self) -> "LoadedStore":
        from chordtool.search.loaded import LoadedStore

        with self._loading:
            try:
                loaded = self._loaded = self._still_current() or LoadedStore(self.path)
            except ChordtoolError as error:
                raise StoreError(str(error)) from None
            return loaded
