import asyncio
import threading
import weakref

import pytest
from aiohttp.test_utils import TestClient as HttpClient
from aiohttp.test_utils import TestServer as HttpServer

from chordtool.daemon import reloader as reloading
from chordtool.daemon.reloader import Reloader
from chordtool.daemon.routes import Routes
from chordtool.search.loaded import ANSWERS, LoadedStore
from tests.daemon.harness import SONGS, store_of


@pytest.fixture
def store(tmp_path):
    return store_of(tmp_path / "songs.h5")


def test_a_large_store_is_checked_first_and_never_held_twice(store, monkeypatch):
    alive, held_at_load, log = weakref.WeakSet(), [], []

    def load(path):
        held_at_load.append(len(alive))
        alive.add(loaded := LoadedStore(path))
        return loaded

    monkeypatch.setattr(reloading, "_LARGE_BYTES", 0)
    monkeypatch.setattr(reloading, "LoadedStore", load)

    async def run():
        reloader = Reloader(str(store), log.append)

        async def count():
            return len((await reloader.current()).store.songs)

        assert await count() == 5
        store_of(store, SONGS[:3])
        assert await asyncio.gather(count(), count(), count()) == [3, 3, 3]
        store.write_bytes(store.read_bytes().replace(b"Four Chords", b"Five Chords"))
        store.write_bytes(store.read_bytes() + b"\0")
        assert await count() == 3

    asyncio.run(run())
    assert held_at_load == [0, 0]
    assert len(log) == 1 and "checksum" in log[0]


def test_a_passing_failure_is_tried_again_unasked(store, monkeypatch):
    def fail_once(path):
        monkeypatch.setattr(reloading, "LoadedStore", LoadedStore)
        raise MemoryError

    monkeypatch.setattr(reloading, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(reloading, "_RETRY_PATIENCE", 0)

    async def run():
        reloader = Reloader(str(store), log.append)
        await reloader.current()
        monkeypatch.setattr(reloading, "LoadedStore", fail_once)
        store_of(store, SONGS[:2])
        watching = asyncio.create_task(reloader.watch())
        async with asyncio.timeout(120):
            while len(log) < 2:
                await asyncio.sleep(0.01)
        watching.cancel()
        assert reloader.song_count == 2

    log = []
    asyncio.run(run())
    assert "MemoryError" in log[0]


def test_long_queries_hold_up_no_short_one(store, monkeypatch):
    finish, search = threading.Event(), LoadedStore.query

    def slow_for_songs(loaded, query):
        assert query.get("progression") or finish.wait(120)
        return search(loaded, query)

    monkeypatch.setitem(ANSWERS, "query", slow_for_songs)

    async def run():
        routes = Routes(Reloader(str(store), print), None, print)
        async with HttpClient(HttpServer(routes.application())) as client:
            await client.get("/info")
            long = [asyncio.create_task(client.post("/query", json={"like": "pop"})) for _ in range(40)]
            await asyncio.sleep(0.2)
            assert (await client.post("/query", json={"progression": "C G"})).status == 200
            assert not any(request.done() for request in long)
            finish.set()
            assert {response.status for response in await asyncio.gather(*long)} == {200}

    asyncio.run(run())
