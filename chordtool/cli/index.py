"""Add songs to a store, or bring it up to date.

Usage:
  chordtool index [options] [--] STORE [INPUT...]

An INPUT is a file, a folder, a song stream, another store, or - for standard input, which is the
default. Of a folder, only new and changed files are read, and the songs of deleted ones leave the
store. The store remembers its folders, its engine and the options that they were read with.
Edits that you have made to stored songs are kept. With no INPUT, each of the first four options
rescans all the files that the store remembers.

Options:
  --update             Rescan the folders and files that the store remembers.
  --prune              Remove songs even if their folder is missing, unreadable or empty, or many are
                       gone, and list them. With an INPUT, only the songs below that path.
  --retry-failed       Try again the files that could not be decoded.
  --reextract          Read unchanged files too. With --engine, change the whole store's engine.
  --force              Let what is read replace your edits, and let edited songs go with their files.
  --alphabet=NAME      Simplify the songs, and their folders' later ones, to chordino, sevenths,
                       triads or majmin. With none, stop doing so.
  --remove             Take out each INPUT: an id, a file, a folder, or the songs of a stream.
  --dry-run            List what would change, and change nothing.
{table}{extraction}\
  --no-beats           Stop using --beats.
  -h, --help           Show this text.
"""

import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

from chordtool.api.storing import Change, index, remove
from chordtool.cli.arguments import EXTRACTION_OPTIONS, Arguments, inputs_argument, keywords, reading_options
from chordtool.cli.reporter import Reporter
from chordtool.cli.tables import TABLE_OPTIONS, Table
from chordtool.errors import UsageError

__doc__ = __doc__.format(extraction=EXTRACTION_OPTIONS, table=TABLE_OPTIONS)

_RESCAN_FLAGS = ("update", "prune", "retry_failed", "reextract")
_FOR_READING = (*_RESCAN_FLAGS, "alphabet", "engine", "beats", "no_beats", "midi_method", "annotator")


def run(arguments: Arguments) -> int:
    options = reading_options(arguments) | keywords(arguments, *_RESCAN_FLAGS, "force", "alphabet")
    if arguments["--no-beats"]:
        if arguments["--beats"]:
            raise UsageError("--beats and --no-beats contradict each other")
        options["beats"] = False
    if arguments["--remove"] and any(keywords(arguments, *_FOR_READING).values()):
        raise UsageError("--remove takes no option that is for reading files")
    is_rescan = not arguments["INPUT"] and any(options[flag] for flag in _RESCAN_FLAGS)
    store, inputs = arguments["STORE"], [] if is_rescan else inputs_argument(arguments)

    _save_work_when_terminated()
    gc.set_threshold(100_000)  # A rescan makes many small objects, and no cycles worth the search.
    table = Table(arguments, Change._fields)
    changes: list[Change] = []
    listing = {"dry_run": arguments["--dry-run"], "on_change": changes.append}
    try:
        with Reporter() as reporter:
            if arguments["--remove"]:
                remove(store, *inputs, null=arguments["--null"], on_skip=reporter.skip, **listing)
            else:
                index(store, *inputs, **options, **listing, **reporter.callbacks)
    finally:
        with suppress(BrokenPipeError):  # The job's own exit code matters more.
            table.write(map(Change._asdict, changes))
    return reporter.status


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
