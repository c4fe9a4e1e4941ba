import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba

from chordtool import heartbeat, jit

KERNEL = """
from chordtool.jit import kernel
from chordtool.second.constants import ANSWER

@kernel
def answer():
    return ANSWER
"""


def test_the_cache_notices_damage_and_a_constant_in_another_folder(tmp_path):
    def answer():
        program = "from chordtool.first.kernel import answer; print(answer(), len(answer.stats.cache_hits))"
        env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        return subprocess.check_output([sys.executable, "-Bc", program], cwd=tmp_path, env=env).split()

    package = tmp_path / "chordtool"
    for folder in ("first", "second"):
        (package / folder).mkdir(parents=True)
    for name in ("__init__.py", "jit.py", "heartbeat.py"):
        shutil.copy(Path(jit.__file__).with_name(name), package)
    (package / "first/kernel.py").write_text(KERNEL)
    for value in (b"1", b"2"):
        (package / "second/constants.py").write_bytes(b"ANSWER = " + value)
        assert answer() == [value, b"0"]
    for pattern in ("*.nbc", "*.nbi"):
        [cached] = package.rglob(pattern)
        os.truncate(cached, cached.stat().st_size // 2)
        assert (answer(), answer()) == ([b"2", b"0"], [b"2", b"1"])


def test_compiling_sends_heartbeats(monkeypatch):
    received = []
    monkeypatch.setattr(heartbeat, "listeners", [received.append])
    numba.njit(lambda: 1)()
    assert len(received) > 10
