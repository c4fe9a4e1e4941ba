"""Checked values from a command's parsed arguments."""

import math
from collections.abc import Collection
from typing import Any

from chordtool.errors import UsageError

Arguments = dict[str, Any]


def integer(arguments: Arguments, option: str, least: int = 0, most: float = math.inf) -> Any:
    """The option as a whole number, or None if it was not given."""
    text = arguments[option]
    if text is None:
        return None
    try:
        if least <= int(text) <= most:
            return int(text)
    except ValueError:
        pass
    bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    raise UsageError(f"{option} takes a whole number {bounds}, not '{text}'")


def number(arguments: Arguments, option: str) -> Any:
    """The option as a finite number, or None if it was not given."""
    text = arguments[option]
    if text is None:
        return None
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise UsageError(f"{option} takes a number, not '{text}'")


def choice(arguments: Arguments, option: str, choices: Collection[str]) -> Any:
    """The option in lower case, or None if it was not given."""
    text = arguments[option]
    if text is not None and text.lower() not in choices:
        raise UsageError(f"{option} is one of {', '.join(choices)}, not '{text}'")
    return text and text.lower()
