"""Search a music collection by its harmony.

Usage:
  chordtool COMMAND [ARGUMENT...]
  chordtool (-h | --help | --version)

Commands:
  extract   Turn audio, MIDI and annotations into songs
  simplify  Reduce songs' chords to a smaller alphabet
  index     Add songs to a store, or bring it up to date
  query     Find a progression, or songs like another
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
import signal
import sys
from importlib import import_module
from typing import NoReturn

from docopt import DocoptExit, docopt

from chordtool import __version__
from chordtool.cli.output import complain
from chordtool.errors import ChordtoolError, UsageError

COMMANDS = re.findall(r"^  (\w+)  +[A-Z]", __doc__, re.MULTILINE)


def main() -> NoReturn:
    """The one error boundary."""
    # Names that are not UTF-8 reach a pipe as the bytes that they are, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # The work is spread over our own threads and processes; BLAS's would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except ChordtoolError as error:
        complain(str(error))
        status = 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        status = 1
    except MemoryError:
        complain("out of memory")
        status = 1
    try:
        sys.stdout.flush()
    except OSError:  # Or the interpreter tries again as it exits, aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def _run(argv: list[str]) -> int:
    if not argv:
        print(__doc__.strip(), file=sys.stderr)
        return 2
    if argv[0] in ("-h", "--help", "--version"):
        print(f"chordtool {__version__}" if argv[0] == "--version" else __doc__.strip())
        return 0
    if argv[0] not in COMMANDS:
        raise UsageError(f"no command '{argv[0]}': choose from {', '.join(COMMANDS)}")
    command = import_module(f"chordtool.cli.{argv[0]}")
    usage = command.__doc__ or ""
    try:
        return command.run(docopt(usage, argv))
    except DocoptExit as wrong:
        complain(_explain(wrong, usage, argv))
        print(wrong.usage.strip(), file=sys.stderr)
        return 2


def _explain(wrong: DocoptExit, usage: str, argv: list[str]) -> str:
    """docopt's complaint, unless that is a dump of its own objects."""
    for word in argv[: argv.index("--") if "--" in argv else None]:
        if word.startswith("-") and word.partition("=")[0] not in usage:
            return f"no option {word.partition('=')[0]}"
    message = str(wrong).removesuffix(wrong.usage.strip()).strip()
    return message if message and not message.startswith("Warning") else "wrong arguments"
