"""What a search derives from the songs is built at first use, once, however many threads ask."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

Built = TypeVar("Built")


class Derived(Generic[Built]):
    """Keeps what was built for the last few different arguments, or keys."""

    def __init__(self, build: Callable[..., Built], kept: int = 1) -> None:
        self._build, self._most = build, kept
        self._lock = Lock()
        self._kept: dict[Hashable, Built] = {}

    def get(self, *arguments: Any, key: Hashable = None) -> Built:
        key = key or arguments
        with self._lock:
            built = self._kept.pop(key) if key in self._kept else None
            while len(self._kept) >= self._most:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = self._build(*arguments) if built is None else built
            return self._kept[key]
