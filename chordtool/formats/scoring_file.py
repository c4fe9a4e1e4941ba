"""The scoring file: one JSON object."""

import re
from typing import Any

from chordtool.errors import InputError
from chordtool.formats.text import read_json


def read_scoring_file(path: str) -> dict[str, Any]:
    """Values are not checked here. `Gap-Open` and `gapOpen` are both the key `gap_open`."""

    def with_plain_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for written, value in pairs:
            key = re.sub("[ -]|(?<=[a-z])(?=[A-Z])", "_", written.strip(" -")).lower()
            if key in values and values[key] != value:
                raise InputError(path, f"gives two values for {key}")
            values[key] = value
        return values

    scoring = read_json(path, object_pairs_hook=with_plain_keys)
    if not isinstance(scoring, dict):
        raise InputError(path, "a scoring file holds one JSON object")
    return scoring
