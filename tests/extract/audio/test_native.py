import os
from itertools import pairwise, product

import numpy as np
import pytest
import vamp

from benchmarks.training import billboard
from chordtool.extract.audio import chroma, decoder
from chordtool.extract.audio.decoder import chords_of
from chordtool.extract.audio.plugin import plugin_folders
from chordtool.extract.audio.repeats import find_repeats
from chordtool.extract.audio.signal import RATE, analyse_recording
from chordtool.harmony.labels import chord_label, parse_label
from fixtures.synthesis import SONGS, synthesize, write_samples

CANON = SONGS["canon.flac"][1].split()


def chroma_for(labels, seconds=1.5, **how):
    return chroma.chroma_of([synthesize(labels, seconds, RATE, **how)])


def chords_in(spans):
    return [parse_label(label) for _, _, label in spans]


def test_chroma_matches_the_plugins(tmp_path, monkeypatch):
    samples = synthesize(CANON[:8], cents=25)
    samples += 0.02 * np.random.default_rng(0).standard_normal(len(samples)).astype(np.float32)
    write_samples(tmp_path / "a.wav", samples)
    monkeypatch.setenv("VAMP_PATH", os.pathsep.join(plugin_folders()))
    settings = {"parameters": {"rollon": 1}, "process_timestamp_method": vamp.vampyhost.SHIFT_DATA}
    theirs = vamp.collect(samples, 44_100, "nnls-chroma:nnls-chroma", "bothchroma", **settings)["matrix"][1]
    theirs = theirs[:256].reshape(128, 2, 24).mean(axis=1)
    ours = analyse_recording(str(tmp_path / "a.wav"), chroma.chroma_of).result[:128]
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.98
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.1)


# From bare sine waves the decoder misses some sevenths and inversions, as the model card says.
@pytest.mark.parametrize(
    ("progression", "harmonics"),
    [
        *product(["C", "F#m", "Eb B", "Bm7b5 E7 Am", "C Bdim Am Eaug"], [1, 3, 7]),
        *product(["Dm7 G7 Cmaj7 A7", "C G/B Am C/G"], [3, 7]),
    ],
)
def test_short_clips_of_plain_tones(progression, harmonics):
    labels = progression.split()
    assert chords_in(chords_of(chroma_for(labels, harmonics=harmonics))) == list(map(parse_label, labels))


def test_a_pause_is_no_chord():
    assert chords_in(chords_of(chroma_for(["C", "N", "G"]))) == [parse_label("C"), None, parse_label("G")]


def test_a_transposed_song_gives_the_transposed_chords():
    frames = chroma_for(CANON[:6]) + np.random.default_rng(0).exponential(0.4, (97, 24))
    moved = np.roll(frames.reshape(-1, 2, 12), 5, axis=2).reshape(-1, 24)
    expected = [
        (start, end, chord_label(parse_label(label).transposed(5))) for start, end, label in chords_of(frames)
    ]
    assert chords_of(moved) == expected


def test_sections_of_a_long_file_join_without_a_trace(monkeypatch):
    monkeypatch.setattr(chroma, "_TUNING_FRAMES", 100)
    monkeypatch.setattr(decoder, "_SECTION", 70)
    frames = chroma.chroma_of(np.array_split(synthesize(CANON, rate=RATE), 20))
    assert chords_in(chords_of(frames)) == list(map(parse_label, CANON))


def test_repeats_are_found():
    passage = np.random.default_rng(0).exponential(1, (100, 24)).astype(np.float32)
    places, weights = find_repeats(np.tile(passage, (3, 1)))
    assert sorted(places[150][weights[150] > 0.9]) == [50, 250]


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    group_of = np.minimum(np.arange(len(decoder.LABELS)), 2)
    shares, costs = np.zeros((6, len(group_of)), np.float32), random.uniform(0, 1, 6).astype(np.float32)
    shares[:, :3] = random.dirichlet([1, 1, 1], 6)

    def worth(path):
        return np.log(shares[range(6), path]).sum() - costs[1:] @ [a != b for a, b in pairwise(path)]

    found = decoder._best_path(shares, shares > 0, group_of, costs)
    assert tuple(found) == max(product(range(3), repeat=6), key=worth)


def test_accuracy_on_held_out_songs(data):
    songs = billboard.load("held-out")
    found = billboard.scores([song.spans for song in songs], [chords_of(song.chroma) for song in songs])
    assert found["majmin"] > 0.81


def test_the_weights_are_small_plain_arrays():
    assert decoder.WEIGHTS_FILE.stat().st_size < 2_000_000
    with np.load(decoder.WEIGHTS_FILE, allow_pickle=False) as arrays:
        assert all(np.isfinite(array).all() for array in arrays.values())
