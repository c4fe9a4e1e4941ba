import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest

from chordtool.errors import ChordtoolError
from chordtool.workers import process as worker
from chordtool.workers.pool import ordered_map

run = partial(ordered_map, eval, jobs=2)  # Each item is an expression, as workers cannot import a test.
SLEEP = "__import__('time').sleep"
CRASH = "__import__('ctypes').string_at(0)"


def test_results_keep_their_order_and_are_also_shown_early(tmp_path):
    def note(result):
        early.append(result)
        if result == 3:
            flag.touch()

    early, flag = [], tmp_path / "flag"
    waits = f"any({SLEEP}(0.01) for _ in iter(lambda: __import__('os').path.exists('{flag}'), True)) + 1"
    assert list(run([waits, "2", "3"], on_done=note)) == [1, 2, 3]
    assert early == [2, 3, 1]


def test_a_result_does_not_wait_for_the_next_item():
    def items():
        yield "1"
        assert delivered.wait(60)
        yield "2"

    delivered = threading.Event()
    assert [result for result in run(items()) if not delivered.set()] == [1, 2]


def test_a_crash_costs_only_its_item(capfd):
    results = run(["1", CRASH, "print('noise') or 3"], on_lost=lambda item, loss: (str(loss), loss.crashed))
    assert list(results) == [1, ("its worker crashed (Segmentation fault)", True), 3]
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ChordtoolError, match="crashed"):
        list(run([CRASH]))


def test_a_worker_that_is_killed_is_replaced():
    one = worker.Worker()
    os.kill(first := one.call(eval, "__import__('os').getpid()"), signal.SIGKILL)
    assert one.call(eval, "__import__('os').getpid()") != first
    one.stop()


def test_silence_is_a_hang_and_long_work_is_not(monkeypatch):
    one = worker.Worker()
    one.call(eval, "0")
    monkeypatch.setattr(worker, "PATIENCE", 4)
    three_hours = "__import__('sys').modules['chordtool.heartbeat'].send(3 * 3600)"
    assert one.call(eval, f"{three_hours} or {SLEEP}(4.5) or 'done'") == "done"
    with pytest.raises(worker.WorkerLost, match="hung"):
        one.call(eval, "sum(range(10**15))")


def test_an_error_comes_in_its_turn():
    results = run(["1", "1 / 0"])
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_items_done_here_start_no_process(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert list(ordered_map(abs, range(-2000, 0), here=lambda item: True)) == list(range(2000, 0, -1))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends at its next heartbeat")
def test_workers_die_with_a_killed_parent():
    items = ["__import__('os').getpid()", "sum(range(10**15))"]
    program = (
        f"from chordtool.workers.pool import *\nfor pid in ordered_map(eval, {items}, jobs=1): print(pid)"
    )
    with subprocess.Popen([sys.executable, "-uc", program], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 30
    with pytest.raises((psutil.NoSuchProcess, ProcessLookupError)):
        while time.monotonic() < deadline:
            if child.status() == psutil.STATUS_ZOMBIE:
                raise ProcessLookupError
            time.sleep(0.02)
