import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from chordtool.workers.pool import ordered_map
from fixtures.annotated import made_up_songs, write_labs
from fixtures.synthesis import write_song

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address, and its two workers' processes."""
    with ExitStack() as stack:

        def start(program, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
            options = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL, cwd=tmp_path)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        found_in = f"--scheduler-file={tmp_path}/scheduler.json"
        start("scheduler", "--port=0", found_in)
        options = [found_in, "--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}"]
        workers = [start("worker", *options) for _ in range(2)]
        with distributed.Client(scheduler_file=f"{tmp_path}/scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, workers


def test_a_cluster_gives_the_local_output_though_a_worker_is_killed(cluster, chordtool, tmp_path):
    (address, workers), music = cluster, tmp_path / "music"
    music.mkdir()
    write_song(music / "z.wav", ["Am", "F"])
    (music / "bad.wav").write_text("not audio")
    for number in range(60):
        (music / f"{number}.lab").write_text(f"0 {number + 1} C\n")

    items = ["__import__('time').sleep(0.2) or __import__('os').getppid()"] * 6
    assert set(ordered_map(eval, items, scheduler=address)) == {worker.pid for worker in workers}
    crash = ["__import__('ctypes').string_at(0)", "2"]
    assert list(ordered_map(eval, crash, scheduler=address, on_lost=lambda *_: "lost")) == ["lost", 2]

    local = chordtool("extract", music, status=3)
    command = [sys.executable, "-m", "chordtool", "extract", music, f"--scheduler={address}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        first = run.stdout.readline()
        workers[0].kill()
        assert (first + run.stdout.read(), run.stderr.read(), run.wait()) == (local.stdout, local.stderr, 3)

    chordtool("index", tmp_path / "s.h5", music, f"--scheduler={address}", status=3)
    exported = chordtool("export", tmp_path / "s.h5").stdout
    assert list(map(json.loads, exported.splitlines())) == list(map(json.loads, local.stdout.splitlines()))

    write_labs(labs := tmp_path / "labs", made_up_songs(20))
    assert chordtool("fcc", labs, f"--scheduler={address}").stdout == chordtool("fcc", labs).stdout != ""


def test_a_malformed_address_gets_one_line(chordtool, tmp_path):
    done = chordtool("extract", tmp_path, "--scheduler=wrong://127.0.0.1", status=1)
    assert done.stderr.count("\n") == 1 and "wrong://127.0.0.1" in done.stderr
