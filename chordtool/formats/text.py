"""Text files, read whole and within a limit."""

import json
import re
from collections.abc import Iterator
from typing import Any

from chordtool.errors import InputError
from chordtool.limits import MAX_TEXT_BYTES

Line = tuple[int, str]  # its number and its text


def read_text(path: str) -> str:
    """UTF-8, with any line ends. Other bytes become escapes, as they do in a file's name."""
    with open(path, "rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(path, f"is larger than {MAX_TEXT_BYTES // 2**20} MiB")
    if b"\0" in data:
        raise InputError(path, "is not UTF-8 text: if it is UTF-16, save it as UTF-8")
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(text: str) -> Iterator[Line]:
    """The lines that are not empty, split a block at a time so that a refusal need not wait for all."""
    number = 1
    for block in re.finditer(r"(?s).{1,65536}[^\n]*\n?", text):
        lines = block[0].split("\n")
        yield from [line for line in enumerate(lines, number) if line[1]]
        number += len(lines) - 1


def read_json(path: str, **options: Any) -> Any:
    try:
        return json.loads(read_text(path), **options)
    except json.JSONDecodeError as error:
        raise InputError(path, f"is not JSON: {json_fault(error)}", error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError(path, "holds a number that is too long, or is nested too deeply") from None


def json_fault(error: json.JSONDecodeError) -> str:
    return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
