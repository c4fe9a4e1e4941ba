"""A daemon's life: claim the sockets, load the store, serve until told to stop, clean up."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from chordtool.daemon.rendezvous import anchored
from chordtool.daemon.sockets import BACKLOG, advertised, default_socket, tcp_listener, unix_listener

_IDLE_SECONDS = 60  # after which a connection with no whole request is closed
_SENDING_SECONDS = 10  # left at the end to clients that are slow to read their answers
_ARRIVAL_SECONDS = 0.1  # left to requests that were sent but not yet read when the signal came


class Listen(NamedTuple):
    host: str
    port: int  # 0 takes a free one
    token: str


def serve(
    store: str,
    socket_path: str | None = None,
    listen: Listen | None = None,
    *,
    on_ready: Callable[[int, str], None],
    log: Callable[[str], None],
) -> None:
    """Returns after SIGTERM or SIGINT. `on_ready` is told the number of songs and the address."""
    with suppress(OSError, ValueError):  # Every client takes a descriptor, the idle ones too.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as claims:
        listeners, url = [], None
        if listen:
            listeners.append(claims.enter_context(tcp_listener(listen.host, listen.port)))
            host, port = listeners[0].getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        stop = asyncio.Event()
        runner = claims.enter_context(asyncio.Runner())
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                runner.get_loop().add_signal_handler(number, _stop, stop, number)
        path = socket_path or default_socket(store, beside=url)
        with ExitStack() as names:
            listeners.append(names.enter_context(unix_listener(path)))
            names.enter_context(advertised(store, path))
            daemon = _Daemon(anchored(store), listen and listen.token, log)
            runner.run(daemon.run(listeners, stop, lambda songs: on_ready(songs, url or path), names.close))


def _stop(stop: asyncio.Event, number: int) -> None:
    stop.set()
    asyncio.get_running_loop().remove_signal_handler(number)
    signal.signal(number, signal.SIG_DFL)  # A second one does not wait.


class _Daemon:
    def __init__(self, store: str, token: str | None, log: Callable[[str], None]) -> None:
        # Imported once the socket is ours, so that a second daemon is refused at once.
        from chordtool.daemon.keeper import Keeper
        from chordtool.daemon.routes import Routes

        self._keeper = Keeper(store, log)
        self._routes = Routes(self._keeper, token, log)

    async def run(
        self,
        listeners: list[socket.socket],
        stop: asyncio.Event,
        on_ready: Callable[[int], None],
        withdraw: Callable[[], None],
    ) -> None:
        from aiohttp import web

        # aiohttp answers what is not HTTP with a 400, and would also log a traceback for it.
        logging.getLogger("aiohttp.server").disabled = True
        runner = web.AppRunner(
            self._routes.application(),
            access_log=None,
            auto_decompress=False,
            keepalive_timeout=_IDLE_SECONDS,
            shutdown_timeout=_SENDING_SECONDS,
        )
        await runner.setup()
        try:
            for listener in listeners:
                await web.SockSite(runner, listener, backlog=BACKLOG).start()
            on_ready(len((await self._keeper.current()).store.songs))
            watching = asyncio.create_task(self._keeper.watch())
            await stop.wait()
            withdraw()
            await asyncio.sleep(_ARRIVAL_SECONDS)
            for site in runner.sites:
                await site.stop()
            await self._routes.drain()
            watching.cancel()
        finally:
            await runner.cleanup()
