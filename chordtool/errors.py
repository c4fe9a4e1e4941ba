"""The failures that users are told about in one line. Anything else is a bug."""


class ChordtoolError(Exception):
    """The job cannot be done (exit code 1)."""


class UsageError(ChordtoolError):
    """An argument, option or query is wrong (exit code 2, HTTP 400)."""


class InputError(ChordtoolError):
    """One input's content is bad. A batch names it and goes on."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = "" if self.line is None else f" line {self.line}:"
        return f"{self.path}:{place} {self.cause}"


class ReadError(InputError):
    """An input could not be read this time (permissions, a lost drive), so it is worth another try."""


class NotMusicError(InputError):
    """A file holds something else, such as notes or a silent video. In a folder it is passed over."""
