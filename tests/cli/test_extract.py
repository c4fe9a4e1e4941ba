import json
import os
import resource

import mir_eval
import pytest

from fixtures.synthesis import write_song


def stream(*ids):
    return "".join(json.dumps({"id": song_id, "chords": [[0, 1, "C:maj"]]}) + "\n" for song_id in ids)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_bad_files_are_named_and_the_rest_go_on(tmp_path, chordtool):
    for name in ("a.flac", "c.wav"):
        write_song(tmp_path / name, ["Am", "F", "C", "G"])
    (tmp_path / "b.mp3").write_text("not audio")
    os.truncate(tmp_path / "c.wav", (tmp_path / "c.wav").stat().st_size // 2)
    done = chordtool("extract", tmp_path, status=3)
    [whole] = map(json.loads, done.stdout.splitlines())
    assert [label for _, _, label in whole["chords"] if label != "N"] == ["A:min", "F:maj", "C:maj", "G:maj"]
    assert whole["source"]["folder"] == str(tmp_path)
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        f"{tmp_path}/b.mp3",
        f"{tmp_path}/c.wav",
    ]


def test_a_missing_plugin_stops_the_run_with_one_message(tmp_path, chordtool):
    for name in ("a.wav", "b.wav"):
        write_song(tmp_path / name, ["C"])
    done = chordtool("extract", "--engine=chordino", tmp_path, env={"VAMP_PATH": "/nowhere"}, status=1)
    assert done.stderr.count("\n") == 1 and "/nowhere" in done.stderr


def test_out_mirrors_the_folder_and_can_be_run_again(tmp_path, chordtool):
    music, out = tmp_path / "music", tmp_path / "out"
    (music / "album").mkdir(parents=True)
    (music / "album/a.txt").write_text("0\t1\tG\n")
    for label in ("C:maj", "D:min"):
        (music / "album/a.lab").write_text(f"0 2 {label}\n")
        assert chordtool("extract", music, "--format=lab", f"--out={out}", "--force").stdout == ""
        assert files_in(out) == ["album/a.lab", "album/a.txt.lab"]
        assert mir_eval.io.load_labeled_intervals(str(out / "album/a.lab"))[1] == [label]


def test_no_id_writes_outside_the_folder(tmp_path, chordtool):
    out = tmp_path / "deep/out"
    out.mkdir(parents=True)
    (tmp_path / "precious").write_text("kept")
    (out / "link").symlink_to(tmp_path)
    (out / "direct.jams").symlink_to(tmp_path / "precious")
    ids = ["../../up", f"{tmp_path}/abs", "..", "nul\0", "\ud800", "x" * 999, "direct", "/a/same", "/b/same"]
    done = chordtool(
        "extract", "--format=jams", f"--out={out}", "--force", input=stream(*ids, "link/x"), status=3
    )
    assert done.stderr.count("\n") == 1 and "link/x" in done.stderr
    assert len(files_in(out)) == len(ids) == len(files_in(tmp_path)) - 1
    assert (tmp_path / "precious").read_text() == "kept"


def test_no_input_is_written_over(tmp_path, chordtool):
    (tmp_path / "a.csv").write_text("0,1,G\n")
    (tmp_path / "a.lab").write_text("# mine\n0 1 C\n")
    chordtool("extract", tmp_path, f"--out={tmp_path}", status=3)
    chordtool("extract", tmp_path / "a.csv", tmp_path / "a.lab", f"--out={tmp_path}", "--force", status=3)
    chordtool("extract", f"--out={tmp_path}", "--force", input=stream("a", f"{tmp_path}/a.lab"), status=3)
    assert (tmp_path / "a.lab").read_text() == "# mine\n0 1 C\n"


def test_an_annotation_named_outright_may_have_any_suffix(tmp_path, chordtool):
    (tmp_path / "song.chords").write_text("0 2 Am\n")
    assert json.loads(chordtool("extract", tmp_path / "song.chords").stdout)["chords"] == [[0, 2, "A:min"]]


def test_a_failed_write_leaves_the_old_file_and_no_part_of_the_new(tmp_path, chordtool):
    def allow_ten_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    (tmp_path / "old.lab").write_text("0 1 G\n")
    for name in ("old", "new"):
        done = chordtool(
            "extract",
            f"--out={tmp_path}",
            "--force",
            input=stream(name),
            status=1,
            preexec_fn=allow_ten_bytes,
            env={"PYTHONDONTWRITEBYTECODE": "1"},
        )
        assert f"{name}.lab" in done.stderr
    assert files_in(tmp_path) == ["old.lab"]
    assert (tmp_path / "old.lab").read_text() == "0 1 G\n"


def test_a_file_that_differs_is_left_and_named_unless_forced(tmp_path, chordtool):
    write_song(tmp_path / "song.mp3", ["Am", "F"])
    mine = {tmp_path / "song.lab": b"0 3 A:min7\n", tmp_path / "song.png": b"my cover"}
    for path, content in mine.items():
        path.write_bytes(content)
    command = ["extract", tmp_path / "song.mp3", f"--out={tmp_path}", f"--plot={tmp_path}"]
    complaints = chordtool(*command, status=3).stderr
    assert all(path.read_bytes() == content and str(path) in complaints for path, content in mine.items())
    chordtool(*command, "--force")
    assert all(path.read_bytes() != content for path, content in mine.items())
    chordtool(*command)


@pytest.mark.parametrize("out", [".", "chords"])
@pytest.mark.parametrize("by_glob", [False, True])
def test_running_again_does_not_read_its_own_output(tmp_path, chordtool, out, by_glob):
    (tmp_path / "song.cho").write_text("[C]One [G]two\n")
    (tmp_path / "song.txt").write_text("0\t1\tG\n")
    # Naming the output folder with another format is a way to convert its files, so that is left out.
    kinds = ["lab"] if by_glob and out != "." else ["lab", "jams"]
    for kind in kinds * 3:
        inputs = sorted(tmp_path.iterdir()) if by_glob else [tmp_path]
        chordtool("extract", *inputs, f"--format={kind}", f"--out={tmp_path / out}")
    written = [os.path.normpath(f"{out}/song{middle}.{kind}") for middle in ("", ".txt") for kind in kinds]
    assert files_in(tmp_path) == sorted(["song.cho", "song.txt", *written])


def test_beats_on_two_workers_with_an_empty_kernel_cache(tmp_path, chordtool):
    for name in "ab":
        write_song(tmp_path / f"{name}.wav", ["Am", "F", "C", "G"] * 2)
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / ".cache")}
    first, again = (chordtool("extract", tmp_path, "--beats", "--jobs=2", env=cache).stdout for _ in range(2))
    assert first == again and first.count('"tempo"') == 2
