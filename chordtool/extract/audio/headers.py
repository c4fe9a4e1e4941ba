"""What a file's own bytes say about its length, where FFmpeg guesses or keeps quiet."""

import mmap
import os
import re
import struct
from typing import Any, BinaryIO

_SLACK_BYTES = 4096
_HEAD_BYTES = 65_536
_LONGEST_OGG_PAGE = 65_307
_END_OF_STREAM = 4
_ID3V1_BYTES, _APE_FOOTER_BYTES = 128, 32

# By signature: the layout of a chunk's header, and the chunk that holds the samples.
_CHUNKED = {b"RIFF": ("<4sI", b"data"), b"FORM": (">4sI", b"SSND")}
# By FFmpeg's name of a format: what comes before the size of the file or of its samples, and its layout.
_SIZE_FIELDS = {
    "avi": (rb"^RIFF", "<I"),
    "w64": (rb"^riff.{12}", "<q"),
    "asf": (rb"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11.{32}", "<q"),
}


def length_fault(file: BinaryIO, kind: str) -> str | None:
    """How a file of this format shows that it is not whole, if it does."""
    size = file.seek(0, os.SEEK_END)
    if kind == "ogg":
        return None if _ends_ogg_stream(file, size) else "cut off: the Ogg stream has no last page"
    if kind in ("wav", "aiff"):
        return _chunk_fault(file, size)
    if kind in _SIZE_FIELDS:
        before, layout = _SIZE_FIELDS[kind]
        field = re.search(before + b"(.{8})", _read(file, 0, _HEAD_BYTES), re.DOTALL)
        return _shortfall(struct.unpack_from(layout, field[1])[0], size) if field else None
    return None


def start_of_closing_tags(file: BinaryIO) -> int:
    """Where an APE or ID3v1 tag begins at the end of the file, or else its size."""
    end = file.seek(0, os.SEEK_END)
    end -= _ID3V1_BYTES * (_read(file, max(end - _ID3V1_BYTES, 0), 3) == b"TAG")
    footer = _read(file, max(end - _APE_FOOTER_BYTES, 0), _APE_FOOTER_BYTES)
    if footer.startswith(b"APETAGEX"):
        end -= int.from_bytes(footer[12:16], "little") + _APE_FOOTER_BYTES  # Its header is as long.
    return end


def mended_aiff(file: BinaryIO) -> Any:
    """FFmpeg refuses the AIFF that it writes to a pipe. This is a private view with the sizes put in."""
    head, size = _read(file, 0, _HEAD_BYTES), file.seek(0, os.SEEK_END)
    samples = head.find(b"SSND")
    if not head.startswith(b"FORM\0\0\0\0AIF") or not 0 < samples < size - 8 < 2**31:
        return None
    view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    for chunk in (0, samples):
        struct.pack_into(">I", view, chunk + 4, size - chunk - 8)
    return view


def _read(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)


def _gives_no_length(length: int) -> bool:
    """What FFmpeg, SoX or arecord write when they cannot go back to put in the real one."""
    return length in (-1, 0, 8, 2**32 - 1, 2**63 - 1) or 0x7EFFF000 <= length <= 0x80000000


def _shortfall(promised: int, present: int) -> str | None:
    if _gives_no_length(promised) or promised <= present + _SLACK_BYTES:
        return None
    return f"cut off: the header promises {promised:,} bytes, but there are {present:,}"


def _chunk_fault(file: BinaryIO, size: int) -> str | None:
    signature, start = _read(file, 0, 4), 12
    while signature in _CHUNKED and start + 8 <= size:
        layout, samples = _CHUNKED[signature]
        name, length = struct.unpack(layout, _read(file, start, 8))
        start += 8
        if name == samples:
            rest = size - start - length
            if rest < _SLACK_BYTES or _gives_no_length(length):
                return _shortfall(length, size - start)
            if _is_metadata(_read(file, start + length, 9), layout, rest):
                return None
            return f"the header declares only {length:,} of its {size - start:,} bytes of audio"
        start += length + length % 2
    return None


def _is_metadata(head: bytes, layout: str, room: int) -> bool:
    found = re.match(rb"(?s)\0?(?:ID3|APET|\0{8}|([ -~]{4}.{4}))", head)
    return found is not None and (found[1] is None or struct.unpack(layout, found[1])[1] <= room)


def _ends_ogg_stream(file: BinaryIO, size: int) -> bool:
    tail = _read(file, max(0, size - 2 * _LONGEST_OGG_PAGE), size)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27 or not page[5] & _END_OF_STREAM:
        return False
    body = 27 + page[26]
    return len(page) >= body + sum(page[27:body])
