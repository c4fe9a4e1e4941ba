"""Cue sheets, which say where the tracks of an album lie in its audio files."""

import re
from typing import NamedTuple

from chordtool.errors import InputError
from chordtool.formats.text import numbered_lines, read_text

_COMMAND = re.compile(r"\s*(FILE|TRACK|TITLE|PERFORMER|INDEX)\s+(.*?)\s*", re.IGNORECASE)
_FILE = re.compile(r'"(.*)"[^"]*|(.*?)(?:\s+(?:WAVE|MP3|AIFF|FLAC|BINARY|MOTOROLA))?', re.IGNORECASE)
_INDEX = re.compile(r"(\d{1,2})\s+(\d{1,4}):([0-5]?\d)[:.](\d{1,2})")
_FRAMES_A_SECOND = 75


class CueTrack(NamedTuple):
    file: str  # the name alone, as the sheet gives it
    start: float  # seconds to its INDEX 01, so a pregap belongs to the track before
    title: str
    artist: str


def read_cue(path: str) -> list[CueTrack]:
    file, album = "", dict[str, str]()
    tags: dict[str, str] = album
    starts: list[tuple[str, float, dict[str, str]]] = []
    is_audio = False
    for number, line in numbered_lines(read_text(path)):
        if len(line) > 2000 or not (command := _COMMAND.fullmatch(line)):
            continue
        name, value = command[1].upper(), command[2]
        if name == "FILE" and (named := _FILE.fullmatch(value)):
            file = re.split(r"[/\\]", named[1] or named[2] or "")[-1]
        elif name == "TRACK":
            tags, is_audio = {}, "MODE" not in value.upper()
        elif name != "INDEX":
            tags[name] = re.sub('^"(.*)"$', r"\1", value).strip()
        elif not (index := _INDEX.fullmatch(value)):
            raise InputError(path, f"'{value[:40]}' is not an index such as 01 03:25:00", number)
        elif int(index[1]) == 1 and is_audio:
            start = 60 * int(index[2]) + int(index[3]) + int(index[4]) / _FRAMES_A_SECOND
            if starts and starts[-1][0] == file and start <= starts[-1][1]:
                raise InputError(path, "this track does not start after the one before it", number)
            starts.append((file, round(start, 3), tags))
    return [
        CueTrack(file, start, tags.get("TITLE", ""), tags.get("PERFORMER") or album.get("PERFORMER", ""))
        for file, start, tags in starts
    ]


def format_cue(file: str, tracks: list[CueTrack]) -> str:
    """A cue sheet has no way to escape a quote or a line end, so they are replaced."""

    def quoted(text: str) -> str:
        return '"{}"'.format(re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text).replace('"', "'"))

    lines = [f"FILE {quoted(file)} {'MP3' if file.lower().endswith('.mp3') else 'WAVE'}"]
    for number, track in enumerate(tracks, 1):
        seconds, frames = divmod(round(track.start * _FRAMES_A_SECOND), _FRAMES_A_SECOND)
        lines += [f"  TRACK {number:02} AUDIO", f"    TITLE {quoted(track.title)}"]
        lines += [f"    PERFORMER {quoted(track.artist)}"] * bool(track.artist)
        lines.append(f"    INDEX 01 {seconds // 60:02}:{seconds % 60:02}:{frames:02}")
    return "\n".join(lines) + "\n"
