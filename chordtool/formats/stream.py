"""The song stream: JSON Lines, one song a line."""

import codecs
import json
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

import msgspec

from chordtool.errors import ChordtoolError, InputError, OnSkip
from chordtool.formats.text import json_fault
from chordtool.harmony.labels import LabelError, to_harte
from chordtool.limits import MAX_CHORDS, MAX_LABELS, MAX_LINE_BYTES, MAX_SECONDS
from chordtool.song import Song, Span

_MAX_DEPTH = 64  # of a field; far deeper ones would overflow the stack of whatever writes them
_ROUNDING = 0.001  # seconds by which neighbours may overlap
_RECORD_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*\Z|(\[\s*)?\{\s*(["\'}]|\Z))')
_decode_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_spans = msgspec.json.Decoder(list[Span]).decode
_harte_labels: set[str] = set()  # met before, and in need of no respelling


def read_lines(
    file: IO[bytes], origin: str, on_skip: OnSkip, separator: bytes = b"\n"
) -> Iterator[tuple[int, bytes]]:
    """Numbered lines without their ends, each as soon as it is whole. Blank ones are left out."""
    for number, line in enumerate(_split(file, separator), 1):
        if line is None:
            on_skip(InputError(origin, f"is longer than {MAX_LINE_BYTES // 2**20} MiB", number))
            continue
        if separator == b"\n":
            line = line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r")
        if line and not (line.isspace() and separator == b"\n"):
            yield number, line


def filled_lines(
    file: IO[bytes], origin: str, on_skip: OnSkip, lacking: str, separator: bytes = b"\n"
) -> Iterator[tuple[int, bytes]]:
    """`read_lines`, but an empty pipe is an error, since that is what a failed command leaves."""
    lines = read_lines(file, origin, on_skip, separator)
    first = next(lines, None)
    if first is None:
        raise ChordtoolError(f"{origin} is empty: {lacking}")
    return chain([first], lines)


def _split(file: IO[bytes], separator: bytes) -> Iterator[bytes | None]:
    """None stands for a line past the limit, which is reported at once and never held."""
    pending: bytearray | None = bytearray()
    for block in iter(partial(getattr(file, "read1", file.read), 2**16), b""):
        first, *others = block.split(separator)
        if pending is not None:
            pending += first
            if len(pending) > MAX_LINE_BYTES:
                pending = None
                yield None
        if others:
            if pending is not None:
                yield bytes(pending)
            pending = bytearray(others.pop())
            yield from others
    if pending:
        yield bytes(pending)


def is_record(text: bytes) -> bool:
    """Whether a line, or the start of a file, is meant as JSON: not as a path, an id or a progression."""
    return _RECORD_START.match(text) is not None


def parse_song(line: bytes, origin: str, number: int | None = None) -> Song:
    try:
        members = _decode_members(line)
        spans = _decode_spans(members.pop("chords"))
        record = {name: msgspec.json.decode(value) for name, value in members.items()}
    except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
        # The standard decoder also reads the escapes of names that are not UTF-8.
        return song_from_record(_decode_slowly(line, origin, number), origin, number)
    return _checked_song(record, spans, partial(InputError, origin, line=number))


def _decode_slowly(line: bytes, origin: str, number: int | None) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        text = line.strip()
        cause = "is not UTF-8 text" if isinstance(error, UnicodeError) else "is not JSON that can be read"
        if isinstance(error, json.JSONDecodeError):
            cause = f"is not a song in JSON: {json_fault(error)}"
        if text.startswith(b"{") and (not text.endswith(b"}") or text.count(b"{") > text.count(b"}")):
            cause = "the song is cut off before its end (a stream has one whole song a line)"
        raise InputError(origin, cause, number) from None


def song_from_record(record: Any, origin: str, line: int | None = None) -> Song:
    """Checks decoded JSON against everything that a song must be."""
    refusal = partial(InputError, origin, line=line)
    if not isinstance(record, dict) or not isinstance(record.get("chords"), list | tuple):
        raise refusal('a song is a JSON object with an "id" and a list of "chords"')
    fields = dict(record)
    try:
        spans = msgspec.convert(fields.pop("chords"), list[Span])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise refusal(
            f"each chord must be [start, end, label]: {str(error).replace('$', 'chords')}"
        ) from None
    return _checked_song(fields, spans, refusal)


def _checked_song(fields: dict[str, Any], spans: list[Span], refusal: Callable[[str], InputError]) -> Song:
    song_id = fields.pop("id", None)
    if not isinstance(song_id, str) or not song_id:
        raise refusal('a song needs an "id" that is a string, not empty')
    if len(spans) > MAX_CHORDS:
        raise refusal(f"the song has more than {MAX_CHORDS:,} chords")
    for name, value in fields.items():
        if not _is_writable(value, _MAX_DEPTH):
            raise refusal(f'"{name}" holds a number that is not finite, or is nested too deeply')
    if not isinstance(fields.get("timed", True), bool | None):
        raise refusal('"timed" must be true or false')
    if not _are_clean(spans):
        spans = _mended(spans, refusal)
    if spans and spans[-1][1] > (MAX_CHORDS if fields.get("timed") is False else MAX_SECONDS):
        raise refusal(f"the song is longer than {MAX_SECONDS // 3600} hours (times are in seconds)")
    return Song(song_id, spans, fields)


def _is_writable(value: Any, depth: int) -> bool:
    if isinstance(value, dict | list | tuple):
        members = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_writable(member, depth - 1) for member in members)
    return not isinstance(value, float) or math.isfinite(value)


def _are_clean(spans: list[Span]) -> bool:
    """The quick pass that nearly every song ends with."""
    time, known = 0.0, _harte_labels
    for start, end, label in spans:
        if not (time <= start and start <= end and label in known):
            return False
        time = end
    return True


def _mended(spans: list[Span], refusal: Callable[[str], InputError]) -> list[Span]:
    """Respells typed labels and removes overlaps that come from rounding. Anything else is refused."""
    mended, time = [], 0.0
    for place, (start, end, text) in enumerate(spans, 1):
        if not 0 <= start <= end:
            raise refusal(f"chord {place} cannot run from {start:g} to {end:g} seconds")
        if start < time - _ROUNDING:
            raise refusal(f"chord {place} starts at {start:g}, before the previous one ends at {time:g}")
        try:
            label = to_harte(text)
        except LabelError as error:
            raise refusal(f"chord {place}: {error}") from None
        if len(_harte_labels) < MAX_LABELS:
            _harte_labels.add(label)
        start, time = max(start, time), max(end, time)
        mended.append((start, time, label))
    return mended


def format_song(song: Song) -> bytes:
    record = song.record()
    try:
        return msgspec.json.encode(record) + b"\n"
    except (UnicodeError, TypeError):  # A name that is not UTF-8, or a subclass of float.
        text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
        return text.encode("utf-8", "backslashreplace") + b"\n"
