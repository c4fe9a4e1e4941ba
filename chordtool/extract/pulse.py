"""How a long job shows that it has not hung."""

from collections.abc import Callable

listeners: list[Callable[[float], None]] = []


def beat(seconds_of_music: float = 0) -> None:
    """Progress was made. The more music has been read, the longer the silence that may follow."""
    for listener in listeners:
        listener(seconds_of_music)
