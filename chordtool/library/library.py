"""A store to search, through its daemon if one is running and else in this process."""

import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from chordtool.daemon.client import Client, DaemonError
from chordtool.daemon.rendezvous import anchored, sockets_for
from chordtool.errors import ChordtoolError
from chordtool.search.questions import Questions
from chordtool.store.stamp import store_stamp

if TYPE_CHECKING:
    from chordtool.search.loaded import LoadedStore


class StoreError(ChordtoolError):
    """The store cannot be read, so no query will be answered."""


class Library(Questions):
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

    def _ask(self, name: str, body: Any = None) -> Any:
        if self._daemon and not self._still_current():
            for address in [self._socket] if self._socket else sockets_for(self.path):
                with suppress(DaemonError):
                    return Client(address, store=self.path)._ask(name, body)
        from chordtool.search.loaded import ANSWERS

        return ANSWERS[name](self._load(), body)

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
