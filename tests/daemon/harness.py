"""Small stores, and real daemons to serve them."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from chordtool.collection import Collection
from chordtool.harmony.labels import to_harte
from chordtool.song import Song
from chordtool.store.file import write_store

COMMAND = [sys.executable, "-m", "chordtool"]
ODD_ID = "/music/-caf\udce9\n\tdéjà \x1b[31m.mp3"


def song(song_id, chords, **fields):
    return Song(
        song_id, [(2.0 * i, 2.0 * i + 2, to_harte(name)) for i, name in enumerate(chords.split())], fields
    )


SONGS = [
    song("pop", "Am F C G " * 8, title="Four Chords", artist="The Fixtures"),
    song("pop, higher", "Bm G D A " * 8),
    song("jazz", "Dm7 G7 Cmaj7 Fmaj7 Bm7b5 E7 Am7 A7 " * 4),
    song("blues", "E7 A7 E7 B7 A7 E7 B7 " * 4),
    song(ODD_ID, "Cm Ab Fm G Db Gdim " * 4),
]


def store_of(path, songs=SONGS):
    write_store(str(path), Collection.of(songs))
    return path


class Daemon(NamedTuple):
    process: subprocess.Popen
    address: str

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(120)
        connection.connect(self.address)
        return connection

    def ask(self, path, body=None):
        """The status and the JSON, by plain HTTP."""
        with closing(HTTPConnection("localhost")) as connection:
            connection.sock = self.connect()
            data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
            connection.request("GET" if body is None else "POST", path, data)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def best(self, progression):
        status, answer = self.ask("/query", {"progression": progression})
        assert status == 200, answer
        return answer["hits"][0]["id"]

    def stop(self):
        """What it logged."""
        self.process.terminate()
        output, log = self.process.communicate(timeout=120)
        assert (self.process.returncode, output) == (0, "")
        return log


@contextmanager
def serving(store, *options, env=None, **popen):
    with subprocess.Popen(
        [*COMMAND, "serve", str(store), *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
        **popen,
    ) as process:
        try:
            ready = process.stdout.readline()
            assert ready, process.stderr.read()
            yield Daemon(process, ready.strip().rpartition(" on ")[2])
        finally:
            process.terminate()


def served_output(*arguments, env=None, **options):
    """What `query` writes, once it is shown that it loaded nothing to search with."""
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "chordtool", "query", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env=env,
        check=True,
        **options,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "chordtool.daemon.client" in imported
    assert not imported & {"numpy", "numba", "h5py", "aiohttp"}
    return done.stdout
