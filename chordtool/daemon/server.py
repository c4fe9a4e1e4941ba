"""A daemon's life: claim the sockets, load the store, serve until told to stop, clean up."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from chordtool.daemon.rendezvous import anchored
from chordtool.daemon.sockets import BACKLOG, LocalSocket, tcp_listener
from chordtool.errors import ChordtoolError

if TYPE_CHECKING:
    from aiohttp import web

    from chordtool.daemon.routes import Routes

_IDLE_SECONDS = 60  # after which a connection with no whole request is closed
_SOCKET_CHECK_SECONDS = 0.5
_SENDING_SECONDS = 10  # left at the end to clients that are slow to read their answers
_ARRIVAL_SECONDS = 0.1  # left to requests that were sent but not yet read when the signal came


class Listen(NamedTuple):
    host: str
    port: int  # 0 takes a free one
    token: str


async def serve(
    store: str,
    socket_path: str | None = None,
    listen: Listen | None = None,
    *,
    on_ready: Callable[[int, str], None],
    log: Callable[[str], None],
) -> None:
    """Returns after SIGTERM or SIGINT. `on_ready` is told the number of songs and the address."""
    stop = _stop_on_signals()
    with suppress(OSError, ValueError):  # Every client takes a descriptor, the idle ones too.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    async with AsyncExitStack() as running:
        tcp, url = None, None
        if listen:
            tcp = running.enter_context(tcp_listener(listen.host, listen.port))
            host, port = tcp.getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        local = running.enter_context(closing(LocalSocket(store, socket_path, url)))

        # Imported once the socket is ours, so that a second daemon is refused at once.
        from chordtool.daemon.reloader import Reloader
        from chordtool.daemon.routes import Routes

        reloader = Reloader(anchored(store), log)
        routes = Routes(reloader, listen.token if listen else None, log)
        running.callback(asyncio.create_task(reloader.watch()).cancel)
        runner = await running.enter_async_context(_answering(routes))
        if tcp:
            await _accept(runner, tcp)
        site = await _accept(runner, local.listener)
        local.advertise()
        on_ready(len((await reloader.current()).store.songs), url or local.path)
        while not await _comes(stop):
            with suppress(ChordtoolError, OSError):  # Its folder may be back by the next look.
                if local.restore():
                    await site.stop()
                    site = await _accept(runner, local.listener)
        local.withdraw()  # A successor may start while this one finishes.


async def _comes(event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), _SOCKET_CHECK_SECONDS)
    return event.is_set()


async def _accept(runner: "web.AppRunner", listener: socket.socket) -> "web.SockSite":
    from aiohttp import web

    await (site := web.SockSite(runner, listener, backlog=BACKLOG)).start()
    return site


def _stop_on_signals() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def receive(number: int) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)  # A second one does not wait.

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            loop.add_signal_handler(number, receive, number)
    return stop


@asynccontextmanager
async def _answering(routes: "Routes") -> "AsyncIterator[web.AppRunner]":
    from aiohttp import web

    # aiohttp answers what is not HTTP with a 400, and would also log a traceback for it.
    logging.getLogger("aiohttp.server").disabled = True
    runner = web.AppRunner(
        routes.application(),
        access_log=None,
        auto_decompress=False,
        keepalive_timeout=_IDLE_SECONDS,
        shutdown_timeout=_SENDING_SECONDS,
    )
    await runner.setup()
    try:
        yield runner
        await asyncio.sleep(_ARRIVAL_SECONDS)
        for site in runner.sites:
            await site.stop()
        await routes.drain()
    finally:
        await runner.cleanup()
