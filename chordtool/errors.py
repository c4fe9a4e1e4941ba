"""The failures that users are told about. Anything else is a bug."""

from collections.abc import Callable, Sequence


class ChordtoolError(Exception):
    """The job cannot be done (exit code 1). Each argument is a line of the message."""

    def __str__(self) -> str:
        return "\n".join(self.lines)

    @property
    def lines(self) -> Sequence[str]:
        return [str(line) for line in self.args]


class UsageError(ChordtoolError):
    """An argument, option or query is wrong (exit code 2, HTTP 400)."""


class OptionError(UsageError):
    """An option's value is wrong. The message begins with its name, which the command line respells."""


class InputError(ChordtoolError):
    """One input's content is bad. A batch names it and goes on."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    @property
    def lines(self) -> Sequence[str]:
        place = "" if self.line is None else f" line {self.line}:"
        return [f"{self.path}:{place} {self.cause}"]


class ReadError(InputError):
    """An input could not be read this time (permissions, a lost drive), so it is worth another try."""


class NotMusicError(InputError):
    """A file holds something else, such as notes or a silent video. In a folder it is passed over."""


OnSkip = Callable[[InputError], None]
