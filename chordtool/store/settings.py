"""What a store remembers beside its songs, so that a rescan reads files as they were first read."""

from dataclasses import asdict, dataclass, field
from typing import Any

from chordtool.extract.options import ExtractOptions


@dataclass(frozen=True)
class Recipe:
    """How a folder's files become songs. The engine is the store's, not a folder's."""

    options: ExtractOptions = field(default_factory=ExtractOptions)
    alphabet: str | None = None


@dataclass(frozen=True)
class Failure:
    """A file that gave no song, and is left alone until it changes."""

    cause: str | None  # None if it merely holds no music
    source: dict[str, Any]


@dataclass(frozen=True)
class Settings:
    engine: str | None = None  # None until a recording is indexed
    alphabet: str | None = None  # the one that every song was simplified to, if there is one
    options: ExtractOptions = field(default_factory=ExtractOptions)  # for files in no known folder
    folders: dict[str, Recipe] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)

    def record(self) -> dict[str, Any]:
        record = asdict(self)
        for holder in (record, *record["folders"].values()):
            del holder["options"]["engine"]
        return record

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Settings":
        folders = {
            path: Recipe(ExtractOptions(**recipe["options"]), recipe["alphabet"])
            for path, recipe in record["folders"].items()
        }
        failures = {path: Failure(**failure) for path, failure in record["failures"].items()}
        return cls(
            record["engine"], record["alphabet"], ExtractOptions(**record["options"]), folders, failures
        )
