"""Text files, read whole and within a limit."""

import json
import re
from collections.abc import Iterator
from typing import Any

from chordtool.errors import InputError
from chordtool.limits import MAX_TEXT_BYTES

Line = tuple[int, str]  # its number and its text


def read_text(path: str) -> str:
    """With any line ends."""
    try:
        text = decoded(read_bytes(path))
    except UnicodeDecodeError:
        raise InputError(path, "is UTF-16 that is cut off or damaged") from None
    if "\0" in text:
        raise InputError(path, "is not text in UTF-8, UTF-16 or Windows-1252")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decoded(data: bytes) -> str:
    """As UTF-16 if it has a byte-order mark, as UTF-8 if that fits, and else as Windows-1252."""
    from ftfy import guess_bytes  # Slow to import, and songs that come as a stream do not need it.

    return guess_bytes(data)[0]


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(path, f"is larger than {MAX_TEXT_BYTES // 2**20} MiB")
    return data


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
