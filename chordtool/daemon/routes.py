"""The HTTP interface. docs/daemon.md gives the format."""

import asyncio
import hmac
import json
import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from chordtool import __version__
from chordtool.daemon.reloader import Reloader
from chordtool.daemon.rendezvous import version_tag
from chordtool.errors import ChordtoolError, UsageError
from chordtool.limits import MAX_BODY_BYTES
from chordtool.search.loaded import ANSWERS

_BODY_SECONDS = 10
_SEARCHES = 16  # at a time, of each kind


class _Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


class Routes:
    """`token` is asked of clients that come over TCP. The Unix socket's permissions guard that."""

    def __init__(self, reloader: Reloader, token: str | None, log: Callable[[str], None]) -> None:
        self._reloader, self._token, self._log = reloader, token, log
        # Songs can take far longer than progressions, and so must not use up their threads.
        self._typed, self._songs = ThreadPoolExecutor(_SEARCHES), ThreadPoolExecutor(_SEARCHES)
        self._under_way = 0
        self._draining = False

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._boundary], client_max_size=MAX_BODY_BYTES + 1)
        posts = [web.post(f"/{name}", self._question) for name in ANSWERS if name != "info"]
        application.add_routes([web.get("/health", self._health), web.get("/info", self._question), *posts])
        return application

    async def drain(self) -> None:
        """Waits for the requests under way, which aiohttp's own shutdown would stop reading."""
        self._draining = True
        while self._under_way:
            await asyncio.sleep(0.01)

    @web.middleware
    async def _boundary(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._under_way += 1
        try:
            self._check_token(request)
            response = await handler(request)
        except _Refusal as refusal:
            response = _json({"error": str(refusal)}, refusal.status, refusal.headers)
        except UsageError as error:
            response = _json({"error": str(error)}, 400)
        except web.HTTPException as error:
            posts = ", ".join(f"/{name}" for name in ANSWERS if name != "info")
            message = f"{error.reason}: there are GET /health and /info, and POST {posts}"
            allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
            response = _json({"error": message}, error.status, allowed)
        except Exception as error:
            self._log(f"{request.path} failed: {error!r}")
            response = _json({"error": f"the daemon failed: {error!r}"}, 500)
        finally:
            self._under_way -= 1
        if self._draining:
            response.force_close()
        return response

    def _check_token(self, request: web.Request) -> None:
        connection = request.get_extra_info("socket")
        if self._token is None or (connection and connection.family == socket.AF_UNIX):
            return
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(os.fsencode(given), self._token.encode()):
            message = "the token is missing or wrong: send 'Authorization: Bearer TOKEN'"
            raise _Refusal(401, message, {"WWW-Authenticate": "Bearer"})

    async def _health(self, request: web.Request) -> web.Response:
        """Waits for nothing, so that a client can tell a busy daemon from a hung one."""
        reloader = self._reloader
        state = {"songs": reloader.song_count, "loading": reloader.loading, "problem": reloader.problem}
        return _json({"status": "ok", "version": __version__, **state})

    async def _question(self, request: web.Request) -> web.Response:
        name, body = request.path[1:], await _body(request) if request.method == "POST" else None
        is_long = name in ("scan", "compare") or (
            name == "query" and isinstance(body, dict) and not body.get("progression")
        )
        try:
            loaded = await self._reloader.current()
        except ChordtoolError as error:
            raise _Refusal(503, str(error)) from None

        def respond() -> web.Response:
            headers = {"ETag": version_tag(loaded.store.stamp)}
            try:
                return _json(ANSWERS[name](loaded, body), 200, headers)
            except ChordtoolError as error:
                return _json({"error": str(error)}, 400 if isinstance(error, UsageError) else 422, headers)

        return await asyncio.get_running_loop().run_in_executor(
            self._songs if is_long else self._typed, respond
        )


async def _body(request: web.Request) -> Any:
    too_large = _Refusal(413, f"a request has at most {MAX_BODY_BYTES:,} bytes")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return json.loads(await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise _Refusal(408, f"the request did not arrive within {_BODY_SECONDS} seconds") from None
    except (ConnectionError, web.RequestPayloadError):
        raise UsageError("the request is cut off") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the request is not JSON: {error}") from None


def _json(record: Any, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    """ASCII, in which the escapes of a name that is not UTF-8 survive."""
    body = f"{json.dumps(record)}\n".encode()
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")
