"""How many real charts are read, and how MusicXML's chord symbols compare with music21's reading of them."""

import warnings
from collections import Counter
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from music21.musicxml.xmlToM21 import MeasureParser

from benchmarks.common import DATA, print_table
from chordtool.errors import InputError
from chordtool.formats.annotations import read_annotations
from chordtool.formats.charts.musicxml import parse_score
from chordtool.formats.charts.musicxml_chords import harmony_label
from chordtool.harmony.chord import mask_of
from chordtool.harmony.labels import parse_label


def count_read(paths):
    songs = []
    for path in paths:
        try:
            songs += read_annotations(str(path))
        except InputError as error:
            print(error)
    return {
        "read": len(songs),
        "with an X": sum(any(span[2] == "X" for span in song.chords) for song in songs),
    }


def disagreement(harmony: Element):
    """None if both find the same root, bass and pitch classes. Else what it holds, and our reading."""
    label, theirs = harmony_label(harmony), MeasureParser().xmlToChordSymbol(harmony)
    ours = parse_label(label)
    if not (ours and theirs.pitches):
        same = not ours and not theirs.pitches
    else:
        notes = mask_of(*(pitch.pitchClass for pitch in theirs.pitches))
        found = theirs.root().pitchClass, theirs.bass().pitchClass, notes
        same = found == (ours.root, (ours.root + ours.bass) % 12, ours.pitches)
    degrees = [" ".join(part.text or "" for part in degree) for degree in harmony.iter("degree")]
    return None if same else f"{harmony.findtext('kind')} {degrees}: {label.partition(':')[2]}"


def main():
    links, scores = sorted(DATA.glob("charts/ireal/*")), sorted(DATA.glob("charts/musicxml/*"))
    charts = sum(max(unquote(path.read_text()).count("1r34LbKcu7"), 1) for path in links)
    print_table(
        [
            {"format": "iReal Pro", "charts": charts} | count_read(links),
            {"format": "MusicXML", "charts": len(scores)} | count_read(scores),
        ]
    )
    with warnings.catch_warnings(action="ignore"):
        kinds = Counter(
            disagreement(harmony) for path in scores for harmony in parse_score(str(path)).iter("harmony")
        )
    print(f"{kinds.pop(None):,} chord symbols agree with music21, and {kinds.total():,} do not:")
    print_table(
        [
            ("symbols", "kind, degrees and our quality"),
            *((count, kind) for kind, count in kinds.most_common()),
        ]
    )


if __name__ == "__main__":
    main()
