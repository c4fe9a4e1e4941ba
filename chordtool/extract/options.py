"""The choices that decide which chords a file gives."""

from dataclasses import dataclass

ENGINES = ("auto", "chordino", "native")
MIDI_METHODS = ("default", "hanna")


@dataclass(frozen=True)
class ExtractOptions:
    engine: str = "auto"
    midi_method: str = "default"
    beats: bool = False
    annotator: str | None = None  # of a JAMS file; None takes the first
