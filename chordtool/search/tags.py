"""The fields by which searches filter and name songs, read for all songs at once when first wanted."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import repeat
from operator import contains
from typing import Any

import numpy as np

from chordtool.collection import Collection, decode_id
from chordtool.harmony.key_names import given_key
from chordtool.search.filters import Filters
from chordtool.song import tempo_of, text_of

_SONGS_A_PIECE = 16_384
# Unicode does not decompose these.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"})


def folded(text: str) -> str:
    """Without case or accents, and with plain apostrophes."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.replace("'", "")) if word != "by"]


def _containing(texts: list[str], part: str) -> np.ndarray:
    return np.fromiter(map(contains, texts, repeat(part)), bool, len(texts))


class Tags:
    def __init__(self, songs: Collection) -> None:
        self._songs = songs

    @cached_property
    def titles(self) -> list[str]:
        """Folded, as are `artists` and `paths`. Empty where a song has none."""
        return self._column("title", lambda value: folded(text_of(value) or ""))

    @cached_property
    def artists(self) -> list[str]:
        return self._column("artist", lambda value: folded(text_of(value) or ""))

    @cached_property
    def paths(self) -> list[str]:
        return [folded(decode_id(song_id)) for song_id in self._songs.ids.to_bytes()]

    @cached_property
    def tempos(self) -> np.ndarray:
        """NaN where it is not known."""
        return np.array(self._column("tempo", tempo_of), float)

    def masks(self, filters: Filters) -> list[np.ndarray]:
        """Which songs pass, for each filter on text or tempo that is set."""
        masks = [
            _containing(getattr(self, f"{name}s"), folded(text))
            for name in ("title", "artist", "path")
            if (text := getattr(filters, name)) is not None
        ]
        if tempos := filters.tempo_range():
            masks.append((self.tempos >= tempos[0]) & (self.tempos <= tempos[1]))
        return masks

    def rows_named(self, text: str) -> list[int]:
        """The songs whose title and artist have all the words; only those of that very title, if any."""
        words = _words(folded(text))
        rows = [] if not words else np.flatnonzero(_containing(self._names, max(words, key=len))).tolist()
        rows = [row for row in rows if set(words) <= set(_words(self._names[row]))]
        whole = [row for row in rows if _words(self.titles[row]) == words]
        return whole or [row for row in rows if set(words) == set(_words(self._names[row]))] or rows

    @cached_property
    def _names(self) -> list[str]:
        """Apostrophes are left out, as people leave them out."""
        return [
            f"{title} {artist}".replace("'", "")
            for title, artist in zip(self.titles, self.artists, strict=True)
        ]

    def given_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Each song's `key`, or -1, and whether that was found by chordtool rather than stated."""
        found = [*map(given_key, self._fields())]
        keys, is_estimate = np.array(found, np.int64).reshape(-1, 2).T
        return keys.copy(), is_estimate > 0

    def _column(self, name: str, convert: Callable[[Any], Any]) -> list[Any]:
        return [convert(song.get(name)) for song in self._fields()]

    def _fields(self) -> Iterator[dict[str, Any]]:
        records = self._songs.fields.to_bytes()
        for start in range(0, len(records), _SONGS_A_PIECE):
            yield from json.loads(b"[%s]" % b",".join(records[start : start + _SONGS_A_PIECE]))
