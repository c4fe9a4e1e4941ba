"""Chords that somebody wrote down, in a file of any supported kind."""

import os

from chordtool.formats.text import read_text
from chordtool.harmony.labels import to_harte
from chordtool.song import Song

SUFFIXES = frozenset({".lab"})


def read_annotation(path: str, annotator: str | None = None) -> Song:
    rows = [line.split() for line in read_text(path).splitlines() if line.strip()]
    chords = [(round(float(start), 6), round(float(end), 6), to_harte(label)) for start, end, label in rows]
    return Song(os.path.abspath(path), [span for span in chords if span[0] < span[1]])
