"""Search for the scoring that correlates best.

Usage:
  chordtool anneal --task=TASK [options] [--] TRUTH EXTRACTED

Simulated annealing over the distance (harte or tps), multiplier, subtractor, gap costs and
normalisation. Writes one JSON object: the best scoring, which can be given to other commands as a
scoring file, with its report and the iteration that found it.
"""

from chordtool.api.experiments import anneal
from chordtool.cli.arguments import EXTRACTION_OPTIONS, Arguments, keywords, numbers, reading_options
from chordtool.cli.correlating import REPORT_TEXT, collections_argument
from chordtool.cli.output import write_json
from chordtool.cli.reporter import Reporter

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


def run(arguments: Arguments) -> int:
    options = reading_options(arguments) | keywords(arguments, "task", "objective", "holdout", "log", "plot")
    options |= numbers(arguments, "iterations", "seed", "query_seed")
    truth, extracted = collections_argument(arguments)
    with Reporter("step") as reporter:
        best = anneal(truth, extracted, **options, **reporter.callbacks)
    write_json(best)
    return reporter.status
