"""Chords by the Chordino plugin.

A quarter of the plugin's usual rate, block and step gives it the same spectrum up to 5.5 kHz,
which is all that it reads, for a quarter of the FFT.
"""

import numpy as np

from chordtool.extract.audio.changes import ChordChange
from chordtool.extract.audio.plugin import CHORDINO, Plugin
from chordtool.extract.audio.signal import FRAME, RATE, Signal, frames_of
from chordtool.harmony.labels import chord_label, parse_label

_HOP = 512
_GAIN = 44_100 / RATE  # The plugin's threshold of silence is on magnitudes, which shrink with the block.
# The plugin keeps 10 MB a minute, so a long file goes through it in pieces that overlap.
_PIECE_FRAMES = 20 * 60 * RATE // _HOP
_OVERLAP_FRAMES = 30 * RATE // _HOP


class Chordino:
    """One run of the plugin over one signal."""

    def __init__(self) -> None:
        self._earlier: list[ChordChange] = []
        self._piece = _Piece(0)
        self._following: _Piece | None = None

    def fed(self, signal: Signal) -> Signal:
        """Feeds the plugin, and passes the signal on, so that one decoding serves a second analysis."""
        read: list[np.ndarray] = []

        def amplified() -> Signal:
            for block in signal:
                read.append(block)
                yield block * _GAIN

        for frames in frames_of(amplified(), _HOP):
            self._feed(frames)
            yield from read
            read.clear()

    def changes(self) -> list[ChordChange]:
        """Once the signal has ended. Most of the plugin's work is done here."""
        return self._piece.appended_to(self._earlier)

    def _feed(self, frames: np.ndarray) -> None:
        if self._following is None and self._piece.plugin.frames >= _PIECE_FRAMES:
            self._following = _Piece(self._piece.first + self._piece.plugin.frames)
        self._piece.plugin.feed(frames)
        if self._following is not None:
            self._following.plugin.feed(frames)
            if self._following.plugin.frames >= _OVERLAP_FRAMES:
                self._earlier = self.changes()
                self._piece, self._following = self._following, None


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
