"""Keep a store in memory and answer queries.

Usage:
  chordtool serve [--socket=PATH | --listen=HOST:PORT [--token-file=FILE]] [--] STORE

Writes one line when it is ready. From then on 'chordtool query' goes through
it, and other programs can send it HTTP. A new version of the store is picked
up at once. SIGTERM or Ctrl-C ends it, after the requests under way.

Options:
  --socket=PATH       Listen on this Unix socket, rather than one that is named
                      after the store in /tmp/chordtool-UID.
  --listen=HOST:PORT  Listen on TCP. Requests must carry a token, as
                      'Authorization: Bearer TOKEN'. Port 0 takes a free one.
  --token-file=FILE   Take the token from this file, rather than from the
                      environment variable CHORDTOOL_TOKEN.
  -h, --help          Show this text.

Examples:
  chordtool serve music.h5 &
  chordtool serve music.h5 --socket=music.sock &
  curl --unix-socket music.sock localhost/query -d '{"progression": "Am F C G"}'
"""

import os
import re
from contextlib import suppress

from chordtool.cli.arguments import Arguments
from chordtool.cli.output import complain, printable
from chordtool.errors import UsageError


def run(arguments: Arguments) -> int:
    store = arguments["STORE"]
    tcp = None if arguments["--listen"] is None else (*_address(arguments["--listen"]), _token(arguments))
    os.stat(store)

    import asyncio

    from chordtool.daemon.server import Listen, serve

    def announce(songs: int, address: str) -> None:
        print(printable(f"serving {store} ({songs:,} song{'s' * (songs != 1)}) on {address}"), flush=True)

    listen = Listen(*tcp) if tcp else None
    asyncio.run(serve(store, arguments["--socket"], listen, on_ready=announce, log=_log))
    return 0


def _log(message: str) -> None:
    with suppress(OSError):  # A log that nobody reads any more is no reason to fail a request.
        complain(message)


def _address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"\[?([^\[\]]+)\]?:([0-9]{1,5})", text)
    if not found or int(found[2]) > 65535:
        raise UsageError(f"--listen takes HOST:PORT, such as 127.0.0.1:8440, not '{text}'")
    return found[1], int(found[2])


def _token(arguments: Arguments) -> str:
    """Never an argument, which other users can read."""
    if arguments["--token-file"] is None:
        token = os.environ.get("CHORDTOOL_TOKEN", "").strip()
    else:
        from chordtool.formats.text import read_text

        token = read_text(arguments["--token-file"]).strip()
    if not token:
        raise UsageError("--listen needs a token: set CHORDTOOL_TOKEN, or give a --token-file that holds one")
    if not (token.isascii() and token.isprintable()):
        raise UsageError("the token must be one line of ASCII")
    return token
