"""Running the daemon."""

import os
import re
from collections.abc import Callable

from chordtool.errors import OptionError, UsageError

_HIGHEST_PORT = 65535


def serve(
    store: str,
    *,
    socket: str | None,
    listen: str | None,
    token_file: str | None,
    on_ready: Callable[[int, str], None],
    log: Callable[[str], None],
) -> None:
    """Answers queries until a signal comes. `on_ready` is given the number of songs and the address."""
    tcp = None if listen is None else (*_address(listen), _token(token_file))
    os.stat(store)

    import asyncio

    from chordtool.daemon import server

    asyncio.run(server.serve(store, socket, server.Listen(*tcp) if tcp else None, on_ready=on_ready, log=log))


def _address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"\[?([^\[\]]+)\]?:([0-9]{1,5})", text)
    if not found or int(found[2]) > _HIGHEST_PORT:
        raise OptionError(f"listen takes HOST:PORT, such as 127.0.0.1:8440, not '{text}'")
    return found[1], int(found[2])


def _token(token_file: str | None) -> str:
    """From the file or the environment; never an argument, which other users can read."""
    if token_file is None:
        token = os.environ.get("CHORDTOOL_TOKEN", "").strip()
    else:
        from chordtool.formats.text import read_text

        token = read_text(token_file).strip()
    if not token:
        raise OptionError("listen needs a token: set CHORDTOOL_TOKEN, or give a --token-file that holds one")
    if not (token.isascii() and token.isprintable()):
        raise UsageError("the token must be one line of ASCII")
    return token
