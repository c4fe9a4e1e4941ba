"""Text files, read whole and within a limit."""

from chordtool.errors import InputError
from chordtool.limits import MAX_TEXT_BYTES


def read_text(path: str) -> str:
    """UTF-8, with any line ends. Other bytes become escapes, as they do in a file's name."""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        text = file.read(MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(path, f"is larger than {MAX_TEXT_BYTES // 2**20} MiB")
    if "\0" in text:
        raise InputError(path, "is not UTF-8 text: if it is UTF-16, save it as UTF-8")
    return text
