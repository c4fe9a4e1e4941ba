import mir_eval
import numpy as np
import pytest

from chordtool.errors import ChordtoolError
from chordtool.experiments.midi_accuracy import accuracy, labelled_pairs, midi_accuracy


def mir_eval_majmin(truth, estimate):
    def columns(spans):
        return np.array([span[:2] for span in spans], float), [span[2] for span in spans]

    return mir_eval.chord.evaluate(*columns(truth), *columns(estimate))["majmin"]


def test_a_worked_example():
    truth = [
        (0, 1, "N"),
        (1, 5, "C:maj7"),
        (5, 7, "A:min/b3"),
        (7, 8, "G:sus4"),
        (8, 9, "F:maj/2"),
        (9, 11, "G"),
    ]
    estimate = [(0, 2, "N"), (2, 6, "C:7"), (6, 7, "A:maj"), (7, 10, "C:maj")]
    result = accuracy([(truth, estimate), ([(0, 1, "C")], [(0, 3, "C")])])
    assert mir_eval_majmin(truth, estimate) == pytest.approx(4 / 9)
    assert (result.songs, result.majmin, result.overall) == pytest.approx((2, (4 / 9 + 1) / 2, 5 / 10))
    assert result.root_errors == pytest.approx((0, 0, 1 / 4, 0, 3 / 4, 0))


def test_a_folder_with_no_songs(tmp_path):
    with pytest.raises(ChordtoolError, match="no midi"):
        midi_accuracy(tmp_path, "default")


def test_rwc_scores_as_mir_eval_does_and_stays_accurate(data):
    pairs = labelled_pairs(data / "rwc", "default")
    for pair in pairs[::5]:
        assert accuracy([pair]).majmin == pytest.approx(mir_eval_majmin(*pair))
    assert accuracy(pairs).majmin > 0.85
