"""Spreads calls to kernels, which release the GIL, over the cores.

Plain threads rather than numba's `parallel`, which cannot be forked after or called from two threads.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    return int(os.environ.get("NUMBA_NUM_THREADS") or core_count())


def map_threads(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """`work` on each piece, in order. Each call has its own threads, so a long job blocks no other."""
    threads = min(thread_count(), len(pieces))
    if threads <= 1:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))


def map_ranges(work: Callable[[int, int], Result], count: int, size: int) -> list[Result]:
    """`work(start, stop)` over `range(count)`, `size` at a time."""
    return map_threads(lambda start: work(start, min(start + size, count)), range(0, count, size))
