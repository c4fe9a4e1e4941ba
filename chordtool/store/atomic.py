"""Replacing a file whole or not at all, one writer at a time. Readers take no lock."""

import errno
import fcntl
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


def _beside(path: str, suffix: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".{name}.{suffix}")


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Waits for other writers. The system frees the lock of one that is killed."""
    lock = _beside(path, "lock")
    while True:
        with open(os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not _still_names(lock, file.fileno()):  # Its last holder took it away.
                continue
            try:
                with suppress(FileNotFoundError):
                    os.unlink(_beside(path, "tmp"))  # A killed writer's.
                yield
                return
            finally:
                os.unlink(lock)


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
            os.fsync(descriptor)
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


def _sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network drives cannot.
            raise
    finally:
        os.close(descriptor)
