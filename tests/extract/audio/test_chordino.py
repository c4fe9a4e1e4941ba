import json
import shutil

import numpy as np
import pytest
import vamp

from benchmarks.training.billboard import scores
from chordtool.extract.audio import chordino
from chordtool.extract.audio.changes import spans_of
from chordtool.extract.audio.plugin import CHORDINO, plugin_status, resolve_engine
from chordtool.extract.audio.reader import read_audio
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.labels import to_harte
from fixtures.synthesis import SONGS, synthesize, write_samples, write_song

OPTIONS = ExtractOptions("chordino")


@pytest.fixture
def song(tmp_path):
    write_song(tmp_path / "song.wav", ["Am", "F", "C"])
    return tmp_path / "song.wav"


def test_agrees_with_the_plugin_at_its_own_settings(tmp_path):
    samples = synthesize(SONGS["circle.m4a"][1].split(), 1.1)
    samples += 0.05 * np.random.default_rng(0).standard_normal(len(samples)).astype(np.float32)
    write_samples(tmp_path / "a.wav", samples)
    ours = read_audio(str(tmp_path / "a.wav"), OPTIONS).chords
    features = vamp.collect(samples, 44_100, CHORDINO)["list"]
    theirs = spans_of(
        [(float(found["timestamp"]), to_harte(found["label"])) for found in features], ours[-1][1]
    )
    assert len(theirs) > 10
    assert scores([theirs], [ours], ["tetrads"])["tetrads"] > 0.99


def test_pieces_of_a_long_file_join_without_a_trace(tmp_path, monkeypatch):
    write_song(tmp_path / "a.wav", SONGS["canon.flac"][1].split())
    whole = read_audio(str(tmp_path / "a.wav"), OPTIONS)
    monkeypatch.setattr(chordino, "_PIECE_FRAMES", 160)
    monkeypatch.setattr(chordino, "_OVERLAP_FRAMES", 60)
    assert read_audio(str(tmp_path / "a.wav"), OPTIONS) == whole


def test_auto_takes_the_plugin_where_it_loads():
    assert resolve_engine("auto") == "chordino"


def test_a_missing_plugin(chordtool, song, tmp_path):
    env = {"VAMP_PATH": str(tmp_path)}
    message = chordtool("extract", "--engine=chordino", song, env=env, status=1).stderr
    assert f"not in {tmp_path}." in message
    assert "Vamp Plugin Pack" in message
    assert json.loads(chordtool("extract", song, env=env).stdout)["engine"] == "native"


def test_an_unloadable_plugin(chordtool, song, tmp_path):
    (tmp_path / "nnls-chroma.so").write_text("not a library")
    done = chordtool("extract", "--engine=chordino", song, env={"VAMP_PATH": str(tmp_path)}, status=1)
    assert f"{tmp_path}/nnls-chroma.so does not load" in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_stray_chord_dictionary_changes_nothing(chordtool, song, tmp_path):
    shutil.copy(plugin_status()["path"], tmp_path)
    (tmp_path / "chord.dict").write_text("dim=1,0,0,0,0,0,0,0,0,0,0,0,1,0,0,1,0,0,1,0,0,0,0,0\n")
    done = chordtool("extract", "--engine=chordino", song, env={"VAMP_PATH": str(tmp_path)})
    assert [label for _, _, label in json.loads(done.stdout)["chords"]] == ["N", "A:min", "F:maj", "C:maj"]
