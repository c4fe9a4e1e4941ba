"""Workers on a Dask cluster. Each Dask thread owns a `Worker`, so a crash costs Dask nothing."""

import logging
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any
from uuid import uuid4

from chordtool import __version__
from chordtool.errors import ChordtoolError
from chordtool.workers.process import Worker, WorkerLost

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 120
_owned = threading.local()


class Cluster:
    """Has the methods of a `Worker`, and takes calls from many threads at once."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.comm import get_address_host_port
        except ImportError:
            raise ChordtoolError("--scheduler needs Dask: pip install 'chordtool[cluster]'") from None
        # What matters is raised; the rest would be noise on standard error.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).handlers[:] = [logging.NullHandler()]
        warnings.filterwarnings("ignore", module="distributed")
        self._address = address
        try:
            get_address_host_port(address)  # A client given a malformed one hangs as it is cleared away.
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ChordtoolError(f"no Dask scheduler answers at {address}: {error}") from None

    def width(self) -> int:
        """How many calls to keep under way: enough to hide the network, and to occupy late joiners."""
        return max(32, 2 * sum(self._client.nthreads().values()))

    def call(self, function: Callable[[Any], Any], item: Any) -> Any:
        from distributed import KilledWorker

        try:
            # One opaque argument: Dask looks into tuples and lists, and rebuilds them.
            future = self._client.submit(_Call(function, item), key=f"chordtool-{uuid4().hex}")
            result, error = self._result(future)
        except KilledWorker:
            raise WorkerLost("the cluster lost every worker that tried it") from None
        except ChordtoolError:
            raise
        except (Exception, CancelledError) as failure:
            cause = str(failure).partition("\n")[0] or type(failure).__name__
            raise ChordtoolError(f"the cluster at {self._address} failed: {cause}") from None
        if error:
            raise error
        return result

    def stop(self) -> None:
        """The connection is shared, and outlives any one thread."""

    def abandon(self) -> None:
        self._client.close()

    def _result(self, future: Any) -> Any:
        deserted = False
        while True:
            try:
                return future.result(_WAIT_FOR_WORKERS_SECONDS / 2)
            except TimeoutError:
                was_deserted, deserted = deserted, not self._client.nthreads()
                if deserted and was_deserted:
                    raise ChordtoolError(f"the cluster at {self._address} has no workers") from None


class _Call:
    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self._function, self._item, self._version = function, item, __version__

    def __call__(self) -> tuple[Any, Exception | None]:
        """An error is returned, not raised, to tell it from Dask's own."""
        if self._version != __version__:
            return None, ChordtoolError(f"a Dask worker has chordtool {__version__}, not {self._version}")
        if not hasattr(_owned, "worker"):
            _owned.worker = Worker()
        try:
            return _owned.worker.call(self._function, self._item), None
        except Exception as error:
            return None, error
