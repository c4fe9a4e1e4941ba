"""The answers of `compare` and `scan`. Needs no numpy, so that a daemon's client starts quickly."""

from typing import NamedTuple

from chordtool.search.hit import Column


class Passage(NamedTuple):
    """Times are in seconds, and None in a chord sheet."""

    a_start: float | None
    a_end: float | None
    b_start: float | None
    b_end: float | None
    transpose: int  # semitones from A up to B, 0 to 11
    tempo_ratio: float | None  # B's tempo over A's
    expect: float
    key: str | None = None  # B's, at that place
    alignment: tuple[Column, ...] | None = None  # if it was asked for
    times: tuple[tuple[float | None, float | None], ...] | None = None  # in A and in B, of each column


class Appearance(NamedTuple):
    """A stored song, as it is heard in a long recording."""

    start: float
    end: float
    id: str
    song_start: float
    song_end: float
    transpose: int  # semitones from the recording up to the stored song, 0 to 11
    tempo_ratio: float | None  # the stored song's tempo over the recording's
    expect: float
    title: str | None = None
    artist: str | None = None
