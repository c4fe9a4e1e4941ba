"""How often each audio engine names the annotated chord, weighted by duration.

`python -m benchmarks.chord_accuracy [billboard] [rwc]`. The second needs FluidSynth and a General MIDI
sound font (SOUND_FONT), and takes some minutes.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

from benchmarks.common import DATA, print_table
from benchmarks.training import billboard
from chordtool.extract.audio.decoder import chords_of
from chordtool.extract.audio.reader import read_audio
from chordtool.extract.options import ExtractOptions
from chordtool.formats.annotations import read_annotation
from chordtool.threads import thread_count

SOUND_FONT = os.environ.get("SOUND_FONT", "/usr/share/sounds/sf2/FluidR3_GM.sf2")
ENGINES = ("chordino", "native")


def row(data, engine, truths, estimates):
    return {"data": data, "songs": len(truths), "engine": engine, **billboard.scores(truths, estimates)}


def billboard_rows():
    for part in ("held-out", "test"):
        songs = billboard.load(part)
        estimates = [chords_of(song.chroma) for song in songs]
        yield row(f"Billboard {part}", "native", [song.spans for song in songs], estimates)


def rendered_chords(midi):
    with tempfile.NamedTemporaryFile(suffix=".wav") as audio:
        command = ["fluidsynth", "-niq", "-r", "44100", "-F", audio.name, SOUND_FONT, midi]
        subprocess.run(command, check=True, capture_output=True)
        return [read_audio(audio.name, ExtractOptions(engine)).chords for engine in ENGINES]


def rwc_rows():
    files = sorted(DATA.glob("rwc/midi/*"))
    truths = [read_annotation(str(DATA / f"rwc/chords/{midi.stem}.csv"), None).chords for midi in files]
    with ProcessPoolExecutor(thread_count()) as pool:
        by_engine = zip(*pool.map(rendered_chords, files), strict=True)
    for engine, estimates in zip(ENGINES, by_engine, strict=True):
        yield row("RWC, rendered", engine, truths, estimates)


if __name__ == "__main__":
    parts = {"billboard": billboard_rows, "rwc": rwc_rows}
    print_table(line for part in sys.argv[1:] or parts for line in parts[part]())
