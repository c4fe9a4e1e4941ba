"""Reproduce Freedman, Kohler and Tutschku (2015) and Hanna, Rocher and Robine (2009).

Run by `make reproduce`, or as `python -m chordtool.cli.reproduce`. Writes report.md and its figures.
The data is read from the folder that CHORDTOOL_DATA names (by default ../shared/data). If the MIREX
annotations are not there, they are fetched. Finished steps are not redone.

Usage:
  reproduce [options]

Options:
  --quick           Take about a minute, with short searches.
  --out=DIR         Where to write. [default: build/reproduce]
  --repository=URL  Where to fetch from. [default: https://github.com/ismir-mirex/ace-output]
  --commit=HASH     What to fetch. [default: be7f0e929d3452697f07a227cf1b533426eb2022]
  -h, --help        Show this text.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chordtool.cli.anneal import iteration_bar
from chordtool.cli.arguments import Arguments
from chordtool.cli.main import main
from chordtool.cli.output import printable
from chordtool.errors import UsageError


def run(arguments: Arguments) -> int:
    if not re.fullmatch("[0-9a-f]{40}", arguments["--commit"]):
        raise UsageError(f"--commit takes a full hash, not '{arguments['--commit']}'")
    from chordtool.experiments.reproduction.datasets import Repository
    from chordtool.experiments.reproduction.report import reproduce
    from chordtool.experiments.reproduction.workspace import Workspace

    work = Workspace(Path(arguments["--out"]), arguments["--quick"], _watch)
    data = Path(os.environ.get("CHORDTOOL_DATA") or "../shared/data")
    report = reproduce(work, data, Repository(arguments["--repository"], arguments["--commit"]))
    for reason in work.left_out:
        print(f"Left out: {printable(reason)}")
    print(f"The report is {printable(str(report))}")
    return 0


@contextmanager
def _watch(step: str, iterations: int | None) -> Iterator[Callable[[], object]]:
    print(f"Running: {step}", flush=True)
    with iteration_bar(step, iterations) as bar:
        yield bar.update


if __name__ == "__main__":
    main("reproduce")
