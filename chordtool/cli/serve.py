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

from chordtool.api.serving import serve
from chordtool.cli.arguments import Arguments, keywords
from chordtool.cli.output import complain, printable


def run(arguments: Arguments) -> int:
    store = arguments["STORE"]

    def announce(songs: int, address: str) -> None:
        print(printable(f"serving {store} ({songs:,} song{'s' * (songs != 1)}) on {address}"), flush=True)

    serve(store, **keywords(arguments, "socket", "listen", "token_file"), on_ready=announce, log=complain)
    return 0
