import json
import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from chordtool.align.scoring import PRESETS
from chordtool.collection import Collection
from chordtool.daemon.client import Client, DaemonError
from chordtool.errors import ChordtoolError
from chordtool.limits import MAX_BODY_BYTES
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher
from tests.daemon.harness import ODD_ID, SONGS, serving, song, store_of

QUERIES = [
    Query("Am F C G", show=True),
    Query("i bVI iv V", top=1),
    Query(like=ODD_ID),
    Query(song=song("demo", "Gm Eb Bb F " * 6), max_expect=100, exhaustive=True, show=True),
    Query(like="pop", scoring=PRESETS["hanna"]),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_of(tmp_path_factory.mktemp("routes") / "songs.h5")


@pytest.fixture(scope="module")
def daemon(store):
    with serving(store, env={"LC_ALL": "C"}, umask=0) as daemon:
        yield daemon
        assert daemon.stop() == ""


def test_clients_at_once_get_what_a_local_search_gives(daemon, store):
    expected = list(map(Searcher(Collection.of(SONGS)).search, QUERIES))
    assert all(expected)
    with ThreadPoolExecutor(16) as clients:
        answers = clients.map(Client(daemon.address, store=store, timeout=120).search, QUERIES * 16)
        assert list(answers) == expected * 16


def test_health_info_and_songs(daemon):
    client = Client(daemon.address, timeout=120)
    assert client.health()["status"] == "ok"
    assert client.health()["songs"] == client.info()["songs"] == len(SONGS)
    assert [client.song(stored.id) for stored in SONGS] == SONGS
    assert client.song("absent") is None
    with pytest.raises(ChordtoolError, match="absent") as refusal:
        client.search(Query(like="absent"))
    assert not isinstance(refusal.value, DaemonError)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/query", b"Am F C G", 400, "not JSON"),
        ("/query", b"\xff\xfe\xfd", 400, "not JSON"),
        ("/query", b"[" * 100_000, 400, "not JSON"),
        ("/query", [], 400, "object"),
        ("/query", {}, 400, "exactly one"),
        ("/query", {"progression": "Am Fmja7"}, 400, "Fmja7"),
        ("/query", {"progression": "C G " * 200}, 400, "256"),
        ("/query", {"progression": "C G", "top": 10**9}, 400, "top"),
        ("/query", {"progression": "C G", "topp": 1}, 400, "topp"),
        ("/query", {"song": {"id": "a", "chords": [[1, 0, "C"]]}}, 400, "chord 1"),
        ("/query", {"song": {"id": "a", "chords": [[0, 1, "N"]]}}, 422, "no chords"),
        ("/query", b" " * (MAX_BODY_BYTES + 1), 413, "bytes"),
        ("/song", {"id": 1}, 400, "id"),
        ("/query", None, 405, "POST /query"),
        ("/nowhere", None, 404, "POST /query"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_are_json(daemon, path, body, status, cause):
    got, answer = daemon.ask(path, body)
    assert got == status
    assert cause in answer["error"]


def test_a_request_cannot_name_a_file(daemon, tmp_path):
    (tmp_path / "song.lab").write_text("0 2 A:min\n2 4 F:maj\n")
    (tmp_path / "scoring.json").write_text(json.dumps(vars(PRESETS["hanna"])))
    assert daemon.ask("/query", {"like": str(tmp_path / "song.lab")})[0] == 422
    assert daemon.ask("/query", {"like": "pop", "scoring": str(tmp_path / "scoring.json")})[0] == 400
    assert daemon.ask("/query", {"like": "pop", "scoring": vars(PRESETS["hanna"])})[0] == 200


def test_a_large_body_is_refused_before_it_is_sent(daemon):
    with daemon.connect() as connection:
        connection.sendall(b"POST /query HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n\r\n")
        assert b" 413 " in connection.recv(100)


def test_slow_and_broken_clients_hold_up_nobody(daemon):
    starts = [
        b"",
        b"POST /que",
        b"nonsense\r\n\r\n",
        b"POST /query HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{",
    ]
    with ExitStack() as stalled:
        for start in starts * 20:
            stalled.enter_context(daemon.connect()).sendall(start)
        assert daemon.best("Cm Ab Fm G Db") == ODD_ID


def test_the_socket_is_the_owners_alone(daemon):
    assert stat.S_IMODE(os.stat(daemon.address).st_mode) == 0o600
    assert stat.S_IMODE(os.stat(os.path.dirname(daemon.address)).st_mode) == 0o700


def test_a_second_daemon_is_refused(daemon, store, chordtool):
    assert "already running" in chordtool("serve", store, status=1).stderr
    assert daemon.best("ii7 V7 Imaj7") == "jazz"


def test_an_answer_about_another_store_or_from_another_version_is_not_taken(
    daemon, store, tmp_path, monkeypatch
):
    with pytest.raises(DaemonError, match="does not serve"):
        Client(daemon.address, store=shutil.copy2(store, tmp_path), timeout=120).search(QUERIES[0])
    monkeypatch.setattr("chordtool.daemon.rendezvous._PROGRAM", "0.0.1")
    with pytest.raises(DaemonError, match="does not serve"):
        Client(daemon.address, store=store, timeout=120).search(QUERIES[0])


def test_another_users_daemon_is_not_trusted(daemon, monkeypatch):
    someone_else = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: someone_else)
    with pytest.raises(DaemonError, match="another user"):
        Client(daemon.address).health()


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is absent")
def test_curl_is_a_client(daemon):
    command = ["curl", "-s", "--unix-socket", daemon.address, "localhost/query", "-d", '{"like": "pop"}']
    assert json.loads(subprocess.check_output(command))["hits"][0]["id"] == "pop, higher"
