"""What a file's own bytes say about its length, where FFmpeg guesses or keeps quiet."""

import os
import re
import struct
from typing import BinaryIO

# What programs that write to a pipe put in place of a length.
_NO_LENGTH = {0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF}
_SOX_NO_LENGTH = range(0x7FFFE000, 0x7FFFF001)
_LONGEST_OGG_PAGE = 65_307
_END_OF_STREAM = 4
_SLACK_BYTES = 4096


def _read(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)


def wav_fault(file: BinaryIO) -> str | None:
    """How the size of the `data` chunk disagrees with the file, if it does."""
    size, position = file.seek(0, os.SEEK_END), 12
    if _read(file, 0, 4) != b"RIFF":
        return None
    while position + 8 <= size:
        name, length = struct.unpack("<4sI", _read(file, position, 8))
        position += 8
        if name == b"data":
            return _data_fault(file, position, length, size - position)
        position += length + length % 2
    return None


def _data_fault(file: BinaryIO, start: int, promised: int, present: int) -> str | None:
    if promised in _NO_LENGTH or promised in _SOX_NO_LENGTH:
        return None
    if promised > present + _SLACK_BYTES:
        return f"cut off: the header promises {promised:,} bytes of audio, but there are {present:,}"
    if present > promised + _SLACK_BYTES and not _holds_metadata(file, start + promised, present - promised):
        return f"the header declares only {promised:,} of its {present:,} bytes of audio"
    return None


def _holds_metadata(file: BinaryIO, start: int, room: int) -> bool:
    found = re.match(rb"(?s)\0?(?:ID3|APET|([\w ]{4})(.{4}))", _read(file, start, 9))
    return found is not None and (found[1] is None or int.from_bytes(found[2], "little") <= room)


def ogg_fault(file: BinaryIO) -> str | None:
    """Ogg states no length, but marks its last page."""
    size = file.seek(0, os.SEEK_END)
    tail = _read(file, max(0, size - 2 * _LONGEST_OGG_PAGE), size)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) > 26 and page[5] & _END_OF_STREAM:
        body = 27 + page[26]
        if len(page) >= body + sum(page[27:body]):
            return None
    return "cut off: the last page of the Ogg stream is missing"
