"""How every numba kernel is compiled: free of the GIL, and cached on disk where that is possible."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _SharedCache(FunctionCache):
    """numba's cache, made safe for processes that fill it together, and for a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only a kernel's own file, but kernels take in code from the files beside it.
        self._cache_file._source_stamp = _folder_stamp(os.path.dirname(function.__code__.co_filename))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock

        with suppress(OSError), FileLock(os.path.join(self.cache_path, "kernels.lock")):
            super().save_overload(signature, compiled)


@cache
def _folder_stamp(folder: str) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(folder).glob("*.py"))))


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`@kernel` or `@kernel(fastmath=True)`, in place of `numba.njit`."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled._cache = _SharedCache(function)
    return compiled


def cache_folder() -> str | None:
    """Where this package's kernels are cached, or None if nowhere is writable."""
    try:
        return _SharedCache(cache_folder).cache_path
    except RuntimeError:
        return None
