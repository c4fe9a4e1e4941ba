"""A daemon's client. It needs only the standard library, and may be shared between threads."""

import json
import os
import socket
import struct
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from chordtool.daemon.rendezvous import version_tag
from chordtool.errors import ChordtoolError, UsageError
from chordtool.search.questions import Questions
from chordtool.store.stamp import store_stamp

_VERDICTS = {400: UsageError, 422: ChordtoolError}  # on the query, as a local search would give them


class DaemonError(ChordtoolError):
    """The daemon gave no answer that can be used."""


class Client(Questions):
    """`address` is a socket's path, or a host and port, which need the `token`.

    With `store`, only answers from the present version of that file, by this version of chordtool,
    are taken. A search may take as long as it needs, but a daemon that shows no sign of life for
    `timeout` seconds is given up.
    """

    def __init__(
        self,
        address: str | os.PathLike[str] | tuple[str, int],
        *,
        token: str | None = None,
        store: str | os.PathLike[str] | None = None,
        timeout: float = 3.0,
    ) -> None:
        self._address = address if isinstance(address, tuple) else os.fspath(address)
        self._headers = {"Content-Type": "application/json"}
        if token is not None:
            self._headers["Authorization"] = f"Bearer {token}"
        self._store, self._timeout = store and os.fspath(store), timeout

    def health(self) -> dict[str, Any]:
        return self._ask("health")

    def _ask(self, name: str, body: Any = None) -> Any:
        try:
            status, answer = self._checked_exchange(f"/{name}", body)
            record = json.loads(answer)
            if status == 200:
                return record
            raise _VERDICTS.get(status, DaemonError)(record["error"])
        except (OSError, HTTPException, ValueError, KeyError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DaemonError(f"no answer from a daemon at {self._address}: {cause}") from None

    def _checked_exchange(self, path: str, body: Any) -> tuple[int, bytes]:
        while True:
            before = self._wanted_tag(path)
            status, tag, answer = self._exchange(path, body)
            after = self._wanted_tag(path)
            if before is None or tag in (before, after) or status not in (200, *_VERDICTS):
                return status, answer
            if before == after:  # Or else the answer may be from a version in between.
                raise DaemonError(f"the daemon at {self._address} does not serve {self._store} as it is now")

    def _wanted_tag(self, path: str) -> str | None:
        return version_tag(store_stamp(self._store)) if self._store and path != "/health" else None

    def _exchange(self, path: str, body: Any) -> tuple[int, str | None, bytes]:
        with closing(HTTPConnection("localhost")) as connection:
            connection.sock = self._connect()
            if body is None:
                connection.request("GET", path, headers=self._headers)
            else:
                connection.request("POST", path, json.dumps(body).encode(), self._headers)
            while path != "/health" and not _has_spoken(connection.sock):
                self._exchange("/health", None)
            with connection.getresponse() as response:
                return response.status, response.getheader("ETag"), response.read()

    def _connect(self) -> socket.socket:
        if isinstance(self._address, tuple):
            connection = socket.create_connection(self._address, self._timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return connection
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(self._timeout)
            connection.connect(self._address)
            if not os.stat(self._address).st_uid == _peer_user(connection) == os.geteuid():
                raise DaemonError(f"{self._address}: the socket is another user's")
        except BaseException:
            connection.close()
            raise
        return connection


def _has_spoken(connection: socket.socket) -> bool:
    try:
        connection.recv(1, socket.MSG_PEEK)
    except TimeoutError:
        return False
    return True


def _peer_user(connection: socket.socket) -> int:
    """Who is listening, where the system tells. Elsewhere the socket's owner has to do."""
    if not hasattr(socket, "SO_PEERCRED"):
        return os.geteuid()
    credentials = struct.Struct("iII")  # process, user, group
    return credentials.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))[
        1
    ]
