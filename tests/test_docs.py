import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from chordtool import limits

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def home(tmp_path):
    """The arguments that run a shell in a new user's home, whose music is the demo's."""
    subprocess.run([sys.executable, "-m", "fixtures.synthesis", tmp_path / "Music"], cwd=ROOT, check=True)
    path = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": {**os.environ, "HOME": str(tmp_path), "PATH": path, "COLUMNS": "96"}}


def test_the_readme_shows_real_output(home):
    examples = [
        part.split("\n", 1) for block in blocks("README.md", "console") for part in block.split("$ ")[1:]
    ]
    assert len(examples) >= 3
    for command, shown in examples:
        screen, terminal = pty.openpty()
        subprocess.run(["bash", "-c", command], stdout=terminal, check=True, **home)
        os.close(terminal)
        output = b""
        with open(screen, "rb", 0) as reader, suppress(OSError):
            while part := reader.read(4096):
                output += part
        assert output.decode().replace(str(home["cwd"]), "/home/me").split() == shown.split()


def test_the_cookbook_runs(home):
    script = "\n".join(blocks("docs/cookbook.md", "sh"))
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True, **home)
    assert (done.returncode, done.stderr) == (0, "")
    assert (home["cwd"] / "playlist.m3u").read_text().splitlines()[3:] == [
        f"{home['cwd']}/Music/four-chords.mp3"
    ]
    assert 'TITLE "Canon"' in (home["cwd"] / "tracks.txt").read_text()


def test_the_command_reference_is_the_help():
    written = subprocess.check_output([sys.executable, ROOT / "bin/write-reference"], text=True)
    assert written == (ROOT / "docs/commands.md").read_text(), "run 'make docs'"


def test_every_limit_is_stated():
    page = (ROOT / "docs/limits.md").read_text()
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            units = {"BYTES": f"{value // 2**20} MiB", "SECONDS": f"{value // 3600} hours"}
            assert units.get(name.rpartition("_")[2], f"{value:,}") in page, name


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
