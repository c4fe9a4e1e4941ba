"""Finds the cue sheet of an audio file, and cuts the file's song into its tracks."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from chordtool.errors import InputError
from chordtool.extract.audio.suffixes import SUFFIXES
from chordtool.formats.cues import CueTrack, read_cue
from chordtool.song import Song, section, trace_field, without_number


class CueSheet(NamedTuple):
    path: str
    file: str | None  # what it calls the audio file; None if it cannot be read


def cue_sheet_of(path: str) -> CueSheet | None:
    """For a path as the system spells it."""
    folder, name = os.path.split(path)
    if os.path.splitext(name)[1].lower() not in SUFFIXES:
        return None
    try:
        return _cue_sheets_in(folder, os.stat(folder).st_mtime_ns).get(name)
    except OSError:
        return None


def forget_cue_sheets() -> None:
    """Editing a sheet may give it another file without changing its folder's time."""
    _cue_sheets_in.cache_clear()


@lru_cache(64)
def _cue_sheets_in(folder: str, version: int) -> dict[str, CueSheet]:
    """By audio file. A sheet often names a `.wav` that has since been compressed or renamed."""
    names = sorted(name for name in os.listdir(folder) if not name.startswith("._"))
    sheets = [name for name in names if name.lower().endswith(".cue")]
    audio = [name for name in names if os.path.splitext(name)[1].lower() in SUFFIXES] if sheets else []
    by_stem: dict[str, list[str]] = {}
    for name in audio:
        for stem in (name, _stem(name)):
            by_stem.setdefault(stem.casefold(), []).append(name)
    found: dict[str, CueSheet] = {}
    for sheet in sheets:
        path, files = os.path.join(folder, sheet), list[str | None]([None])
        with suppress(InputError, OSError):
            files = [*dict.fromkeys(track.file for track in read_cue(path))] if os.path.isfile(path) else []
        for file in files:
            stems = [file or "", _stem(file or ""), *[_stem(sheet)] * (len(files) == 1)]
            for name in next(filter(None, (by_stem.get(stem.casefold()) for stem in stems)), []):
                if name not in found or found[name].file is None:
                    found[name] = CueSheet(path, file)
    return found


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def album_tracks(album: Song, sheet: CueSheet) -> list[Song]:
    """With times from the file's start. If the sheet does not fit, the file stays whole, with a warning."""
    try:
        tracks = [track for track in read_cue(sheet.path) if track.file == sheet.file]
        if tracks and tracks[-1].start >= album.chords[-1][1]:
            raise InputError(sheet.path, "its last track starts after the end of the audio")
    except InputError as error:
        warning = f"it is not cut into tracks, because of its cue sheet: {error}"
        return [Song(album.id, album.chords, {**album.fields, "warning": warning})]
    ends = [*(track.start for track in tracks[1:]), album.chords[-1][1]]
    return [_track(album, track, end, tracks) for track, end in zip(tracks, ends, strict=False)] or [album]


def _track(album: Song, track: CueTrack, end: float, tracks: Sequence[CueTrack]) -> Song:
    tags = {name: text for name, text in (("title", track.title), ("artist", track.artist)) if text}
    if len(tracks) == 1:
        return Song(album.id, album.chords, {**tags, **album.fields})
    song = section(album, track.start, end)
    # The file's own title and tempo are those of the whole album.
    fields = {name: value for name, value in song.fields.items() if name not in ("title", "tempo")}
    return Song(song.id, song.chords, fields | tags)


def whole_album(tracks: Sequence[Song]) -> Song:
    """The tracks of one file as one song again."""
    trace = b""
    for track in tracks:
        trace += track.trace[len(trace) :]
    chords = [span for track in tracks for span in track.chords]
    return Song(without_number(tracks[0].id), chords, {"trace": trace_field(trace)})
