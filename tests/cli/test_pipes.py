import json
import os
import pty
import shlex
import subprocess
import sys
import termios

import pytest

from fixtures.synthesis import write_song

COMMAND = [sys.executable, "-m", "chordtool"]
NAMES = ["-dash.lab", "caf\udce9.lab", "esc\x1b[2J.lab", "new\nline.lab", "tab\t and space.lab", "é.lab"]


def ids_in(stream):
    return [json.loads(line)["id"] for line in stream.splitlines()]


def test_odd_names_survive_the_pipe_and_the_store(tmp_path, chordtool):
    for name in NAMES:
        (tmp_path / name).write_text("0 1 C:maj7\n")
    here = {"cwd": tmp_path, "env": {"LANG": "C", "LC_ALL": "C"}}
    songs = chordtool("extract", "-0", input="\0".join(NAMES), **here).stdout
    assert songs == chordtool("extract", "--", *NAMES, **here).stdout
    chordtool("index", "s.h5", input=chordtool("simplify", "--alphabet=majmin", input=songs).stdout, **here)
    exported = chordtool("export", "s.h5", **here).stdout
    assert ids_in(exported) == [f"{tmp_path}/{name}" for name in NAMES]
    assert exported.count('"C:maj"]') == len(NAMES)


def test_paths_on_standard_input_are_answered_as_they_come(tmp_path):
    (tmp_path / "a.lab").write_text("0 1 C\n")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "extract"], cwd=tmp_path, text=True, **pipes) as run:
        print("missing.lab\na.lab", file=run.stdin, flush=True)
        assert ids_in(run.stdout.readline()) == [f"{tmp_path}/a.lab"]
        assert "missing.lab" in run.stderr.readline()
        run.stdout.close()  # As `head` does, while more input may still come.
        print("a.lab", file=run.stdin, flush=True)
        assert (run.wait(60), run.stderr.read()) == (0, "")


def test_a_stream_never_opens_a_path(tmp_path, chordtool):
    (tmp_path / "a.lab").write_text("0 1 C\n")
    done = chordtool("simplify", input=f'C"]]}}\n{{"id": "x", "chords": []}}\n{tmp_path}/a.lab\n', status=3)
    assert ids_in(done.stdout) == ["x"]
    assert "line 1" in done.stderr and "line 3" in done.stderr


@pytest.mark.parametrize(("text", "message"), [("", "is empty"), ("a.mp3\0b.mp3\0", "-0")])
def test_a_pipe_without_songs_says_so(chordtool, text, message):
    assert message in chordtool("simplify", input=text, status=1).stderr


@pytest.mark.parametrize("arguments", [["extract"], ["simplify", "-"], ["index", "s.h5"]])
def test_a_command_does_not_wait_on_a_terminal(arguments, tmp_path):
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [*COMMAND, *arguments], stdin=terminal, capture_output=True, timeout=60, cwd=tmp_path
    )
    os.close(screen), os.close(terminal)
    assert done.returncode == 2 and b"Usage:" in done.stderr


def test_a_terminal_gets_a_bar_and_no_escapes_from_names(tmp_path):
    (tmp_path / "a\x1b\x9b.lab").write_text("0 1 C\n")
    (tmp_path / "b\x1b\x9b.lab").write_text("0 1 H:what\n")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, "extract", tmp_path], stdout=terminal, stderr=terminal, timeout=60)
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError):  # A terminal's way of ending.
        while True:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"0/2" in shown and b"H:what" in shown and b"chords" in shown
    assert b"\x1b" not in shown and b"\x9b" not in shown


def test_annotations_and_streams_load_no_compiler_and_no_decoder(tmp_path):
    (tmp_path / "a.lab").write_text("0 1 C\n")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "index", tmp_path / "s.h5", tmp_path, "-"]
    done = subprocess.run(
        command, input='{"id": "x", "chords": []}', capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "h5py" in imported and not imported & {"numba", "av", "vamp", "tqdm", "distributed"}


def test_a_store_with_no_folder_to_be_in_is_refused_before_any_work(tmp_path, chordtool):
    done = chordtool("index", tmp_path / "absent/s.h5", tmp_path / "unread.mp3", status=1)
    assert done.stderr == f"chordtool: {tmp_path}/absent/s.h5: cannot be written: its folder does not exist\n"


def test_a_closed_standard_error_stops_nothing(tmp_path, chordtool):
    (tmp_path / "a.lab").write_text("0 1 H:what\n")
    (tmp_path / "b.lab").write_text("0 1 C\n")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "index", tmp_path / "s.h5", tmp_path], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 3
    assert ids_in(chordtool("export", tmp_path / "s.h5").stdout) == [f"{tmp_path}/b.lab"]


@pytest.mark.parametrize(
    "command",
    [
        "simplify s.jsonl",
        "extract < s.jsonl",
        "simplify < list",
        "query s.h5 --batch < s.jsonl",
        "export s.jsonl",
    ],
)
def test_appending_to_an_input_is_refused(tmp_path, command):
    line = '{"id": "x", "chords": [[0, 1, "C"]]}\n'
    (tmp_path / "s.jsonl").write_text(line)
    (tmp_path / "list").write_text("s.jsonl\n")
    script = f"ulimit -f 100; {shlex.join(COMMAND)} {command} >> s.jsonl"
    done = subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "both read and written" in done.stderr
    assert (tmp_path / "s.jsonl").read_text() == line


def test_ids_do_not_depend_on_the_locale(tmp_path, chordtool):
    """Without UTF-8 mode, the C locale decodes names as ASCII, just as others decode them as Latin-1."""
    other_locale = {"env": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}}
    (music := tmp_path / "Músic").mkdir()
    store = tmp_path / "s.h5"
    (music / "Café.lab").write_text("0 1 C\n1 2 G\n")
    chordtool("index", store, music)
    write_song(music / "Été.wav", ["C", "G"])
    chordtool("index", store, "--update", **other_locale)
    assert ids_in(chordtool("export", store).stdout) == [f"{music}/Café.lab", f"{music}/Été.wav"]
    assert chordtool("index", store, "--update", "--dry-run").stdout == ""
    chordtool("extract", music / "Café.lab", f"--out={tmp_path}/out", **other_locale)
    assert os.listdir(tmp_path / "out") == ["Café.lab"]
    chordtool("index", store, "--remove", music / "Café.lab", **other_locale)
    assert ids_in(chordtool("export", store).stdout) == [f"{music}/Été.wav"]
