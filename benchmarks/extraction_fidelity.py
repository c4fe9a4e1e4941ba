"""On the real recordings: how closely we follow the plugin, and what a fault in the recording changes."""

import os
import tempfile
from pathlib import Path

import librosa
import numpy as np
import soxr
import vamp

from benchmarks.common import print_table
from benchmarks.extraction import RECORDINGS, plain
from benchmarks.training.billboard import scores
from chordtool.extract.audio.changes import spans_of
from chordtool.extract.audio.chroma import chroma_of
from chordtool.extract.audio.plugin import plugin_folders
from chordtool.extract.audio.reader import read_audio
from chordtool.extract.audio.signal import analyse_recording
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.labels import to_harte
from fixtures.synthesis import write_samples

RATE = 44_100
CENTS = (-40, 40)


def chords(path, engine):
    return read_audio(str(path), ExtractOptions(engine)).chords


def agreement(first, second, metric):
    return scores([first], [second], [metric])[metric]


def plugin_agreement(path):
    """mir_eval's `tetrads` between our Chordino chords and the plugin's at its own settings."""
    ours = chords(path, "chordino")
    changes = [(float(found["timestamp"]), to_harte(found["label"])) for found in plain(path)]
    return agreement(spans_of(changes, ours[-1][1]), ours, "tetrads")


def chroma_correlation(path, roll_on):
    samples, _ = librosa.load(path, sr=RATE)
    settings = {"parameters": {"rollon": roll_on}, "process_timestamp_method": vamp.vampyhost.SHIFT_DATA}
    theirs = vamp.collect(samples, RATE, "nnls-chroma:nnls-chroma", "bothchroma", **settings)["matrix"][1]
    ours = analyse_recording(str(path), chroma_of).result[: len(theirs) // 2]
    paired = theirs[: 2 * len(ours)].reshape(-1, 2, 24).mean(axis=1)
    return float(np.corrcoef(ours.ravel(), paired.ravel())[0, 1])


def faulty_copies(path):
    """Each fault's name and samples, and the factor by which it stretches time."""
    samples, _ = librosa.load(path, sr=RATE, mono=False)
    yield "60 dB quieter", samples / 1000, 1
    yield "opposite phase", samples * [[1], [-1]], 1
    for cents in CENTS:
        stretch = 2 ** (-cents / 1200)
        yield f"{cents:+} cents", soxr.resample(samples.T, RATE, RATE * stretch).T, stretch


def measures(path, copy):
    yield "Chordino against the plugin, tetrads", plugin_agreement(path)
    for roll_on in (1, 0):
        yield f"chroma correlation, roll-on {roll_on}%", chroma_correlation(path, roll_on)
    normal = {engine: chords(path, engine) for engine in ("chordino", "native")}
    for fault, samples, stretch in faulty_copies(path):
        write_samples(copy, samples, codec="pcm_f32le")
        for engine, expected in normal.items():
            found = [(start / stretch, end / stretch, label) for start, end, label in chords(copy, engine)]
            yield f"{fault}, {engine}, majmin", agreement(expected, found, "majmin")


if __name__ == "__main__":
    os.environ["VAMP_PATH"] = os.pathsep.join(plugin_folders())
    with tempfile.TemporaryDirectory() as scratch:
        columns = [dict(measures(path, Path(scratch, "copy.wav"))) for path in RECORDINGS]
    header = ["", *(path.stem[-12:] for path in RECORDINGS)]
    print_table([header, *([name, *(column[name] for column in columns)] for name in columns[0])])
