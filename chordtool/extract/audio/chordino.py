"""Chords by the Chordino plugin.

A quarter of the plugin's usual rate, block and step gives it the same spectrum up to 5.5 kHz,
which is all that it reads, for a quarter of the FFT.
"""

from collections.abc import Callable

from chordtool.extract.audio.changes import ChordChange
from chordtool.extract.audio.plugin import CHORDINO, Plugin
from chordtool.extract.audio.signal import FRAME, RATE, Signal, frames_of
from chordtool.harmony.labels import chord_label, parse_label

_HOP = 512
_GAIN = 44_100 / RATE  # The plugin's threshold of silence is on magnitudes, which shrink with the block.
# The plugin keeps 10 MB a minute, so a long file goes through it in pieces that overlap.
_PIECE_FRAMES = 20 * 60 * RATE // _HOP
_OVERLAP_FRAMES = 30 * RATE // _HOP


def feed_plugin(signal: Signal) -> Callable[[], list[ChordChange]]:
    """Feeds the plugin. Most of its work is left to the function returned."""
    changes: list[ChordChange] = []
    piece, following = _Piece(0), None
    for frames in frames_of((block * _GAIN for block in signal), _HOP):
        if following is None and piece.plugin.frames >= _PIECE_FRAMES:
            following = _Piece(piece.first + piece.plugin.frames)
        piece.plugin.feed(frames)
        if following is not None:
            following.plugin.feed(frames)
            if following.plugin.frames >= _OVERLAP_FRAMES:
                changes = piece.appended_to(changes)
                piece, following = following, None
    return lambda: piece.appended_to(changes)


class _Piece:
    def __init__(self, first: int) -> None:
        self.first = first  # frame of the whole signal
        self.plugin = Plugin(CHORDINO, RATE, FRAME, _HOP)

    def appended_to(self, earlier: list[ChordChange]) -> list[ChordChange]:
        """This piece takes over in the middle of its overlap with the one before."""
        if not self.plugin.frames:
            return earlier
        offset = self.first * _HOP / RATE
        seam = offset + _OVERLAP_FRAMES / 2 * _HOP / RATE if self.first else 0.0
        # The last feature is a closing N, whatever sounds.
        features = self.plugin.finish("simplechord")[:-1]
        own = [(max(offset + float(found["timestamp"]), seam), _harte(found["label"])) for found in features]
        return [change for change in earlier if change[0] < seam] + own


def _harte(label: str) -> str:
    chord = parse_label(label)
    return "N" if chord is None else chord_label(chord)
