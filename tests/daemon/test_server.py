import json
import os
import signal
import socket
import time

import pytest

from chordtool.daemon.client import Client, DaemonError
from chordtool.daemon.rendezvous import sockets_for
from chordtool.daemon.sockets import bound, default_socket
from chordtool.errors import ChordtoolError
from chordtool.library.library import Library
from chordtool.search.query import Query
from tests.daemon.harness import SONGS, served_output, serving, song, store_of

RARE = "C F# Eb A Caug"


def with_rare(name):
    return [*SONGS, song(name, f"{RARE} " * 4)]


def test_new_versions_are_served_at_once_and_bad_ones_never(tmp_path, chordtool):
    store = store_of(tmp_path / "songs.h5")
    with serving(store) as daemon:
        for name in "abcde":
            store_of(store, with_rare(name))
            assert daemon.best(RARE) == name
        store_of(store, with_rare("by the command"))
        assert served_output(store, RARE).split("\t")[1] == "by the command"

        whole = store.read_bytes()
        for garbage in (b"garbage", whole[: len(whole) // 2], b""):
            store.write_bytes(garbage)
            assert daemon.best(RARE) == "by the command"
        assert "not a chordtool store" in daemon.ask("/health")[1]["problem"]
        assert "not a chordtool store" in chordtool("query", store, RARE, status=1).stderr
        store.unlink()
        assert daemon.best(RARE) == "by the command"

        store_of(store, with_rare("mended"))
        assert daemon.best(RARE) == "mended"
        assert daemon.ask("/health")[1]["problem"] is None
        log = daemon.stop()
    assert all(words in log for words in ("not a chordtool store", "damaged", "No such file", "good again"))


def test_the_daemon_is_found_by_any_path_and_ends_cleanly(tmp_path):
    deep = tmp_path / ("long" * 50) / "caf\udce9"
    deep.mkdir(parents=True)
    store, link = store_of(deep / "songs.h5"), tmp_path / "link.h5"
    link.symlink_to(store)
    with serving(link, "--socket=own.sock", cwd=deep) as daemon:
        for name, folder in ((store, "/"), ("songs.h5", deep), ("link.h5", tmp_path)):
            assert served_output(name, "ii7 V7 Imaj7", cwd=folder, env={}).startswith("1\tjazz\t")
        assert served_output(store, "--like=pop", "--socket=own.sock", cwd=deep).startswith(
            "1\tpop, higher\t"
        )

        link.unlink()
        link.symlink_to(store_of(tmp_path / "other.h5", with_rare("other")))
        assert served_output(link, RARE).startswith("1\tother\t")
        assert "other" not in [hit.id for hit in Library(store).search(Query(RARE))]

        daemon = daemon._replace(address=sockets_for(str(link))[0])
        body = json.dumps({"progression": RARE}).encode()
        with daemon.connect() as under_way, daemon.connect():
            head = f"POST /query HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: {len(body)}"
            under_way.sendall(f"{head}\r\n\r\n".encode())
            assert b" 100 " in under_way.recv(100)
            daemon.process.terminate()
            while (deep / "own.sock").exists():
                time.sleep(0.01)
            time.sleep(0.3)
            under_way.sendall(body)
            assert b'"id": "other"' in under_way.makefile("rb").read()
            assert daemon.process.wait(120) == 0
        assert daemon.process.stderr.read() == ""
    assert sockets_for(str(store)) == sockets_for(str(link)) == []


def test_tcp_needs_the_token_and_a_hung_or_dead_daemon_is_passed_over(tmp_path):
    store = store_of(tmp_path / "songs.h5")
    (tmp_path / "token").write_text("open sesame\n")
    query = Query("Am F C G")
    with serving(store, "--listen=127.0.0.1:0", f"--token-file={tmp_path / 'token'}") as daemon:
        address = ("127.0.0.1", int(daemon.address.rpartition(":")[2]))
        hits = Client(address, token="open sesame", timeout=120).search(query)
        for token in (None, "", "open", "sésame"):
            with pytest.raises(DaemonError, match="token"):
                Client(address, token=token, timeout=120).info()
        assert served_output(store, "Am F C G").startswith(f"1\t{hits[0].id}\t")

        [path] = sockets_for(str(store))
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            os.waitpid(daemon.process.pid, os.WUNTRACED)
            with pytest.raises(DaemonError, match="timed out"):
                Client(path, timeout=0.05).search(query)
        finally:
            daemon.process.kill()
    assert Library(store).search(query) == hits
    with socket.socket(socket.AF_UNIX) as successor, bound(successor, path):
        assert successor.getsockname() == path
    assert not os.path.exists(path)


def test_what_cannot_be_served_is_refused(tmp_path, chordtool):
    store = tmp_path / "songs.h5"
    assert "No such file" in chordtool("serve", store, status=1).stderr
    store.write_text("notes")
    assert "not a chordtool store" in chordtool("serve", store, status=1).stderr
    assert sockets_for(str(store)) == []
    assert "not a socket" in chordtool("serve", store, f"--socket={store}", status=1).stderr
    assert store.read_text() == "notes"
    assert "too long" in chordtool("serve", store, f"--socket={tmp_path / ('x' * 120)}", status=1).stderr
    no_token = {"CHORDTOOL_TOKEN": ""}
    assert "token" in chordtool("serve", store, "--listen=127.0.0.1:0", status=2, env=no_token).stderr
    assert "HOST:PORT" in chordtool("serve", store, "--listen=8440", status=2).stderr


def test_a_folder_that_others_can_write_in_is_not_used(tmp_path, monkeypatch):
    for module in ("rendezvous", "sockets"):
        monkeypatch.setattr(f"chordtool.daemon.{module}.socket_folder", lambda: str(tmp_path / "sockets"))
    path = default_socket("songs.h5")
    open(path, "w").close()
    assert sockets_for("songs.h5") == [path]
    (tmp_path / "sockets").chmod(0o777)
    assert sockets_for("songs.h5") == []
    with pytest.raises(ChordtoolError, match="yours alone"):
        default_socket("songs.h5")


@pytest.mark.parametrize("options", [[], ["--socket=own.sock"]])
def test_a_deleted_socket_is_bound_again(tmp_path, options):
    store = store_of(tmp_path / "songs.h5")
    with serving(store, *options, cwd=tmp_path) as daemon:
        for deleted in (tmp_path / daemon.address, *sockets_for(str(store))):
            while not sockets_for(str(store)):
                time.sleep(0.02)
            os.unlink(deleted)
            while not (os.path.exists(deleted) and sockets_for(str(store))):
                assert daemon.process.poll() is None
                time.sleep(0.02)
            assert served_output(store, "Am F C G").startswith("1\tpop\t")
        assert daemon.stop() == ""
    assert sockets_for(str(store)) == []
