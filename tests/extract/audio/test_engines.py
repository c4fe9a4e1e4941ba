"""What both engines promise."""

import librosa
import matplotlib.image
import mir_eval
import numpy as np
import pytest

from chordtool.extract.audio.beats import snapped, track_beats
from chordtool.extract.audio.changes import spans_of
from chordtool.extract.audio.reader import read_audio
from chordtool.extract.options import ExtractOptions
from fixtures.synthesis import synthesize, write_samples

PROGRESSION = ["A:min", "F:maj", "C:maj", "G:7", "D:min", "Bb:maj"]
TONES = synthesize(PROGRESSION)


@pytest.fixture(params=["chordino", "native"])
def extract(request, tmp_path, capfd):
    def run(samples, plot=None, beats=False, **how):
        path = tmp_path / "song.wav"
        write_samples(path, samples, codec="pcm_f32le", **how)
        song = read_audio(str(path), ExtractOptions(request.param, beats=beats), plot)
        assert song.fields["engine"] == request.param
        assert capfd.readouterr() == ("", "")
        return song

    return run


def labels(song):
    return [label for _, _, label in song.chords if label != "N"]


def test_chords_and_their_times(extract):
    song = extract(TONES, tags={"title": "T", "artist": "A"})
    starts, ends, found = zip(*song.chords, strict=True)
    assert labels(song) == PROGRESSION
    assert starts[-5:] == pytest.approx([1.5, 3, 4.5, 6, 7.5], abs=0.15)
    assert (starts[0], starts[1:], ends[-1]) == (0, ends[:-1], 9)
    assert (song.fields["title"], song.fields["artist"]) == ("T", "A")
    mir_eval.chord.encode_many(found)


@pytest.mark.parametrize("channels", [[1e-3], [1e-6], [30_000], [1, -1], [1e-4, -1e-4], [0, 1], [1, -0.5, 0]])
def test_level_and_phase_change_nothing(extract, channels):
    faulty, normal = extract(np.outer(channels, TONES)), extract(TONES)
    assert labels(faulty) == labels(normal)
    assert [span[0] for span in faulty.chords] == pytest.approx([span[0] for span in normal.chords], abs=0.1)


@pytest.mark.parametrize("cents", [-40, -20, 20, 40])
def test_detuning_changes_no_chord(extract, cents):
    assert labels(extract(synthesize(PROGRESSION, cents=cents))) == PROGRESSION


@pytest.mark.parametrize("rate", [8000, 192_000])
def test_the_rate_changes_no_chord(extract, rate):
    assert labels(extract(synthesize(PROGRESSION[:3], rate=rate), rate=rate)) == PROGRESSION[:3]


@pytest.mark.parametrize("slope", [0, 0.5, 1], ids=["white", "pink", "brown"])
def test_noise_is_no_chord(extract, slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(441_000))
    noise = np.fft.irfft(spectrum / (np.arange(len(spectrum)) + 100) ** slope)
    assert extract(0.1 * noise / noise.std()).chords == [(0, 10, "N")]


def test_silence_is_no_chord(extract):
    assert extract(np.zeros(88_200)).chords == [(0, 2, "N")]


@pytest.mark.parametrize(("count", "end"), [(1, 0.001), (441, 0.01), (4410, 0.1)])
def test_shorter_than_a_frame_is_no_chord(extract, count, end):
    assert extract(TONES[5000 : 5000 + count], beats=True).chords == [(0, end, "N")]


def test_beats(extract):
    clicks = librosa.clicks(times=np.arange(0, 9, 0.5), sr=44_100, length=len(TONES))
    drums = 0.2 * np.random.default_rng(0).standard_normal(len(TONES)) * np.abs(clicks)
    song = extract(TONES + drums, beats=True)
    assert labels(song) == PROGRESSION
    assert song.fields["tempo"] == pytest.approx(120, abs=1)
    assert [start for start, _, _ in song.chords[-5:]] == pytest.approx([1.5, 3, 4.5, 6, 7.5], abs=0.04)


def test_plot(extract, tmp_path):
    with open(tmp_path / "a.png", "wb") as plot:
        song = extract(TONES, plot=plot, tags={"title": "$\\x{ 音\x1b$"})
    assert labels(song) == PROGRESSION
    assert matplotlib.image.imread(tmp_path / "a.png").std() > 0.05


def test_a_change_far_from_any_beat_stays():
    changes = [(0.0, "N"), (0.9, "C"), (1.1, "F"), (1.6, "G"), (5.0, "C")]
    moved = snapped(changes, np.array([0.5, 1, 1.5, 2]))
    assert spans_of(moved, 6) == [(0, 1, "N"), (1, 1.5, "F"), (1.5, 5, "G"), (5, 6, "C")]


def test_a_change_that_moves_onto_the_very_start_leaves_no_empty_span():
    moved = snapped([(0.186, "N"), (0.23, "C")], np.array([0, 0.5, 1]))
    assert spans_of(moved, 2) == [(0, 2, "C")]


@pytest.mark.parametrize("tempo", [84, 121, 150])
def test_beats_are_librosas(tempo):
    random = np.random.default_rng(tempo)
    onsets = random.exponential(0.1, 2000)
    onsets[np.rint(np.arange(5, 1990, 60 * 11025 / 256 / tempo)).astype(int)] += 1
    _, expected = librosa.beat.beat_track(onset_envelope=onsets, sr=11025, hop_length=256, trim=False)
    assert mir_eval.beat.f_measure(expected / 43, track_beats(onsets) / 43) > 0.97
