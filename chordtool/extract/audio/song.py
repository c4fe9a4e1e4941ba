"""An audio file as a song."""

from chordtool.extract.audio import chordino
from chordtool.extract.audio.plugin import resolve_engine
from chordtool.extract.audio.signal import listen
from chordtool.extract.audio.spans import spans_of
from chordtool.extract.options import ExtractOptions
from chordtool.song import Song


def read_audio(path: str, options: ExtractOptions, plot: str | None = None) -> Song:
    engine = resolve_engine("chordino")
    heard = listen(path, chordino.hear)
    return Song(path, spans_of(heard.result(), heard.seconds), {"engine": engine, **heard.tags})
