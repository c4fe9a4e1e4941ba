from itertools import product

import pytest

from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.harte import DEGREE_NAMES, SHORTHANDS
from chordtool.harmony.labels import parse_label


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("C:maj", "C"),
        ("A:min7/b3", "Am7/C"),
        ("E:maj/3", "E/G#"),
        ("Eb:7/b7", "Eb7/Db"),
        ("N", "N.C."),
        ("G:7(b9,11,13)", "G13b9"),
        ("D:sus4(b7)", "D7sus4"),
    ],
)
def test_names(label, name):
    assert chart_name(label) == name


def test_a_name_can_be_typed_back():
    for root, shorthand, degrees, bass in product(
        ("C", "F#", "Bb"),
        SHORTHANDS,
        ("", "(b9)", "(9)", "(*5)"),
        ("", *(f"/{name}" for name in DEGREE_NAMES)),
    ):
        label = f"{root}:{shorthand}{degrees}{bass}"
        assert parse_label(chart_name(label)) == parse_label(label), label
