"""Finds the MIREX chord annotations, fetching just the folders needed if they are not on disk."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from chordtool.errors import ChordtoolError

SETS = ("Billboard2012", "Isophonics2009", "USPOP2002Chords")
TRUTHS = [f"2018/{name}/Ground-Truth" for name in SETS]
CHORDINOS = [f"2018/{name}/CM1" for name in SETS]
ESTIMATORS = {
    system: f"{year}/Billboard2012/{system}"
    for year, systems in {2018: ("FK2", "JLCX2", "SG1", "CM1"), 2014: ("KO1",), 2013: ("NG1", "SB8")}.items()
    for system in systems
}
_STALLED_SECONDS = 30


@dataclass(frozen=True)
class Repository:
    url: str
    commit: str


def ace_output(data: Path, downloads: Path, repository: Repository) -> Path:
    """The folder that holds the sets: in `data` if it is there, else fetched once into `downloads`."""
    if all((data / "ace-output" / folders[0]).is_dir() for folders in (TRUTHS, CHORDINOS)):
        return data / "ace-output"
    fetched = downloads / f"ace-output-{repository.commit}"
    if not fetched.is_dir():
        try:
            _fetch(repository, sorted({*TRUTHS, *CHORDINOS, *ESTIMATORS.values()}), fetched)
        except ChordtoolError as error:
            raise ChordtoolError(
                f"{data} lacks ace-output's Billboard2012, which could not be fetched"
                f" from {repository.url}: {error}"
            ) from None
    return fetched


def _fetch(repository: Repository, folders: list[str], target: Path) -> None:
    """The target appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        clone = Path(scratch, "clone")
        clone.mkdir()
        _git(clone, "init")
        _git(clone, "remote", "add", "--", "origin", repository.url)
        _git(clone, "sparse-checkout", "set", "--cone", *folders)
        _git(clone, "fetch", "--depth=1", "--filter=blob:none", "--", "origin", repository.commit)
        _git(clone, "checkout", "FETCH_HEAD")
        clone.rename(target)


def _git(folder: Path, *arguments: str) -> None:
    # Under a git hook these would point the commands at the user's own repository.
    inherited = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    environment |= {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": str(_STALLED_SECONDS),
    }
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise ChordtoolError("git is not installed") from None
    if done.returncode:
        raise ChordtoolError(done.stderr.strip().partition("\n")[0])
