"""One parallel map, for this machine's cores and for a cluster."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from chordtool.threads import core_count
from chordtool.workers.cluster import Cluster
from chordtool.workers.process import Worker, WorkerLost

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    lead: int = 256,
    here: Callable[[Item], bool] = lambda item: False,
    on_lost: Callable[[Item, WorkerLost], Result] | None = None,
    on_done: Callable[[Result], None] | None = None,
) -> Generator[Result, None, None]:
    """`function(item)` for each item, in order, as soon as each is known.

    Calls run in `jobs` processes, or on the cluster at `scheduler`, so they must pickle. Items that
    `here` picks run in this process. `on_lost` gives the result of an item whose worker crashed or
    hung. `on_done` is shown each worker's result at once, out of order, on another thread.
    Each worker may get `lead` items ahead of the result that is due.
    """
    workers: list[Worker | Cluster]
    if scheduler:
        cluster = Cluster(scheduler)
        workers = [cluster] * (jobs or cluster.width())
    else:
        jobs = jobs or core_count()
        workers = [Worker(slowdown=max(1, jobs / core_count())) for _ in range(jobs)]
    run = _Run(function, items, here, on_lost, on_done, lead * len(workers))
    try:
        for worker in workers:
            threading.Thread(target=run.drive, args=(worker,), daemon=True).start()
        while future := run.results.get():
            yield future.result()
            run.room.release()
    finally:
        run.ended = True
        run.room.release()
        for worker in set(workers):
            worker.abandon()


class _Run(Generic[Item, Result]):
    """A thread for each worker takes items in turn, so one that waits for input holds up no result."""

    def __init__(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        here: Callable[[Item], bool],
        on_lost: Callable[[Item, WorkerLost], Result] | None,
        on_done: Callable[[Result], None] | None,
        room: int,
    ) -> None:
        self._function, self._items, self._here = function, iter(items), here
        self._on_lost, self._on_done = on_lost, on_done
        self._turn = threading.Lock()
        self.results: SimpleQueue[Future[Result] | None] = SimpleQueue()
        self.room = threading.Semaphore(room)
        self.ended = False

    def drive(self, worker: Worker | Cluster) -> None:
        try:
            while taken := self._take():
                item, future = taken
                try:
                    future.set_result(self._call(worker, item))
                except Exception as error:
                    future.set_exception(error)
        finally:
            worker.stop()

    def _take(self) -> tuple[Item, Future[Result]] | None:
        """The next item for a worker. Those before it that need none are done on the way."""
        with self._turn:
            while not self.ended and self.room.acquire():
                future: Future[Any] = Future()
                try:
                    item = next(self._items)
                    if not self._here(item):
                        self.results.put(future)
                        return item, future
                    future.set_result(self._function(item))
                except StopIteration:
                    break
                except Exception as error:
                    future.set_exception(error)
                    self.ended = True
                self.results.put(future)
            self.ended = True
            self.results.put(None)
            return None

    def _call(self, worker: Worker | Cluster, item: Item) -> Result:
        try:
            result = worker.call(self._function, item)
        except WorkerLost as loss:
            if self._on_lost is None:
                raise
            return self._on_lost(item, loss)
        if self._on_done:
            self._on_done(result)
        return result
