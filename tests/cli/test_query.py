import json
import os
import pty
import subprocess

import pytest

from chordtool.formats.lab import format_lab
from chordtool.formats.stream import format_song
from tests.daemon.harness import COMMAND, ODD_ID, SONGS, served_output, serving, song, store_of

RECORD = format_song(song("demo\udcff", "Gm Eb Bb F " * 6)).decode()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = store_of(tmp_path_factory.mktemp("query") / "songs.h5")
    with serving(path):
        yield path


def rows(output):
    return [line.split("\t") for line in output.splitlines()]


@pytest.mark.parametrize(
    "options", [["--batch", "--show"], ["--batch", "--json", "--show", "--gap-open=3"], ["--like", ODD_ID]]
)
def test_output_is_the_same_with_and_without_the_daemon(store, chordtool, options):
    lines = f"Am F C G\n{RECORD}Cm Ab Fm G D♭\n"
    alone = chordtool("query", store, "--no-daemon", *options, input=lines).stdout
    assert alone
    assert served_output(store, *options, input=lines, env={"LC_ALL": "C"}) == alone


def test_a_progression_in_one_word_or_several(store, chordtool):
    output = chordtool("query", store, "Gm Eb Bb F", "--top=2").stdout
    assert chordtool("query", "--top", 2, store, "Gm", "-", "Eb", "-", "Bb", "-", "F").stdout == output
    first, second = rows(output)
    assert (first[:2], first[3], second[:2], second[3]) == (["1", "pop"], "2", ["2", "pop, higher"], "4")
    assert first[6].startswith("A:min F C G") and len(first) == 7


def test_odd_names_stay_whole_in_json_and_in_one_row(store, chordtool):
    assert json.loads(chordtool("query", store, "Cm Ab Fm G Db", "--top=1", "--json").stdout)["id"] == ODD_ID
    [row] = rows(chordtool("query", store, "Cm Ab Fm G Db", "--top=1").stdout)
    assert row[1] == "/music/-caf\udce9\\n\\tdéjà \\x1b[31m.mp3"


def test_like_a_file_or_a_piped_song(store, chordtool, tmp_path):
    (tmp_path / "demo.lab").write_text(format_lab(song("", "Gm Eb Bb F " * 6)))
    hits = rows(chordtool("query", store, "--like", "demo.lab", cwd=tmp_path).stdout)
    assert {hits[0][1], hits[1][1]} == {"pop", "pop, higher"}
    assert float(hits[0][7]) >= 0
    assert rows(chordtool("query", store, "--like=-", input=RECORD).stdout) == hits


def test_a_batch_names_bad_lines_and_goes_on(store, chordtool):
    lines = f'\ufeffAm F C G\r\nAm Hx\n\n{{"id": "cut\n{{"id": "silent", "chords": []}}\n{RECORD}'
    done = chordtool("query", store, "--batch", "--top=1", "--max-expect=1000", input=lines, status=3)
    typed, record = rows(done.stdout)
    assert typed[7:] == ["", "Am F C G"]
    assert record[7] and record[8] == "demo\udcff"
    assert [line.split(": ")[2] for line in done.stderr.splitlines()] == ["line 2", "line 4", "line 5"]
    assert "empty" in chordtool("query", store, "--batch", status=1).stderr


@pytest.mark.parametrize("options", [[], ["--no-daemon"]])
def test_a_batch_answers_line_by_line_from_the_newest_store(store, options):
    command = [*COMMAND, "query", store, "--batch", "--top=1", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as batch:
        for name in ("first", "second"):
            store_of(store, [*SONGS, song(name, "C F# Eb A " * 4)])
            print("C F# Eb A", file=batch.stdin, flush=True)
            assert batch.stdout.readline().split("\t")[1] == name
    store_of(store)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["Am Fmja7"], 2, "Fmaj7"),
        (["C G", "--top=0"], 2, "--top"),
        (["C G", "--max-expect=1"], 2, "typed progression"),
        (["C G", "--like=pop"], 2, "Usage"),
        (["--like="], 2, "--like"),
        (["--like=absent.mp3"], 1, "absent.mp3"),
    ],
)
def test_mistakes_are_named(store, chordtool, arguments, status, words):
    assert words in chordtool("query", store, *arguments, status=status).stderr


def test_a_batch_does_not_wait_on_a_terminal(store):
    ours, theirs = pty.openpty()
    done = subprocess.run(
        [*COMMAND, "query", store, "--batch"], stdin=theirs, capture_output=True, timeout=120
    )
    os.close(ours), os.close(theirs)
    assert done.returncode == 2 and b"Usage" in done.stderr
