import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from chordtool.errors import ChordtoolError
from chordtool.experiments.reproduction.datasets import CHORDINOS, ESTIMATORS, TRUTHS, Repository, ace_output
from chordtool.experiments.reproduction.parameters import mean_p
from chordtool.experiments.reproduction.workspace import Workspace
from fixtures.annotated import made_up_songs, write_labs


@pytest.fixture
def repository(tmp_path):
    """A local stand-in for the public one, with a folder that is not needed and a later commit."""
    folder = tmp_path / "upstream"
    mistakes = (
        {ESTIMATORS["SB8"]: 1, "2010/unused": 0} | dict.fromkeys(TRUTHS, 0) | dict.fromkeys(CHORDINOS, 0.2)
    )
    for name, share in mistakes.items():
        write_labs(folder / name, made_up_songs(8, share))

    def git(*arguments):
        author = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]
        return subprocess.run(
            ["git", *author, *arguments], cwd=folder, check=True, capture_output=True, text=True
        )

    git("init")
    git("config", "uploadpack.allowFilter", "true")
    git("add", ".")
    git("commit", "-m", "Pinned")
    commit = git("rev-parse", "HEAD").stdout.strip()
    git("rm", "-r", "2018")
    git("commit", "-m", "Later")
    return Repository(folder.as_uri(), commit)


def reproduce(tmp_path, repository):
    options = [f"--out={tmp_path}/out", f"--repository={repository.url}", f"--commit={repository.commit}"]
    return subprocess.run(
        [sys.executable, "-m", "chordtool.cli.reproduce", "--quick", *options],
        env=os.environ | {"CHORDTOOL_DATA": str(tmp_path / "absent")},
        capture_output=True,
        text=True,
    )


def test_a_report_from_fetched_data_says_what_it_lacks_and_is_not_redone(tmp_path, repository):
    first, out = reproduce(tmp_path, repository), tmp_path / "out"
    assert (first.returncode, first.stderr) == (0, "")
    report = (out / "report.md").read_text()
    for expected in (
        "| FCC, ours | 8 |",
        "| all three sets | 24 |",
        "SB8 (negative",
        "- Hanna's Table 2: there is no",
    ):
        assert expected in report
    assert {path.stem for path in out.glob("*.png")} == {"annealing", "ranks", "estimators"}
    assert not list(out.glob("data/*/2010"))

    (tmp_path / "upstream").rename(tmp_path / "gone")
    second = reproduce(tmp_path, repository)
    assert "Running" in first.stdout and "Running" not in second.stdout
    assert (second.returncode, (out / "report.md").read_text()) == (0, report)


def test_with_no_data_and_no_repository_it_says_so(tmp_path):
    done = reproduce(tmp_path, Repository((tmp_path / "nowhere").as_uri(), "0" * 40))
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "CHORDTOOL_DATA" in done.stderr and "could not be fetched" in done.stderr


def test_a_failed_fetch_leaves_nothing_behind(tmp_path, repository):
    with pytest.raises(ChordtoolError, match="could not be fetched"):
        ace_output(tmp_path / "absent", tmp_path / "downloads", Repository(repository.url, "1" * 40))
    assert not list((tmp_path / "downloads").iterdir())


def test_a_step_is_redone_for_other_data_and_for_a_full_run(tmp_path):
    source, results = write_labs(tmp_path / "songs", made_up_songs(1)), iter(range(9))

    def step(quick):
        work = Workspace(tmp_path / "out", quick, lambda *_: nullcontext())
        return work.step("count", [source], results.__next__)

    assert [step(True), step(True), step(False)] == [0, 0, 1]
    (source / "000.lab").write_text("0 1 C")
    assert step(False) == 2


def test_mean_p_is_over_the_iterations_that_tried_such_values():
    history = [{"gap_open": gap, "p": p} for gap, p in ((0, 0.5), (3, 0.2), (0, 0.7), (0, None))]
    assert mean_p(history, {"gap_open": [0]}) == pytest.approx(0.6)
    assert mean_p(history, {"gap_open": [9]}) is None
