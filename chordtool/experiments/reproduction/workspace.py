"""The folder that a reproduction writes into, and the finished steps that it keeps there."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from chordtool.errors import InputError
from chordtool.experiments.figures import figure
from chordtool.extract.options import ExtractOptions
from chordtool.inputs.reading import read_songs
from chordtool.song import Song

# Given a step's name and its number of iterations, if any: yields what to call after each of them.
Watcher = Callable[[str, int | None], AbstractContextManager[Callable[[], object]]]


@dataclass
class Workspace:
    folder: Path
    quick: bool
    watch: Watcher
    left_out: list[str] = field(default_factory=list)

    def step(self, name: str, sources: Sequence[Path], compute: Callable[[], Any]) -> Any:
        """`compute()`, unless it has been done with these files and this code."""
        return self.long_step(name, sources, None, lambda log, advance: compute())

    def long_step(
        self,
        name: str,
        sources: Sequence[Path],
        iterations: int | None,
        compute: Callable[[str, Callable[[], object]], Any],
    ) -> Any:
        """As `step`. `compute` is given a log to resume from, and a function to call at each iteration."""
        digest = hashlib.sha256(repr((self._code, self.quick, list(_listing(sources)))).encode()).hexdigest()
        saved = self.folder / "steps" / f"{name.replace(' ', '-')}-{digest[:12]}.json"
        if not saved.exists():
            saved.parent.mkdir(parents=True, exist_ok=True)
            known = len(self.left_out)
            with self.watch(name, iterations) as advance:
                result = compute(str(saved.with_suffix(".log")), advance)
            unfinished = saved.with_suffix(".part")
            unfinished.write_text(json.dumps({"result": result, "left_out": self.left_out[known:]}))
            unfinished.replace(saved)
        step = json.loads(saved.read_text())
        self.left_out += step["left_out"]
        return step["result"]

    def read(self, *paths: Path, options: ExtractOptions | None = None) -> list[Song]:
        return list(read_songs(list(map(str, paths)), options or ExtractOptions(), on_skip=self.skip))

    def skip(self, error: InputError) -> None:
        self.left_out.append(str(error))

    def has(self, part: str, *paths: Path) -> bool:
        """Whether the data for a part is there. If not, the report says so."""
        missing = [path for path in paths if not path.exists()]
        if missing:
            self.left_out.append(f"{part}: there is no {missing[0]}")
        return not missing

    @contextmanager
    def figure(self, name: str, panels: int = 1, **options: Any) -> Iterator[Any]:
        with figure(self.folder / f"{name}.png", panels, **options) as axes:
            yield axes

    @cached_property
    def _code(self) -> str:
        digest = hashlib.sha256()
        for path in sorted(Path(__file__).parents[2].rglob("*")):
            if path.suffix in (".py", ".npz", ".json"):
                digest.update(path.read_bytes())
        return digest.hexdigest()


def _listing(folders: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                yield str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns
