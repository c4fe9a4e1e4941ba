import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def data():
    """The public data sets, which are not part of the repository."""
    folder = ROOT / os.environ.get("CHORDTOOL_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip("CHORDTOOL_DATA is absent")
    return folder.resolve()


@pytest.fixture(scope="session")
def chordtool():
    """Runs the real command, and checks its exit code and that it ended without a traceback."""

    def run(*arguments, input="", status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "chordtool", *map(str, arguments)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            env={**os.environ, **(env or {})},
            timeout=300,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        assert status != 0 or done.stderr == ""
        return done

    return run
