"""What the user asks of the indexer, and the steps that it plans in answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from chordtool.errors import InputError
from chordtool.extract.options import ExtractOptions

if TYPE_CHECKING:
    from chordtool.store.contents import Store, StoredSong
    from chordtool.store.settings import Failure, Recipe


@dataclass(frozen=True)
class Request:
    choices: Mapping[str, Any] = field(default_factory=dict)  # for `Recipe.changed`
    engine: str | None = None
    update: bool = False
    reextract: bool = False
    retry_failed: bool = False
    prune: bool = False
    force: bool = False  # Edits may be overwritten or removed.
    dry_run: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    null: bool = False


class Change(NamedTuple):
    """A line of a dry run."""

    action: str  # add, update, move, remove or forget
    id: str
    was: str | None = None  # the id before a move


@dataclass
class Step:
    """Changes to a store that are committed together, and what the user is told of them."""

    changes: list[Change] = field(default_factory=list)
    complaints: list[InputError] = field(default_factory=list)
    songs: "Sequence[StoredSong]" = ()
    packed: "Store | None" = None  # many more songs
    removed: Sequence[str] = ()
    # In these two, None takes an entry away.
    folders: "dict[str, Recipe | None]" = field(default_factory=dict)
    failures: "dict[str, Failure | None]" = field(default_factory=dict)
    options: ExtractOptions | None = None
    engine: str | None = None
