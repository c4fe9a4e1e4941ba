"""The scoring that a job is given: a preset's name, a file, a `Scoring` or some of its keys."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from chordtool.align.scoring import KEYS, PRESETS, Scoring, scoring_from
from chordtool.api.checks import Path, plain
from chordtool.errors import UsageError

ScoringLike = Scoring | Mapping[str, Any] | Path


def chosen_scoring(given: ScoringLike) -> Scoring:
    """Keys that a mapping leaves out are `freedman`'s. A complete one may hold others."""
    if isinstance(given, Scoring):
        return scoring_from(plain(given))
    if isinstance(given, Mapping):
        if (unknown := given.keys() - set(KEYS)) and not given.keys() >= set(KEYS):
            raise UsageError(f"a scoring has no key {min(unknown)!r}")
        return named_scoring("freedman", plain(given))
    return named_scoring(os.fspath(given), {})


def named_scoring(name: str, changes: Mapping[str, Any]) -> Scoring:
    if name.lower() in PRESETS:
        return scoring_from({**asdict(PRESETS[name.lower()]), **changes})
    if not os.path.exists(name):
        raise UsageError(f"a scoring is {', '.join(PRESETS)} or a file, and there is no file '{name}'")

    from chordtool.formats.scoring_file import read_scoring_file

    try:
        return scoring_from({**read_scoring_file(name), **changes})
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
