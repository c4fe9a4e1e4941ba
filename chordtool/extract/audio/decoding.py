"""Streams a file's samples through PyAV, and refuses a file that holds only part of its song."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, BinaryIO

import av
import numpy as np

from chordtool import heartbeat
from chordtool.errors import InputError, NotMusicError
from chordtool.extract.audio import headers
from chordtool.limits import MAX_SECONDS

# Only formats that hold their own samples. Playlists and scripts (hls, dash, concat, sdp) would open more.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,caf,au,flac,ape,wv,tta,dsf,mp3,ogg,aac,ac3,asf,mpc,mpc8,"
    "mov,matroska,avi,flv,mpeg,mpegts",
    "protocol_whitelist": "file",
}
_RATES = range(2_000, 1_536_001)
_BLOCK_SAMPLES = 2**16
_SLACK_SECONDS = 0.5  # Encoders pad, and a damaged frame or two changes no chord.
_LONGEST_PAUSE = 1.0  # between two packets
_LOUDEST_SAMPLE = 2.0**16  # Some programs write floats on the scale of 16-bit integers.


@contextmanager
def open_recording(path: str) -> Iterator["Recording"]:
    with open(path, "rb") as file:
        if not file.peek(1):
            raise InputError(path, "the file is empty")
        try:
            container = av.open(headers.mended_aiff(file) or f"file:{path}", "r", container_options=_OPTIONS)
        except (av.FFmpegError, ValueError) as error:
            raise InputError(
                path, "not audio in a known format, or cut off, or its header is damaged"
            ) from error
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
        self._reached = 0.0  # by the packets of any stream: a stated length may be the picture's
        self._lost = 0.0  # seconds
        self._broke_off = False
        self.seconds = 0.0  # decoded so far

    def tags(self) -> dict[str, str]:
        """Title and artist. Ogg keeps them with the stream, where a video keeps the track's name."""
        owner = self._stream if self._container.format.name == "ogg" else self._container
        tags = {key.lower(): value.strip() for key, value in owner.metadata.items()}
        found = {"title": tags.get("title"), "artist": tags.get("artist") or tags.get("author")}
        return {name: _as_text(value) for name, value in found.items() if value}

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
                heartbeat.send(self.seconds)
                yield rate, self._finite(_samples(batch), rate)
        fault = self._fault()
        if fault:
            raise InputError(self._path, fault)

    def _packets(self) -> Iterator[Any]:
        track, tick, end = self._stream.index, float(self._stream.time_base), None
        try:
            for packet in self._container.demux():
                if packet.stream_index != track:
                    self._reached = max(self._reached, _seconds(packet.pts, packet))
                    continue
                if packet.pts is not None and packet.duration:
                    start = packet.pts * tick
                    if end is not None and start - end > _LONGEST_PAUSE:
                        self._lost += start - end
                    end = start + packet.duration * tick
                yield packet
        except av.FFmpegError:
            self._broke_off = True
        self._reached = max(self._reached, end or 0)

    def _frames(self) -> Iterator[Any]:
        failed = False
        for packet in self._packets():
            try:
                frames = packet.decode()
            except av.FFmpegError:
                failed = True
                self._lost += _seconds(packet.duration, packet)
            else:
                failed = failed and not frames
                yield from frames
        # Whole MP3 files often end in half a frame, or in a tag that is taken for one.
        self._broke_off |= failed and self._container.format.name != "mp3"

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
        if fault := headers.length_fault(self._file, kind):
            return fault
        stated = self._stated_seconds()
        # In a chain of Ogg streams, the stated length is only one link's.
        if self._broke_off and (stated is None or kind == "ogg"):
            return f"cut off or damaged after {self.seconds:.1f} s"
        if stated and stated > max(self.seconds, self._reached) + _SLACK_SECONDS:
            return (
                f"cut off or damaged: the header promises {stated:.1f} s, but there are {self.seconds:.1f} s"
            )
        return None


def _as_text(tag: str) -> str:
    return tag.encode(errors="surrogateescape").decode(errors="replace")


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
        with np.errstate(all="ignore"):
            return samples.astype(np.float32, copy=False)
    scaled = samples.astype(np.float32, order="C")
    scaled *= 2.0 ** (1 - frame.format.bits)
    return scaled - 1 if samples.dtype.kind == "u" else scaled
