"""A daemon's life: claim the sockets, load the store, serve until told to stop, clean up."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from chordtool.daemon.rendezvous import anchored
from chordtool.daemon.sockets import BACKLOG, advertised, bound, default_socket, tcp_listener

if TYPE_CHECKING:
    from chordtool.daemon.routes import Routes

_IDLE_SECONDS = 60  # after which a connection with no whole request is closed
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
        listeners, url = [running.enter_context(socket.socket(socket.AF_UNIX))], None
        if listen:
            listeners.append(running.enter_context(tcp_listener(listen.host, listen.port)))
            host, port = listeners[-1].getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        path = socket_path or default_socket(store, beside=url)
        names = running.enter_context(ExitStack())
        names.enter_context(bound(listeners[0], path))

        # Imported once the socket is ours, so that a second daemon is refused at once.
        from chordtool.daemon.keeper import Keeper
        from chordtool.daemon.routes import Routes

        keeper = Keeper(anchored(store), log)
        routes = Routes(keeper, listen.token if listen else None, log)
        running.callback(asyncio.create_task(keeper.watch()).cancel)
        await running.enter_async_context(_answering(routes, listeners))
        names.enter_context(advertised(store, path))
        on_ready(len((await keeper.current()).store.songs), url or path)
        await stop.wait()
        names.close()  # A successor may start while this one finishes.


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
async def _answering(routes: "Routes", listeners: list[socket.socket]) -> AsyncIterator[None]:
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
        for listener in listeners:
            await web.SockSite(runner, listener, backlog=BACKLOG).start()
        yield
        await asyncio.sleep(_ARRIVAL_SECONDS)
        for site in runner.sites:
            await site.stop()
        await routes.drain()
    finally:
        await runner.cleanup()
