"""Search a music collection by its harmony.

Usage:
  chordtool COMMAND [ARGUMENT...]
  chordtool (-h | --help | --version)

Commands:
  extract   Turn audio, MIDI and annotations into songs
  simplify  Reduce songs' chords to a smaller alphabet
  index     Add songs to a store, or bring it up to date
  query     Find a progression, or songs like another
  show      Print a song as a chart
  stats     List the commonest progressions, or what follows one
  compare   List the passages that two songs share
  scan      List the stored songs that are heard in a mix
  dupes     List groups of copies and versions
  serve     Keep a store in memory and answer queries
  export    Write a store's songs
  info      Describe a store, or the installation
  evaluate  Measure how well versions are found
  fcc       Score all pairs of songs, or correlate two annotations of them
  qbn       Correlate two annotations' answers to random queries
  anneal    Search for the scoring that correlates best

'chordtool COMMAND --help' describes one command.
Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but some inputs were skipped.
"""

import io
import os
import re
import select
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from docopt import DocoptExit, docopt

from chordtool import __version__
from chordtool.cli.output import complain
from chordtool.errors import ChordtoolError, OptionError, UsageError
from chordtool.paths import refuse_own_output

COMMANDS = re.findall(r"^  (\w+)  +[A-Z]", __doc__, re.MULTILINE)
_FILE_ARGUMENTS = (
    "STORE",
    "INPUT",
    "TRUTH",
    "EXTRACTED",
    "CLASSES",
    "SONG",
    "A",
    "B",
    "--like",
    "--queries",
    "--log",
)
_OPERAND = "\0"  # Marks what follows --, as no real argument can start with it.


def main(program: str | None = None) -> NoReturn:
    """The one error boundary. `program` names a module here that is run by itself, not as a command."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # Closed, as by >&- in a crontab.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    # Names that are not UTF-8 reach a pipe as the bytes that they are, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # The work is spread over our own threads and processes; BLAS's would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _run(program, sys.argv[1:]) if program else _dispatch(sys.argv[1:])
        with suppress(BrokenPipeError):
            sys.stdout.flush()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except ChordtoolError as error:
        for line in error.lines:
            complain(_as_option(line) if isinstance(error, OptionError) else line)
        status = 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        status = 0 if isinstance(error, BrokenPipeError) and _is_output_closed() else 1
        if status:
            complain(
                f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
            )
    except MemoryError:
        complain("out of memory")
        status = 1
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Or the interpreter tries again as it exits, and changes the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _as_option(message: str) -> str:
    name, _, rest = message.partition(" ")
    return f"--{name.replace('_', '-')} {rest}"


def _is_output_closed() -> bool:
    """Whether the reader of standard output has gone, as `head` does when it has enough."""
    watcher = select.poll()
    watcher.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return bool(watcher.poll(0))


def _dispatch(argv: list[str]) -> int:
    if not argv:
        with suppress(OSError):
            print(__doc__.strip(), file=sys.stderr)
        return 2
    if argv[0] in ("-h", "--help", "--version"):
        print(f"chordtool {__version__}" if argv[0] == "--version" else __doc__.strip())
        return 0
    if argv[0] not in COMMANDS:
        raise UsageError(f"no command '{argv[0]}': choose from {', '.join(COMMANDS)}")
    return _run(argv[0], argv)


def _run(name: str, argv: list[str]) -> int:
    command = import_module(f"chordtool.cli.{name}")
    usage = command.__doc__ or ""
    # docopt takes -0 for a number, and sees -- only where the usage has it: before the first operand.
    split = argv.index("--") if "--" in argv else len(argv)
    options = ["--null" if word == "-0" else word for word in argv[:split]]
    operands = [word if word == "-" else _OPERAND + word for word in argv[split + 1 :]]
    try:
        arguments = {key: _unmarked(value) for key, value in docopt(usage, options + operands).items()}
        _check_output(arguments)
        return command.run(arguments)
    except DocoptExit as wrong:
        complain(_explain(wrong, usage, options))
        with suppress(OSError):
            print(wrong.usage.strip(), file=sys.stderr)
        return 2


def _check_output(arguments: dict[str, Any]) -> None:
    """Refuses to write to a file that the command also reads."""
    refuse_own_output(0, "standard input")
    for key in _FILE_ARGUMENTS:
        given = arguments.get(key) or []
        for name in [given] if isinstance(given, str) else given:
            refuse_own_output(name, name)


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_unmarked, value)]
    return value.removeprefix(_OPERAND) if isinstance(value, str) else value


def _explain(wrong: DocoptExit, usage: str, options: list[str]) -> str:
    """docopt's complaint, unless that is a dump of its own objects."""
    for word in options:
        if word.startswith("-") and word.partition("=")[0] not in usage:
            return f"no option {word.partition('=')[0]}"
    message = str(wrong).removesuffix(wrong.usage.strip()).strip()
    return message if message and not message.startswith("Warning") else "wrong arguments"
