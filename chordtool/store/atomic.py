"""Replacing a file whole or not at all, one writer at a time. Readers take no lock."""

import errno
import fcntl
import io
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_UNREADABLE_LOCK_SECONDS = 120  # how long to wait for a lock that is closed to us to go away


def _beside(path: str, suffix: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".{name}.{suffix}")


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Waits for other writers. The system frees the lock of one that is killed."""
    lock = _beside(path, "lock")
    while True:
        with open(_open_lock(lock), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not _still_names(lock, file.fileno()):  # Its last holder took it away.
                continue
            try:
                with suppress(FileNotFoundError):
                    os.unlink(_beside(path, "tmp"))  # A killed writer's.
                yield
                return
            finally:
                with suppress(PermissionError):  # Another user's, in a sticky folder.
                    os.unlink(lock)


def _open_lock(lock: str) -> int:
    """A descriptor of the lock file, which is made if need be, and may be another user's."""
    deadline = time.monotonic() + _UNREADABLE_LOCK_SECONDS
    while True:
        with suppress(FileExistsError):
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            with suppress(OSError):
                os.fchmod(descriptor, 0o666)  # Whatever the umask, other writers must be able to open it.
            return descriptor
        for access in (os.O_RDWR, os.O_RDONLY):  # Only NFS needs the first.
            with suppress(PermissionError, FileNotFoundError):
                return os.open(lock, access | os.O_NOFOLLOW)
        if time.monotonic() > deadline:
            raise PermissionError(errno.EACCES, f"another user's lock {lock} cannot be opened")
        time.sleep(0.05)


def _still_names(path: str, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(descriptor))
    except FileNotFoundError:
        return False


def tidy(path: str) -> None:
    """Takes away what a killed writer left."""
    if os.path.exists(_beside(path, "lock")):
        with suppress(OSError), locked(path):
            pass


class _PatientFile(io.FileIO):
    """Keeps a failed write to itself until the end: HDF5 cannot close a file once one has failed."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        return 0 if self.error else super().truncate(size)


@contextmanager
def replacing(path: str) -> Iterator[io.FileIO]:
    """A file that takes the place and permissions of `path`, or of its link's target. Hold the lock."""
    target, temporary = os.path.realpath(path), _beside(path, "tmp")
    exists = os.path.exists(target)
    descriptor = os.open(temporary, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600 if exists else 0o666)
    try:
        with _PatientFile(descriptor, "r+") as file:
            if exists:
                _copy_permissions(target, temporary)
            yield file
            if file.error:
                raise file.error
            _sync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
        raise
    _sync_folder(os.path.dirname(target))


def _copy_permissions(old: str, new: str) -> None:
    status = os.stat(old)
    # Only root may give a file away, and some file systems have no permissions to set.
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copystat(old, new)


def _sync(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Not every file system there can do better."""
    if hasattr(fcntl, "F_FULLFSYNC"):
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _sync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network drives cannot.
            raise
    finally:
        os.close(descriptor)
