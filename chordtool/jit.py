"""How every numba kernel is compiled: free of the GIL, and cached on disk where that is possible."""

import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from chordtool import heartbeat

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from chordtool\.([\w.]+) import", re.MULTILINE)


class _SharedCache(FunctionCache):
    """numba's cache, made safe for processes that fill it together, for a full disk and for damage."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only a kernel's own file, but kernels take in code and constants from others.
        sources = _with_imports(Path(function.__code__.co_filename))
        self._cache_file._source_stamp = sorted(_read_module(path)[0] for path in sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock

        with suppress(OSError), FileLock(os.path.join(self.cache_path, "kernels.lock")):
            super().save_overload(signature, compiled)


class _CompilerHeartbeat(event.Listener):
    """Reports each compiler pass as progress, so that a worker that compiles is not taken to have hung."""

    def on_start(self, started: Any) -> None:
        heartbeat.send()

    on_end = on_start


event.register("numba:run_pass", _CompilerHeartbeat())


@cache
def _with_imports(module: Path) -> set[Path]:
    """The module, and all of this package's that it imports, directly or not."""
    return {module}.union(*map(_with_imports, _read_module(module)[1]))


@cache
def _read_module(module: Path) -> tuple[int, list[Path]]:
    """The checksum of its source, and the modules of this package that it imports at its top."""
    text = module.read_bytes()
    imported = (_PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in _IMPORT.findall(text))
    return zlib.crc32(text), [path for path in imported if path.is_file()]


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
