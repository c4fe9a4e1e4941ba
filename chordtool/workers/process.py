"""A process that runs calls which may crash or hang, and the end of it that its owner holds."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from chordtool import heartbeat
from chordtool.errors import ChordtoolError

PATIENCE = 90.0  # seconds without a heartbeat, after which a worker has hung
_PATIENCE_PER_SECOND_OF_MUSIC = 0.1  # Chordino is silent while it analyses all that it was fed.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_FAULTS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE)
_PR_SET_PDEATHSIG = 1


class WorkerLost(ChordtoolError):
    """`crashed` tells a fault in the call from a cause that may pass, such as a stalled drive."""

    def __init__(self, cause: str, crashed: bool = False) -> None:
        super().__init__(cause)
        self.crashed = crashed


class Worker:
    """Started when first called, and again after a loss. It dies with the thread that called it.

    It is a new interpreter, not a fork, so it is safe beside threads and inside a Dask worker.
    """

    def __init__(self, slowdown: float = 1) -> None:
        self._slowdown = slowdown  # how many workers share a core
        self._process: subprocess.Popen[bytes] | None = None
        self._abandoned = False

    def call(self, function: Callable[[Any], Any], item: Any) -> Any:
        request = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
        for _ in range(2):  # The first death may be no fault of this item's.
            if self._abandoned:
                raise WorkerLost("its worker was stopped")
            if self._process is None:
                self._start()
            try:
                self._connection.send_bytes(request)
                kind, value = self._answer()
            except (EOFError, OSError):
                status = self.stop()
                continue
            if kind == "error":
                raise value
            return value
        how = signal.strsignal(-status) if status < 0 else f"exit code {status}"
        raise WorkerLost(f"its worker crashed ({how})", crashed=-status in _FAULTS)

    def stop(self) -> int:
        """Ends the process, and gives its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        self._connection.close()
        process.kill()
        with suppress(subprocess.TimeoutExpired):  # One that waits on a dead drive cannot be killed.
            process.wait(5)
        return process.returncode or 0

    def abandon(self) -> None:
        """Ends the call under way, from another thread."""
        self._abandoned = True
        if process := self._process:
            process.kill()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve({os.getpid()})"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def _answer(self) -> tuple[str, Any]:
        # Seconds are counted, not read off a clock, so that Ctrl-Z or a laptop's sleep is no hang.
        silence, patience = 0, PATIENCE
        while silence < patience * self._slowdown:
            if not self._connection.poll(1):
                silence += 1
                continue
            kind, value = self._connection.recv()
            if kind != "heartbeat":
                return kind, value
            silence, patience = 0, PATIENCE + value * _PATIENCE_PER_SECOND_OF_MUSIC
        self.stop()
        raise WorkerLost(f"its worker hung, and was stopped after {silence} s without progress")


class _HeartbeatSender:
    """Passes heartbeats on, but only those that tell the owner something."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._time, self._music = connection, time.monotonic(), 0.0

    def __call__(self, music: float) -> None:
        if time.monotonic() > self._time + 0.5 or music > self._music + 60:
            self._time, self._music = time.monotonic(), max(music, self._music)
            self._connection.send(("heartbeat", self._music))


def serve(owner: int) -> None:
    """The worker's main loop. Its standard input is a socket, which carries both ways."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # Elsewhere it ends at its next heartbeat or answer.
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    connection = Connection(0)
    while os.getppid() == owner:
        request = connection.recv_bytes()
        heartbeat.listeners[:] = [_HeartbeatSender(connection)]
        try:
            function, item = pickle.loads(request)
            connection.send(("result", function(item)))
        except Exception as error:
            connection.send(("error", error))
