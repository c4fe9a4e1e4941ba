"""Hits as an M3U playlist, and a track list as a cue sheet."""

import os
from collections.abc import Sequence
from urllib.parse import quote

from chordtool.cli.output import printable
from chordtool.formats.cues import CueTrack, format_cue
from chordtool.paths import os_path
from chordtool.search.hit import Hit
from chordtool.search.passages.rows import Appearance
from chordtool.song import without_number

M3U_HEADER = "#EXTM3U"
_LEAST_GAP_SECONDS = 30  # between two songs, for it to be a track of its own


def write_playlist(hits: Sequence[Hit]) -> None:
    """Each song starts at its hit, in the players that follow VLC's options."""
    for hit in hits:
        title = hit.title or os.path.basename(hit.id)
        print(f"#EXTINF:-1,{printable(f'{hit.artist} - {title}' if hit.artist else title, pipe=True)}")
        if hit.start is not None:
            print(f"#EXTVLCOPT:start-time={hit.start}")
        print(_location(hit.id))


def write_cue_sheet(path: str, appearances: Sequence[Appearance]) -> None:
    """A stretch that matches nothing is a track without a title."""
    tracks, end = [], 0.0
    for each in appearances:
        if has_gap := each.start - end >= _LEAST_GAP_SECONDS:
            tracks.append(CueTrack(path, end, "", ""))
        title = each.title or os.path.basename(each.id)
        tracks.append(CueTrack(path, each.start if tracks or has_gap else 0, title, each.artist or ""))
        end = each.end
    print(format_cue(os.path.basename(path), tracks or [CueTrack(path, 0, "", "")]), end="")


def _location(song_id: str) -> str:
    """A line that a player takes for a file, and not for a directive or an address."""
    path = song_id if os.path.lexists(os_path(song_id.replace("\0", ""))) else without_number(song_id)
    path = path if path.startswith("/") else f"./{path}"
    if printable(path, pipe=True) == path.strip():
        return path
    return f"file://{quote(os.path.abspath(path), errors='surrogateescape')}"
