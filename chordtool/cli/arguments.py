"""Values from a command's parsed arguments. The jobs check them."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from docopt import DocoptExit

if TYPE_CHECKING:
    from chordtool.api.searching import Library

Arguments = dict[str, Any]

EXTRACTION_OPTIONS = """\
  --engine=NAME        For audio: chordino, native, or auto, which is Chordino if it is installed.
  --beats              Move the chord changes of audio onto its beats.
  --midi-method=NAME   For MIDI: default, or hanna for the method of Hanna, Rocher and Robine.
  --annotator=NAME     Whose chords to take from a JAMS file, if not the first annotator's.
  --jobs=N             Read N files at a time, rather than one for each core.
  --scheduler=ADDRESS  Read files on this Dask cluster, whose workers see them at the same paths.
  -0, --null           Paths on standard input end in NUL, as from find -print0.
"""
FILTER_OPTIONS = """\
  --key=KEY            Keep what is in this key, such as G or Em.
  --artist=TEXT        Keep the songs whose artist contains the text, whatever its case or accents.
  --title=TEXT         Likewise for the title.
  --path=TEXT          Likewise for the id.
  --tempo=RANGE        Keep the songs whose tempo is known to be in the range, such as 120-130.
"""
LIBRARY_OPTIONS = """\
  --no-daemon          Work in this process, even if the store is being served.
  --socket=PATH        Look for the daemon here, and nowhere else.
"""


def number(text: str | None) -> Any:
    """As an int or a float. Text that is neither is left for the job to refuse."""
    for kind in (int, float):
        with suppress(TypeError, ValueError):
            return kind(text)  # type: ignore[arg-type]
    return text


def keywords(arguments: Arguments, *names: str) -> dict[str, Any]:
    """The options with these names, as a job's keyword arguments."""
    return {name: arguments[f"--{name.replace('_', '-')}"] for name in names}


def numbers(arguments: Arguments, *names: str) -> dict[str, Any]:
    return {name: number(text) for name, text in keywords(arguments, *names).items()}


def reading_options(arguments: Arguments) -> dict[str, Any]:
    options = keywords(arguments, "engine", "midi_method", "annotator", "scheduler", "null")
    return options | numbers(arguments, "jobs") | {"beats": arguments["--beats"] or None}


def filters(arguments: Arguments) -> dict[str, Any]:
    return keywords(arguments, "key", "artist", "title", "path", "tempo")


def library_argument(arguments: Arguments) -> "Library":
    from chordtool.api.searching import Library  # Most commands never need it.

    return Library(arguments["STORE"], daemon=not arguments["--no-daemon"], socket=arguments["--socket"])


def inputs_argument(arguments: Arguments, name: str = "INPUT") -> list[str]:
    """Standard input if none is given, unless that would wait for typing."""
    given = arguments[name]
    inputs = [given] if isinstance(given, str) else list(given or ["-"])
    if "-" in inputs and sys.stdin and sys.stdin.isatty():
        raise DocoptExit("nothing to read: name an input, or pipe one in")
    return inputs
