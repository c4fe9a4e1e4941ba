"""Feed each text parser damaged samples. Only our own errors, and sound songs, may come out.

Usage:
  fuzz [--seconds=N] [--seed=N] [PARSER...]

Options:
  --seconds=N  Processor time for each parser [default: 10]
  --seed=N     Another seed gives other inputs [default: 0]
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import mir_eval
from docopt import docopt

from benchmarks.common import print_table
from chordtool.errors import ChordtoolError
from chordtool.formats.annotations import read_annotations
from chordtool.formats.classes import read_classes
from chordtool.formats.scoring_file import read_scoring_file
from chordtool.formats.stream import format_song, parse_song
from chordtool.harmony.labels import chord_label, to_harte
from chordtool.harmony.progression import parse_progression
from chordtool.song import Song

FIXTURES = Path(__file__).parent.parent / "fixtures"
PIECES = [
    *(piece.encode() for piece in "\t\n\r ,;|\"'#%/\\()[]{}:*-+.0159bmxCIVivNİ٣²♭°øΔ–→𝄇\ufeff\0"),
    *b'nan inf 1e999 -1 86400 null true [] {} "" \\udcff \\ud800 \xff'.split(),
    *b"|: :| 1. x9 sus add maj min dim no3".split(),
    *b"start end duration chord id class _ms {soc} {eoc} {chorus} {sog} {ns} [x3] 0:01".split(),
    *(b"9" * 5000, b"[" * 2000),
]

accepted_by_mir_eval = cache(mir_eval.chord.encode)


def check_song(song: Song) -> None:
    times = [time for start, end, _ in song.chords for time in (start, end)]
    assert times == sorted(times)
    for _, _, label in song.chords:
        accepted_by_mir_eval(label)
    assert parse_song(format_song(song), "again", 1) == song


def label(data: bytes, folder: Path) -> None:
    accepted_by_mir_eval(to_harte(data.decode("utf-8", "surrogateescape")))


def progression(data: bytes, folder: Path) -> None:
    for chord in filter(None, parse_progression(data.decode("utf-8", "surrogateescape")).chords):
        accepted_by_mir_eval(chord_label(chord))


def stream(data: bytes, folder: Path) -> None:
    check_song(parse_song(data, "stream", 1))


def annotation(path: str) -> None:
    for song in read_annotations(path):
        check_song(song)


def through_file(reader: Callable[[str], object], name: str, data: bytes, folder: Path) -> None:
    (folder / name).write_bytes(data)
    reader(str(folder / name))


def samples(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]


TABLES = samples("annotations/*.lab", "annotations/*.csv", "annotations/*.txt")
PARSERS = {
    "label": (label, [b"F#m7b5", b"Bb:maj7(9,*5)/3", b"C6/9/E", b"c7(#9)sus", b"C:min/Eb", b"N.C."]),
    "progression": (progression, [b"|: Am F-C, G7/B :| x2 %", b"i VI V7/III viio7 bII6", b"D-7 G7(b9)"]),
    "stream": (stream, [b'{"id":"a\\u00e9","chords":[[0,1.5,"Am"],[2,3,"C:7"]],"source":{"size":1}}']),
    "lab": (partial(through_file, annotation, "a.lab"), TABLES),
    "table": (partial(through_file, annotation, "a.txt"), TABLES),
    "jams": (partial(through_file, annotation, "a.jams"), samples("annotations/*.jams")),
    "chordpro": (partial(through_file, annotation, "a.cho"), samples("annotations/*.cho")),
    "sheet": (
        partial(through_file, annotation, "a.crd"),
        [b"Intro: C G x2\n[Verse]\nAm   F/A\nA day\nKey: C"],
    ),
    "ireal": (
        partial(through_file, annotation, "a.txt"),
        [b"irealbook://A=B=C=D-=n={C^7 |N1x }N2SF<D.S.>Q Z"],
    ),
    "classes": (partial(through_file, read_classes, "a.tsv"), samples("classes.tsv")),
    "scoring": (partial(through_file, read_scoring_file, "a.json"), [b'{"distance": "tps", "gap_open": 3}']),
}


def damaged(originals: list[bytes], chance: random.Random) -> bytes:
    data = chance.choice(originals)
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randint(0, len(data))
        end = start + chance.choice((0, 0, 1, 1, 3, 20))
        other = chance.choice(originals)
        borrowed = other[chance.randint(0, len(other)) :][: chance.randint(1, 30)]
        piece = chance.choice((chance.choice(PIECES), chance.choice(PIECES), borrowed, b""))
        everywhere = end == start + 1 and len(piece) < 9 and chance.random() < 0.2
        data = data.replace(data[start:end], piece) if everywhere else data[:start] + piece + data[end:]
    return data


def trials(name: str, seed: int, folder: Path) -> Iterator[bool]:
    """Without end, whether each input was accepted. A fault is raised, with the input that caused it."""
    parser, originals = PARSERS[name]
    chance = random.Random(seed)
    while True:
        data = damaged(originals, chance)
        try:
            parser(data, folder)
        except ChordtoolError:
            yield False
        except Exception as fault:
            fault.add_note(f"{name} was given {data!r}")
            raise
        else:
            yield True


def main() -> None:
    arguments = docopt(__doc__)
    if unknown := set(arguments["PARSER"]) - PARSERS.keys():
        sys.exit(f"no parser {min(unknown)}: choose from {', '.join(PARSERS)}")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments["PARSER"] or PARSERS:
            outcomes, stop = [], time.process_time() + float(arguments["--seconds"])
            for accepted in trials(name, int(arguments["--seed"]), Path(folder)):
                outcomes.append(accepted)
                if time.process_time() > stop:
                    break
            rows.append({"parser": name, "inputs": len(outcomes), "accepted": sum(outcomes)})
    print_table(rows)


if __name__ == "__main__":
    main()
