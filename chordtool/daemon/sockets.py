"""A daemon's listening sockets: claimed, made known to clients, and taken away again."""

import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from chordtool.daemon.rendezvous import anchored, is_private, short_name, socket_folder, store_names
from chordtool.errors import ChordtoolError

BACKLOG = 1024


class LocalSocket:
    """A daemon's Unix socket and the links to it. Programs that clean /tmp may delete either."""

    def __init__(self, store: str, given_path: str | None, url: str | None) -> None:
        self._store, self._given_path, self._url = store, given_path, url
        self._store_names = set(store_names(store))
        self._names = ExitStack()
        self._bind()

    def advertise(self) -> None:
        """Links to the socket under each of the store's names, where that is possible."""
        for name in self._store_names:
            if os.path.dirname(self.path) == socket_folder() and os.path.basename(self.path).startswith(name):
                continue
            with suppress(OSError, ChordtoolError):  # `query --socket` needs no link.
                link = _entry(name, target := anchored(self.path))
                if not os.path.islink(link):
                    os.symlink(target, link)
                if link not in self._links:
                    self._links.add(link)
                    self._names.callback(_remove, link)

    def restore(self) -> bool:
        """Puts back whatever was deleted. Returns whether there is a new `listener`."""
        if is_deleted := not os.path.lexists(self.path):
            self.withdraw()
            self._bind()
        self.advertise()
        return is_deleted

    def withdraw(self) -> None:
        self._names.close()

    def close(self) -> None:
        self.withdraw()
        self.listener.close()

    def _bind(self) -> None:
        self.path = self._given_path or default_socket(self._store, beside=self._url)
        self._links: set[str] = set()
        with ExitStack() as on_failure:
            listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            self._names.enter_context(bound(listener, self.path))
            on_failure.pop_all()
        self.listener = listener


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def default_socket(store: str, beside: str | None = None) -> str:
    """The store's socket in this user's folder, or a further one for a daemon that listens elsewhere."""
    return _entry(store_names(store)[0], beside)


def _entry(name: str, beside: str | None) -> str:
    folder = socket_folder()
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    if not is_private(folder):
        raise ChordtoolError(f"{folder} is not a folder that is yours alone: remove it, or give --socket")
    return os.path.join(folder, f"{name}.sock" if beside is None else f"{name}.{short_name(beside)}.sock")


@contextmanager
def bound(listener: socket.socket, path: str) -> Iterator[None]:
    """Listens where only this user can connect. A dead daemon's socket is replaced; nothing else is."""
    try:
        with _folder_locked(os.path.dirname(path) or "."):
            _clear(path)
            previous = os.umask(0o177)
            try:
                listener.bind(path)
            finally:
                os.umask(previous)
            listener.listen(BACKLOG)
    except OSError as error:
        raise ChordtoolError(f"{path}: cannot listen there: {error.strerror or error}") from None
    with _removed_afterwards(path):
        yield


def tcp_listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:  # The second is for a name that no host could have.
        cause = getattr(error, "strerror", None) or str(error)
        raise ChordtoolError(f"cannot listen on {host}:{port}: {cause.partition(' (')[0]}") from None


@contextmanager
def _folder_locked(folder: str) -> Iterator[None]:
    """Or two daemons that start together could both replace one dead socket."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _clear(path: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise ChordtoolError(f"{path}: is there already, and is not a socket")
    with socket.socket(socket.AF_UNIX) as probe, suppress(BlockingIOError):
        probe.setblocking(False)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
            return
    raise ChordtoolError(f"{path}: a daemon is already running on this socket")


@contextmanager
def _removed_afterwards(path: str) -> Iterator[None]:
    """Unless something else has taken its place by then."""
    ours = os.lstat(path)
    try:
        yield
    finally:
        with suppress(OSError):
            if os.path.samestat(os.lstat(path), ours):
                os.unlink(path)
