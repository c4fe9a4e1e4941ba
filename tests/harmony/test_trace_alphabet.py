import numpy as np
import pytest

from chordtool.extract.files import extract_file
from chordtool.extract.options import ExtractOptions
from chordtool.harmony.traces import SILENCE, trace_of
from fixtures.synthesis import synthesize, write_samples


def symbols(trace):
    return np.frombuffer(trace, np.uint8).astype(int)


@pytest.mark.parametrize("semitones", [1, 7])
def test_transposing_the_music_turns_each_symbol(semitones):
    profiles = np.random.default_rng(0).random((200, 2, 12)) ** 4
    plain = symbols(trace_of(profiles.reshape(-1, 24)))
    moved = symbols(trace_of(9 * np.roll(profiles, semitones, axis=2).reshape(-1, 24)))
    assert moved.tolist() == (plain // 12 * 12 + (plain + semitones) % 12).tolist()


def test_a_recording_has_a_symbol_every_half_second_with_its_bass(tmp_path):
    write_samples(tmp_path / "a.wav", synthesize(["C", "N", "Am", "F", "G"], seconds=2))
    trace = symbols(extract_file(str(tmp_path / "a.wav"), ExtractOptions("native"))[0].trace)
    assert len(trace) == 20
    assert trace[5:7].tolist() == [SILENCE, SILENCE]
    assert (trace[[1, 9, 13, 17]] % 12).tolist() == [0, 9, 5, 7]
