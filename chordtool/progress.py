"""How a job reports its progress."""

from collections.abc import Callable

OnProgress = Callable[[int, int], None]  # how many items are done, and how many have been found so far


class Progress:
    """Counts a job's items, and passes each new count to a callback."""

    def __init__(self, report: OnProgress | None = None) -> None:
        self._report = report or (lambda done, found: None)
        self._done = self._found = 0

    def found(self, items: int) -> None:
        self._found += items
        self._report(self._done, self._found)

    def done(self) -> None:
        self._done += 1
        self._report(self._done, self._found)
