"""Add songs to a store, or bring it up to date.

Usage:
  chordtool index [options] [--] STORE [INPUT...]

An INPUT is a file, a folder, a song stream, another store, or - for standard input, which is the
default. Of a folder, only new and changed files are read, and the songs of deleted ones leave the
store. The store remembers its folders, its engine and the options that they were read with.
With no INPUT, each of the first four options rescans the remembered folders.

Options:
  --update             Rescan the folders that the store remembers.
  --prune              Remove songs even if their folder is missing, unreadable or empty, or many are gone.
  --retry-failed       Try again the files that could not be decoded.
  --reextract          Read unchanged files too. With --engine, change the whole store's engine.
  --remove             Take out each INPUT: an id, a file, a folder, or the songs of a stream.
  --dry-run            List what would change, and change nothing.
  --json               List it as JSON Lines.
{extraction}\
  --no-beats           Stop using --beats.
  -h, --help           Show this text.
"""

import gc
import os
import signal
import sys
import threading
from typing import Any

from chordtool.cli.arguments import Arguments
from chordtool.cli.inputs import EXTRACTION_OPTIONS, chosen_options, inputs_argument, pool_arguments
from chordtool.cli.output import write_table
from chordtool.errors import UsageError

__doc__ = __doc__.format(extraction=EXTRACTION_OPTIONS)

_RESCAN_FLAGS = ("--update", "--prune", "--retry-failed", "--reextract")


def run(arguments: Arguments) -> int:
    options, pool = chosen_options(arguments), pool_arguments(arguments)
    if arguments["--no-beats"]:
        if arguments["--beats"]:
            raise UsageError("--beats and --no-beats contradict each other")
        options["beats"] = False
    flags = {flag[2:].replace("-", "_"): arguments[flag] for flag in _RESCAN_FLAGS}
    if arguments["--remove"] and (options or any(flags.values())):
        raise UsageError("--remove takes no option that is for reading files")
    # These make sense only of folders, so alone they mean the remembered ones.
    flags["update"] |= any(flags.values()) and not arguments["INPUT"]
    inputs = inputs_argument(arguments) if arguments["INPUT"] or not flags["update"] else []

    from chordtool.cli.progress import Bar
    from chordtool.indexing.index import index
    from chordtool.indexing.removal import remove
    from chordtool.indexing.rescan import Change

    _save_work_when_terminated()
    gc.set_threshold(100_000)  # A rescan makes many small objects, and no cycles worth the search.
    store = arguments["STORE"]
    changes: list[Change] = []
    preview = changes.append if arguments["--dry-run"] else None
    try:
        with Bar() as bar:
            if arguments["--remove"]:
                remove(store, inputs, on_skip=bar.skip, null=pool["null"], preview=preview)
            else:
                index(
                    store,
                    inputs,
                    on_skip=bar.skip,
                    options=options,
                    preview=preview,
                    progress=bar,
                    **flags,
                    **pool,
                )
    finally:
        write_table(Change._fields, map(Change._asdict, changes), arguments["--json"])
    return bar.skips.status


def _save_work_when_terminated() -> None:
    def leave(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    def resend(ignored: Any) -> None:
        """Python drops an exception that lands in a finaliser, and h5py runs many."""
        stop = ignored.exc_value
        if isinstance(stop, KeyboardInterrupt | SystemExit):
            number = getattr(stop, "code", 128 + signal.SIGINT) - 128
            timer = threading.Timer(0.01, os.kill, (os.getpid(), number))
            timer.daemon = True
            timer.start()
        else:
            sys.__unraisablehook__(ignored)

    sys.unraisablehook = resend
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # As nohup may have set it otherwise.
            signal.signal(number, leave)
