"""The program away from its checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from fixtures.synthesis import write_song

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "chordtool", folder / "chordtool", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"],
    ):
        subprocess.run(["git", *step], cwd=folder, check=True, capture_output=True)
    return folder


def install(source, folder):
    subprocess.run(
        [*PIP, "install", "--no-deps", "--no-build-isolation", f"--target={folder}", source], check=True
    )

    def run(*arguments, **environment):
        # -S leaves out this environment's path entry for the checkout.
        path = os.pathsep.join([str(folder), sysconfig.get_path("purelib")])
        command = [sys.executable, "-S", folder / "bin" / "chordtool", *arguments]
        environment = {"PYTHONPATH": path, **environment}
        done = subprocess.run(command, env=environment, cwd=folder.parent, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_a_wheel_does_the_main_job_with_no_plugin_and_nowhere_to_write(repository, tmp_path):
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, repository], check=True
    )
    run = install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    # Files in the place of folders stop even root from writing a cache.
    for cache in list((tmp_path / "site").rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    bare = {"HOME": os.devnull, "VAMP_PATH": str(tmp_path / "none")}
    write_song(tmp_path / "song.wav", ["Bm", "G", "D", "A"] * 2)
    run("index", "music.h5", "song.wav", "--jobs=1", **bare)
    _, name, _, transpose, *_ = run("query", "music.h5", "Am F C G", **bare).split("\t")
    assert (name, transpose) == (str(tmp_path / "song.wav"), "2")
    assert (tmp_path / "site/chordtool/search/versions/model.json").is_file()


def test_a_git_url_installs(repository, tmp_path):
    run = install(f"git+{repository.as_uri()}", tmp_path / "site")
    (tmp_path / "song.lab").write_text("0 2 C:maj9\n")
    assert '"C:maj"' in run("simplify", "--alphabet=triads", "song.lab")
