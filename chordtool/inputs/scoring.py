"""The scoring that a name stands for: a preset, or a file."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from chordtool.align.scoring import PRESETS, Scoring, scoring_from
from chordtool.errors import UsageError


def named_scoring(name: str, changes: Mapping[str, Any]) -> Scoring:
    if name.lower() in PRESETS:
        return scoring_from({**asdict(PRESETS[name.lower()]), **changes})
    if not os.path.exists(name):
        raise UsageError(f"a scoring is {', '.join(PRESETS)} or a file, and there is no file '{name}'")

    from chordtool.formats.scoring import read_scoring_file

    try:
        return scoring_from({**read_scoring_file(name), **changes})
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
