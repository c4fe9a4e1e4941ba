"""Streams a file's samples through PyAV, and refuses a file that holds only part of its song."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, BinaryIO

import av
import numpy as np

from chordtool.errors import InputError, NotMusicError
from chordtool.extract import pulse
from chordtool.extract.audio import headers
from chordtool.limits import MAX_SECONDS

# Formats that hold their own samples. Playlists and scripts (hls, dash, concat, sdp) are not among them,
# and with no protocol allowed FFmpeg can open nothing beyond the file that it is handed.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,caf,au,flac,ape,wv,tta,dsf,mp3,ogg,aac,ac3,asf,mpc,mpc8,"
    "mov,matroska,avi,flv,mpeg,mpegts",
    "protocol_whitelist": "none",
}
_RATES = range(2_000, 1_536_001)
_BLOCK_SAMPLES = 2**16
_SLACK_SECONDS = 0.5  # Encoders pad, and a damaged frame or two changes no chord.
_LOUDEST_SAMPLE = 2.0**16  # Some programs write floats on the scale of 16-bit integers.


@contextmanager
def open_recording(path: str) -> Iterator["Recording"]:
    with open(path, "rb") as file:
        if not file.peek(1):
            raise InputError(path, "the file is empty")
        try:
            container = av.open(file, container_options=_OPTIONS)
        except (av.FFmpegError, ValueError) as error:
            raise InputError(path, "not audio in a known format, or its header is damaged") from error
        with container:
            yield Recording(path, file, container)


class Recording:
    """The main sound track of an open file. Its blocks can be read once."""

    def __init__(self, path: str, file: BinaryIO, container: Any) -> None:
        self._path, self._file, self._container = path, file, container
        if not container.streams.audio:
            raise NotMusicError(path, "no sound track")
        self._stream = container.streams.best("audio") or container.streams.audio[0]
        if self._stream.codec_context is None:
            raise InputError(path, "its audio is in an unknown or protected encoding")
        self._others_end = 0.0
        self._lost = 0.0
        self.seconds = 0.0  # decoded so far

    def tags(self) -> dict[str, str]:
        """Title and artist. Ogg keeps them with the stream, where a video keeps the track's name."""
        owner = self._stream if self._container.format.name == "ogg" else self._container
        tags = {key.lower(): value.strip() for key, value in owner.metadata.items()}
        found = {"title": tags.get("title"), "artist": tags.get("artist") or tags.get("author")}
        return {name: value for name, value in found.items() if value}

    def check_length(self) -> None:
        """Refuses an overlong file without decoding it. May use up the blocks."""
        seconds = self._stated_seconds()
        if seconds is None:
            seconds = 0.0
            for packet in self._packets():
                seconds += _seconds(packet.duration, packet)
                self._check_limit(seconds)
        self._check_limit(seconds)

    def blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        """The sample rate, and finite float32[channels, samples]. Both can change within a file."""
        for (rate, *_), frames in groupby(self._frames(), _shape_of):
            if rate not in _RATES:
                raise InputError(self._path, f"a sample rate of {rate:,} Hz cannot be right for music")
            for batch in _batches(frames):
                self.seconds += batch.samples / rate
                self._check_limit(self.seconds)
                pulse.beat(self.seconds)
                yield rate, self._finite(_samples(batch), rate)
        fault = self._fault()
        if fault:
            raise InputError(self._path, fault)

    def _packets(self) -> Iterator[Any]:
        # A length that belongs to the whole file may be the picture's, so then that is followed too.
        streams = [] if self._stream.duration else list(self._container.streams.video)
        try:
            for packet in self._container.demux(self._stream, *streams):
                if streams and packet.stream.type != "audio":
                    self._others_end = max(self._others_end, _seconds(packet.pts, packet))
                else:
                    yield packet
        except av.FFmpegError as error:
            raise InputError(self._path, f"damaged or cut off after {self.seconds:.1f} s") from error

    def _frames(self) -> Iterator[Any]:
        for packet in self._packets():
            try:
                yield from packet.decode()
            except av.FFmpegError:
                self._lost += _seconds(packet.duration, packet)

    def _finite(self, samples: np.ndarray, rate: int) -> np.ndarray:
        if samples.min() >= -_LOUDEST_SAMPLE and samples.max() <= _LOUDEST_SAMPLE:
            return samples
        valid = np.abs(samples) <= _LOUDEST_SAMPLE
        broken = ~valid.any(axis=0)
        # A lone bad sample is a click; only runs of them hide music.
        self._lost += np.count_nonzero(broken[1:] & broken[:-1]) / rate
        return np.where(valid, samples, np.float32(0))

    def _stated_seconds(self) -> float | None:
        if self._container.duration_estimation_method != "stream":  # FFmpeg's guess, not the file's word
            return None
        if self._stream.duration:
            return _seconds(self._stream.duration, self._stream)
        return self._container.duration / av.time_base if self._container.duration else None

    def _check_limit(self, seconds: float) -> None:
        if seconds > MAX_SECONDS:
            raise InputError(self._path, f"longer than the limit of {MAX_SECONDS // 3600} hours")

    def _fault(self) -> str | None:
        kind = self._container.format.name
        if self._lost > min(_SLACK_SECONDS, self.seconds / 2):
            return f"damaged: {self._lost:.1f} s of it cannot be decoded, or is NaN or infinite"
        if not self.seconds:
            return "no audio samples"
        if kind == "ogg" and (fault := headers.ogg_fault(self._file)):
            return f"{fault} (it ends at {self.seconds:.1f} s)"
        if kind == "wav" and (fault := headers.wav_fault(self._file)):
            return fault
        stated, found = self._stated_seconds() or 0, max(self.seconds, self._others_end)
        if stated < found + _SLACK_SECONDS:
            return None
        return f"cut off or damaged: the header promises {stated:.1f} s, but there are {found:.1f} s"


def _seconds(ticks: int | None, owner: Any) -> float:
    return float(ticks * owner.time_base) if ticks else 0.0


def _shape_of(frame: Any) -> tuple[int, str, str]:
    return frame.sample_rate, frame.format.name, frame.layout.name


def _batches(frames: Iterator[Any]) -> Iterator[Any]:
    """Joins frames, since converting each by itself costs more than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_SAMPLES:
            yield queue.read()
    if queue.samples:
        yield queue.read()


def _samples(frame: Any) -> np.ndarray:
    samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(frame.samples, -1).T
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32, copy=False)
    scaled = samples.astype(np.float32, order="C")
    scaled *= 2.0 ** (1 - frame.format.bits)
    return scaled - 1 if samples.dtype.kind == "u" else scaled
