"""Which reader a file goes to. Each is imported when first needed, as most runs need only one."""

import re
from typing import IO, Any, Literal

from chordtool.errors import ReadError
from chordtool.extract.albums import album_tracks, cue_sheet_of
from chordtool.extract.audio import suffixes as audio
from chordtool.extract.audio.chroma_csv import is_chroma_csv
from chordtool.extract.midi import suffixes as midi
from chordtool.extract.options import ExtractOptions
from chordtool.extract.titles import path_tags
from chordtool.formats import annotations
from chordtool.paths import absolute, id_of, os_path
from chordtool.song import Song, numbered_id

Kind = Literal["audio", "midi", "annotation"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(audio.SUFFIXES, "audio"),
    **dict.fromkeys(midi.SUFFIXES, "midi"),
    **dict.fromkeys(annotations.SUFFIXES, "annotation"),
}
_CONTROL_BYTE = re.compile(rb"[\0-\x08]")


def suffix_of(path: str) -> str:
    suffix = path[path.rfind(".") :].lower()
    return suffix if suffix in _KINDS else ""


def kind_of(path: str) -> Kind | None:
    return _KINDS.get(suffix_of(path))


def options_that_matter(path: str, options: ExtractOptions) -> dict[str, Any]:
    """Those, apart from the engine, that change this kind of file's chords."""
    if suffix_of(path) == ".jams":
        return {"annotator": options.annotator}
    if kind_of(path) == "midi":
        return {"midi_method": options.midi_method}
    return {"beats": options.beats} if is_recording(path) else {}


def is_recording(path: str) -> bool:
    """The decoder goes by content, so it also gets the files whose names say nothing."""
    return kind_of(path) in ("audio", None)


def is_plain_text(path: str) -> bool:
    """Whether reading the file is quick and runs no code that could crash."""
    if kind_of(path) is None:  # Named outright, with a name that says nothing.
        with open(path, "rb") as file:
            return _CONTROL_BYTE.search(file.read(4096)) is None
    return kind_of(path) == "annotation" and not _is_chroma(path)


def extract_file(path: str, options: ExtractOptions, plot: IO[bytes] | None = None) -> list[Song]:
    """One file's songs, read in this process. `plot` is given a PNG of a recording's analysis."""
    path = os_path(absolute(path))
    try:
        songs = _read(path, options, plot)
    except OSError as error:
        raise read_error(path, error) from None
    if "engine" in songs[0].fields:
        from chordtool.harmony.song_key import with_key
    else:
        from chordtool.harmony.keys import with_quick_key as with_key

    path = id_of(path)
    if len(songs) == 1:
        tags = path_tags(path) if is_named_by_path(songs[0]) else {}
        return [with_key(Song(path, songs[0].chords, {**tags, **songs[0].fields}))]
    return [
        with_key(Song(numbered_id(path, number), song.chords, {**song.fields, "songs_in_file": len(songs)}))
        for number, song in enumerate(songs, 1)
    ]


def is_named_by_path(song: Song) -> bool:
    """Whether its file's path gives the title and artist that the file does not."""
    return "songs_in_file" not in song.fields and (kind_of(song.id) == "midi" or not song.timed)


def read_error(path: str, error: OSError) -> ReadError:
    return ReadError(path, error.strerror or str(error))


def _is_chroma(path: str) -> bool:
    return suffix_of(path) == ".csv" and is_chroma_csv(path)


def _read(path: str, options: ExtractOptions, plot: IO[bytes] | None) -> list[Song]:
    if is_plain_text(path):
        return annotations.read_annotations(path, options.annotator)
    if kind_of(path) == "midi":
        from chordtool.extract.midi.reader import read_midi

        return [read_midi(path, options.midi_method)]
    from chordtool.extract.audio.reader import read_audio, read_chroma

    if _is_chroma(path):
        return [read_chroma(path, plot)]
    song, sheet = read_audio(path, options, plot), cue_sheet_of(path)
    return album_tracks(song, sheet) if sheet else [song]
