"""What a store remembers beside its songs, so that a rescan reads files as they were first read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from chordtool.extract.options import ExtractOptions
from chordtool.store.source import Source


class Recipe(NamedTuple):
    """How files become songs. The engine is the store's, so it is no part of this."""

    options: ExtractOptions = ExtractOptions()
    alphabet: str | None = None

    def changed(self, choices: Mapping[str, Any]) -> "Recipe":
        """`choices` holds `alphabet` or fields of the options."""
        if not choices:
            return self
        options = {name: value for name, value in choices.items() if name != "alphabet"}
        return Recipe(replace(self.options, **options), choices.get("alphabet", self.alphabet))


class Failure(NamedTuple):
    """A file that gave no song, and is left alone until it changes."""

    cause: str | None  # None if it merely holds no music
    source: Source


@dataclass(frozen=True)
class Settings:
    engine: str | None = None  # None until a recording is indexed
    alphabet: str | None = None  # the one that every song was simplified to, if there is one
    options: ExtractOptions = field(default_factory=ExtractOptions)  # for files in no known folder
    folders: dict[str, Recipe] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    commits: int = 0

    def record(self) -> dict[str, Any]:
        folders, failures = self.folders.items(), self.failures.items()
        return vars(self) | {
            "options": _options_record(self.options),
            "folders": {
                path: {"options": _options_record(how), "alphabet": name} for path, (how, name) in folders
            },
            "failures": {
                path: {"cause": cause, "source": source.record()} for path, (cause, source) in failures
            },
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Settings":
        folders = {
            path: Recipe(ExtractOptions(**recipe["options"]), recipe["alphabet"])
            for path, recipe in record["folders"].items()
        }
        failures = {
            path: Failure(failure["cause"], source)
            for path, failure in record["failures"].items()
            if (source := Source.from_record(failure["source"], path))
        }
        options = ExtractOptions(**record["options"])
        return cls(record["engine"], record["alphabet"], options, folders, failures, record.get("commits", 0))


def _options_record(options: ExtractOptions) -> dict[str, Any]:
    return {name: value for name, value in asdict(options).items() if name != "engine"}
