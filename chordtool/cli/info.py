"""Describe a store, or with none, the installation.

Usage:
  chordtool info [--json] [--] [STORE]

Of a store it gives the counts, the settings, the remembered folders and the files that could not be
decoded, and checks that nothing is damaged.

Options:
  --json      Write one JSON object.
  -h, --help  Show this text.
"""

from collections.abc import Iterator
from typing import Any

from chordtool.api.storing import info
from chordtool.cli.arguments import Arguments
from chordtool.cli.output import write_json
from chordtool.cli.tables import Table


def run(arguments: Arguments) -> int:
    facts = info(arguments["STORE"])
    if arguments["--json"]:
        write_json(facts)
    else:
        Table(arguments, ("name", "value")).write(
            {"name": name, "value": value} for name, value in _lines(facts)
        )
    return 0


def _lines(facts: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A line for each fact, and for each member of a list."""
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _lines(value, f"{prefix}{name}.")
            continue
        for member in value if isinstance(value, list) else [value]:
            yield prefix + name, _text(member)


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ": ".join(value.values())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
