"""Search a music collection by its harmony. docs/python.md describes these names."""

# ruff: noqa: F405

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# None may be the name of a sub-package or module, such as `extract`, which would take its place.
__all__ = [
    "ChordtoolError",
    "Client",
    "DaemonError",
    "Hit",
    "InputError",
    "Library",
    "Query",
    "Scoring",
    "SkipWarning",
    "Song",
    "StatsQuery",
    "UsageError",
    "anneal",
    "compare",
    "dupes",
    "evaluate",
    "export",
    "extract_files",
    "extract_songs",
    "fcc",
    "fcc_scores",
    "index",
    "info",
    "qbn",
    "query",
    "remove",
    "scan",
    "show",
    "simplify",
    "stats",
]

if TYPE_CHECKING:
    from chordtool.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """Imports at first use, since every command starts by importing this package."""
        if name not in __all__:
            raise AttributeError(f"module 'chordtool' has no attribute '{name}'", name=name)
        return getattr(import_module("chordtool.api.public"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
