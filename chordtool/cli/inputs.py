"""The arguments that say what to read and how, for every command that extracts."""

import sys
from typing import Any

from docopt import DocoptExit

from chordtool.cli.arguments import Arguments, choice, integer
from chordtool.extract.options import ENGINES, MIDI_METHODS

_MOST_JOBS = 4096

EXTRACTION_OPTIONS = """\
  --engine=NAME        For audio: chordino, native, or auto, which is Chordino if it is installed.
  --beats              Move the chord changes of audio onto its beats.
  --midi-method=NAME   For MIDI: default, or hanna for the method of Hanna, Rocher and Robine.
  --annotator=NAME     Whose chords to take from a JAMS file, if not the first annotator's.
  --jobs=N             Read N files at a time, rather than one for each core.
  --scheduler=ADDRESS  Read files on this Dask cluster, whose workers see them at the same paths.
  -0, --null           Paths on standard input end in NUL, as from find -print0.
"""


def inputs_argument(arguments: Arguments, name: str = "INPUT") -> list[str]:
    """Standard input if none is given, unless that would wait for typing."""
    given = arguments[name]
    inputs = [given] if isinstance(given, str) else list(given or [])
    inputs = inputs or ["-"]
    if "-" in inputs and sys.stdin and sys.stdin.isatty():
        raise DocoptExit("nothing to read: name an input, or pipe one in")
    return inputs


def chosen_options(arguments: Arguments) -> dict[str, Any]:
    """The fields of `ExtractOptions` that were given."""
    options = {
        "engine": choice(arguments, "--engine", ENGINES),
        "midi_method": choice(arguments, "--midi-method", MIDI_METHODS),
        "beats": arguments["--beats"] or None,
        "annotator": arguments["--annotator"],
    }
    return {name: value for name, value in options.items() if value is not None}


def pool_arguments(arguments: Arguments) -> dict[str, Any]:
    return {
        "jobs": integer(arguments, "--jobs", 1, _MOST_JOBS),
        "scheduler": arguments["--scheduler"],
        "null": arguments["--null"],
    }
