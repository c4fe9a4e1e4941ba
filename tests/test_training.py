import mir_eval
import numpy as np
import pytest

from benchmarks.training import billboard
from benchmarks.training.examples import right_states
from chordtool.extract.audio.network import FEATURES, forward
from chordtool.extract.audio.vocabulary import LABELS


@pytest.mark.parametrize(
    ("label", "state"),
    [
        ("N", "N"),
        ("A:min/b3", "A:min/b3"),
        ("C:maj/2", "C:maj"),
        ("C:maj/b7", "C:7/b7"),
        ("E:7(#9)", "E:7"),
        ("D:min9", "D:min7"),
    ],
)
def test_an_annotation_is_taught_as_its_nearest_state(label, state):
    assert [LABELS[index] for index in np.flatnonzero(right_states(label)[0])] == [state]


def test_a_chord_with_no_third_teaches_only_its_root():
    taught = {LABELS[index] for index in np.flatnonzero(right_states("G:5")[0])}
    assert taught == {label for label in LABELS if label.startswith("G:")}


def test_scores_are_mir_evals():
    truth = [(0, 2, "C:maj"), (2, 3, "G:sus4"), (3, 7, "A:min7"), (7, 8, "N")]
    estimate = [(0, 2.5, "C:maj/3"), (2.5, 5, "A:min"), (5, 7.5, "A:min7")]
    columns = [
        (np.array([span[:2] for span in spans]), [span[2] for span in spans]) for spans in (truth, estimate)
    ]
    expected = mir_eval.chord.evaluate(*columns[0], *columns[1])
    for metric, score in billboard.scores([truth], [estimate]).items():
        assert score == pytest.approx(expected[metric])


def test_numpy_runs_the_network_that_pytorch_trains():
    torch = pytest.importorskip("torch")
    from benchmarks.training.train import convolve, initial_weights

    torch.manual_seed(0)
    weights = {name: weight.detach() + 0.01 for name, weight in initial_weights().items()}
    features = torch.rand(2, 40, 12, FEATURES)
    ours = forward({name: weight.numpy() for name, weight in weights.items()}, features.numpy())
    for found, expected in zip(ours, forward(weights, features, convolve), strict=True):
        np.testing.assert_allclose(found, expected.numpy(), rtol=1e-3, atol=1e-3)
