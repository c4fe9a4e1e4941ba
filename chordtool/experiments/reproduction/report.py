"""Runs every part that there is data for, and writes the report."""

from pathlib import Path

from filelock import FileLock, Timeout

from chordtool.errors import ChordtoolError
from chordtool.experiments.reproduction import beyond, hanna
from chordtool.experiments.reproduction.datasets import Repository, ace_output
from chordtool.experiments.reproduction.freedman import Freedman
from chordtool.experiments.reproduction.markdown import literal
from chordtool.experiments.reproduction.workspace import Workspace

_QUICK = "**A quick run:** short searches and a sample of the MIDI files. Do not quote its figures."


def reproduce(work: Workspace, data: Path, repository: Repository) -> Path:
    """The report's path. `work.left_out` then says what it lacks."""
    work.folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work.folder / ".lock", blocking=False):
            sections = [*_freedman(work, data, repository), *hanna.sections(work, data)]
    except Timeout:
        raise ChordtoolError(f"{work.folder}: another reproduction is running there") from None
    work.left_out = list(dict.fromkeys(work.left_out))
    if not sections:
        raise ChordtoolError(f"nothing can be reproduced; set CHORDTOOL_DATA. {work.left_out[0]}")
    if work.left_out:
        sections += ["## Left out", "\n".join(f"- {literal(reason)}" for reason in work.left_out)]
    path = work.folder / "report.md"
    blocks = ["# Two papers, reproduced by chordtool", *[_QUICK] * work.quick, *sections]
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8", errors="backslashreplace")
    return path


def _freedman(work: Workspace, data: Path, repository: Repository) -> list[str]:
    try:
        folder = ace_output(data, work.folder / "data", repository)
    except ChordtoolError as error:
        work.left_out.append(f"Freedman's experiments: {error}")
        return []
    freedman = Freedman(work, folder)
    return [*freedman.sections(), *beyond.sections(work, freedman, folder, data / "billboard")]
