"""Search for the scoring that correlates best.

Usage:
  chordtool anneal --task=TASK [options] [--] TRUTH EXTRACTED

Simulated annealing over the distance (harte or tps), multiplier, subtractor, gap costs and
normalisation. Writes one JSON object: the best scoring, which can be given to other commands as a
scoring file, with its report and the iteration that found it.
"""

import os
import threading
from contextlib import AbstractContextManager
from typing import Any

from chordtool.cli.arguments import Arguments, choice, integer
from chordtool.cli.correlating import REPORT_TEXT, read_paired
from chordtool.cli.inputs import EXTRACTION_OPTIONS
from chordtool.cli.output import Skips, write_json
from chordtool.errors import UsageError

__doc__ += f"""{REPORT_TEXT}
Options:
  --task=TASK          fcc or qbn.
  --objective=NAME     What to maximise: p, or partial for p_partial. [default: p]
  --iterations=N       How many scorings to try. [default: 1000]
  --seed=N             Chooses the moves, and the songs held out. [default: 0]
  --query-seed=N       Chooses qbn's queries. [default: 0]
  --holdout            Tune on half of the songs, and also report on the other half, as holdout_p
                       and so on. Copies of a song stay on one side.
  --log=FILE           Write a JSON line for each iteration. The same command resumes from it.
  --plot=FILE          Draw the search, as .png, .svg or .pdf.
{EXTRACTION_OPTIONS}\
  -h, --help           Show this text.
"""

_MOST_ITERATIONS = 1_000_000


def run(arguments: Arguments) -> int:
    name, objective = (
        choice(arguments, "--task", ("fcc", "qbn")),
        choice(arguments, "--objective", ("p", "partial")),
    )
    iterations = integer(arguments, "--iterations", 1, _MOST_ITERATIONS)
    seed, query_seed = integer(arguments, "--seed"), integer(arguments, "--query-seed")
    plot, skips = _plot_path(arguments), Skips()
    truth, extracted = read_paired(arguments, skips)
    from chordtool.experiments.tuning import Search, tune_on

    with iteration_bar(name, iterations) as bar:
        best, history = tune_on(
            name,
            truth,
            extracted,
            Search(iterations, seed, objective),
            query_seed=query_seed,
            holdout=arguments["--holdout"],
            log=arguments["--log"],
            on_iteration=bar.update,
        )
    write_json(best)
    if plot:
        from chordtool.experiments.figures import draw_annealing, figure

        marks = {"length alone": best["p_length_only"]} if objective == "p" else {}
        with figure(plot) as axes:
            draw_annealing(axes, history, objective, f"{name.upper()}, {best['songs']} songs", marks)
    return skips.status


def iteration_bar(name: str, iterations: int | None) -> AbstractContextManager[Any]:
    """Shown only on a terminal."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed process leaks.
    return tqdm(desc=name, total=iterations, disable=None, leave=False, dynamic_ncols=True, smoothing=0.02)


def _plot_path(arguments: Arguments) -> str | None:
    """Checked before the search, which may be long."""
    path = arguments["--plot"]
    if path is None:
        return None
    if not path.lower().endswith((".png", ".svg", ".pdf")):
        raise UsageError(f"--plot takes a file name that ends in .png, .svg or .pdf, not '{path}'")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise UsageError(f"--plot: there is no folder '{os.path.dirname(path)}'")
    return path
