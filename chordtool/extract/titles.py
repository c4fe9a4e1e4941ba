"""Titles and artists for MIDI files and charts, from paths such as `Artist/Title.mid`."""

import os
import re
from collections.abc import Mapping
from typing import Any

_NO_TITLE_WORDS = (
    r"untitled|unnamed|unknown|no ?name|(?:song )?title|sequence|seq|track|tempo|conduct(?:or)?|control"
    "|master|setup|staff|midi|piano|guitars?|gtr|bass|drums?|vocals?|voice|melody|lead|strings|organ|synth"
)
# What sequencers and their users leave as the name of the first track.
_NO_TITLE = re.compile(
    rf"(?:(?:new|a|e|el|acoustic|electric|grand|main)\W+)*(?:{_NO_TITLE_WORDS})"
    r"(?:\W+(?:song|track|map|out|file))?[\W\d]*|by .*|.?"
    r"|.*(?:\.(?:mid|kar|wrk)\b|\ufffd|www\.|@|©|copyright|\bdemo\b|\bmidi\b|seq(?:uenced|\.? by)|sincro).*",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?=\S*[\d_])\S+|[^a-z\s]{8}")  # such as 0179TRAN, or a name cut to DOS's eight letters
_NUMBERING = re.compile(r"^\d{1,3}(?:\.| ?-)\s+|\.\d{1,2}$")
_NO_ARTIST = re.compile(
    r"(?:my |clean_)?(?:music|midis?|midi files|karaoke|songs?|songbooks?|charts?|sheets?|chords?|chordpro"
    r"|tabs?|lead ?sheets|scores|musicxml|ireal|onsong|downloads|desktop|documents|data|files|misc"
    r"|new folder|te?mp)|.?|\d+",
    re.IGNORECASE,
)


def path_tags(path: str) -> dict[str, str]:
    """The title, and the artist if the file's name or its folder's gives one."""
    folder, name = os.path.split(path.encode(errors="surrogateescape").decode(errors="replace"))
    name = os.path.splitext(name)[0]
    name = _NUMBERING.sub("", name if " " in name else name.replace("_", " ")).strip() or name
    artist, dash, title = name.partition(" - ")
    if not (dash and title):
        is_home = os.path.dirname(folder) in ("/home", "/Users") or folder == "/root"
        artist, title = "" if is_home else os.path.basename(folder), name
    return {"title": title} if _NO_ARTIST.fullmatch(artist) else {"title": title, "artist": artist}


def is_placeholder(track_name: str) -> bool:
    return bool(_NO_TITLE.fullmatch(track_name) or _CODE.fullmatch(track_name))


def is_title(track_name: str, path: str) -> bool:
    """Whether a MIDI file's first track names it better than its path does."""
    ours, theirs = (
        re.findall(r"[^\W_]+", name.casefold().replace("'", ""))
        for name in (track_name, path_tags(path)["title"])
    )
    if is_placeholder(track_name) or not ours:
        return False
    if ours == theirs:
        return not track_name.isupper()
    # The same title, cut short or with credits, or else one word that is seldom more than a maker's mark.
    is_same = "".join(ours)[:5] in "".join(theirs) or 2 * len(set(ours) & set(theirs)) >= len(theirs) > 0
    return not is_same and (len(ours) > 1 or len(theirs) < 2)


def after_move(fields: Mapping[str, Any], old_path: str, new_path: str) -> dict[str, Any]:
    """A song's fields, with those that its old path gave taken from the new one."""
    old, new = path_tags(old_path), path_tags(new_path)
    tags = {name: new.get(name) for name in ("title", "artist") if fields.get(name) == old.get(name)}
    return {name: value for name, value in {**fields, **tags}.items() if value or name not in tags}
