import json
from dataclasses import asdict, replace

import pytest
from docopt import docopt

from chordtool.align.scoring import PRESETS, scoring_from
from chordtool.cli.scoring_options import SCORING_OPTIONS, scoring_argument
from chordtool.errors import UsageError

FREEDMAN = asdict(PRESETS["freedman"])


def from_options(*argv):
    return scoring_argument(docopt(f"Usage: program [options]\n{SCORING_OPTIONS}", list(argv)))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"multiplier": 5, "subtractor": 9}, "no positive score"),
        ({"multiplier": 0, "subtractor": -5}, "multiplier"),
        ({"multiplier": "29"}, "multiplier"),
        ({"multiplier": float("nan")}, "multiplier"),
        ({"subtractor": 10**400}, "subtractor"),
        ({"gap_open": -1}, "gap_open"),
        ({"gap_open": True}, "gap_open"),
        ({"gap_extend": 1.5}, "gap_extend"),
        ({"distance": ["tps"]}, "harte, tps, consonance"),
        ({"normalize": None}, "none, self"),
    ],
)
def test_wrong_values_are_named(change, complaint):
    with pytest.raises(UsageError, match=complaint):
        scoring_from(FREEDMAN | change)


def test_options_change_the_scoring_named_or_else_freedman():
    assert from_options() is None
    assert from_options("--gap-open=3") == replace(PRESETS["freedman"], gap_open=3)
    assert from_options("--scoring=Hanna", "--multiplier=65.5", "--distance=TPS") == replace(
        PRESETS["hanna"], multiplier=65.5, distance="tps"
    )


def test_a_file_gives_every_value(tmp_path):
    path = tmp_path / "best.json"
    with pytest.raises(UsageError, match="no file"):
        from_options(f"--scoring={path}")
    path.write_text(json.dumps(FREEDMAN | {"gap_open": 7.0, "p": 0.8}))
    assert from_options(f"--scoring={path}") == replace(PRESETS["freedman"], gap_open=7)
    path.write_text('{"distance": "harte"}')
    with pytest.raises(UsageError, match=r"best\.json: the scoring lacks multiplier"):
        from_options(f"--scoring={path}")
