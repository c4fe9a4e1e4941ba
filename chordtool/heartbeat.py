"""How a long job in a worker shows that it has not hung."""

from collections.abc import Callable

listeners: list[Callable[[float], None]] = []


def send(seconds_of_music: float = 0) -> None:
    """Reports progress. The more music has been read, the longer the silence that may follow."""
    for listener in listeners:
        listener(seconds_of_music)
