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

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from chordtool.api.experiments import reproduce
from chordtool.cli.arguments import Arguments, keywords
from chordtool.cli.main import main
from chordtool.cli.output import printable
from chordtool.cli.reporter import Reporter
from chordtool.progress import Progress


def run(arguments: Arguments) -> int:
    report, left_out = reproduce(**keywords(arguments, "out", "quick", "repository", "commit"), watch=_watch)
    for reason in left_out:
        print(f"Left out: {printable(reason)}")
    print(f"The report is {printable(report)}")
    return 0


@contextmanager
def _watch(step: str, iterations: int | None) -> Iterator[Callable[[], object]]:
    print(f"Running: {step}", flush=True)
    with Reporter("step") as reporter:
        progress = Progress(reporter.progress)
        progress.found(iterations or 0)
        yield progress.done


if __name__ == "__main__":
    main("reproduce")
