"""Describe a store, or with none, the installation.

Usage:
  chordtool info [--json] [--] [STORE]

Of a store it gives the counts, the settings, the remembered folders and the files that could not be
decoded, and checks that nothing is damaged.

Options:
  --json      Write one JSON object.
  -h, --help  Show this text.
"""

import platform
from collections.abc import Iterator
from typing import Any

from chordtool import __version__
from chordtool.cli.arguments import Arguments
from chordtool.cli.output import write_json, write_table


def run(arguments: Arguments) -> int:
    if arguments["STORE"] is None:
        facts = _installation()
    else:
        from chordtool.store.file import describe_store

        facts = describe_store(arguments["STORE"])
    if arguments["--json"]:
        write_json(facts)
    else:
        write_table(("name", "value"), ({"name": name, "value": value} for name, value in _lines(facts)))
    return 0


def _installation() -> dict[str, Any]:
    from chordtool.align.vectors import VECTOR_BYTES
    from chordtool.extract.audio.plugin import plugin_status, resolve_engine
    from chordtool.jit import cache_folder
    from chordtool.threads import core_count

    return {
        "version": __version__,
        "python": platform.python_version(),
        "engine": resolve_engine("auto"),
        "plugin": plugin_status(),
        "cores": core_count(),
        "vector_bits": 8 * VECTOR_BYTES,
        "cache": cache_folder(),
    }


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
