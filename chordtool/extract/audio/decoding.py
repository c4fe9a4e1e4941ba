"""Streams a file's samples through PyAV, and refuses a file that holds only part of its song."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from typing import Any, BinaryIO

import av
import numpy as np
from av.stream import Disposition

from chordtool import heartbeat
from chordtool.errors import InputError, NotMusicError
from chordtool.extract.audio import headers
from chordtool.formats.text import decoded
from chordtool.limits import MAX_SECONDS
from chordtool.song import tempo_of

# Only formats that hold their own samples. Playlists and scripts (hls, dash, concat, sdp) would open more.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,caf,au,flac,ape,wv,tta,dsf,mp3,ogg,aac,ac3,eac3,asf,mpc,mpc8,"
    "mov,matroska,avi,flv,mpeg,mpegts",
    "protocol_whitelist": "file",
}
_RATES = range(2_000, 1_536_001)
_BLOCK_SAMPLES = 2**16
_SLACK_SECONDS = 0.5  # Encoders pad, and a damaged frame or two changes no chord.
_LEAST_GAP_SECONDS = 0.25  # between two packets; less may be the jitter of their timestamps
# These place each packet in time, so a gap is a pause. In any other format it is lost audio.
_FORMATS_WITH_PAUSES = ("matroska", "mov", "flv")
_TAGS = {"title": ("title",), "artist": ("artist", "author"), "tempo": ("tbpm", "bpm", "tmpo")}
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
        if not (tracks := [track for track in container.streams.audio if track.codec_context]):
            raise InputError(path, "its audio is in an unknown or protected encoding")
        self._stream = max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
        self._reached = 0.0  # by the packets of any stream: a stated length may be the picture's
        self._lost = self._paused = 0.0  # seconds
        self._broke_off = False
        self.seconds = 0.0  # decoded so far

    def tags(self) -> dict[str, Any]:
        """Title, artist and tempo. They may be the stream's, unless it is one track of a video."""
        is_video = any(
            not track.disposition & Disposition.attached_pic for track in self._container.streams.video
        )
        owners = [self._container] if is_video else [self._stream, self._container]
        tags = {key.lower(): value.strip() for owner in owners for key, value in owner.metadata.items()}
        found = {name: next(filter(None, map(tags.get, keys)), "") for name, keys in _TAGS.items()}
        tempo = re.match(r"\d+(?:\.\d+)?", found.pop("tempo"))
        fields = {name: _as_text(text) for name, text in found.items()} | {
            "tempo": tempo and tempo_of(float(tempo[0]))
        }
        return {name: value for name, value in fields.items() if value}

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
        """The sample rate, and finite float32[channels, samples]. Both can change within a file.

        A track that starts late or pauses is filled with silence, so that times are those of a player.
        """
        paused = 0.0
        for (pauses, rate, *_), frames in groupby(
            self._frames(), lambda frame: (self._paused, *_shape_of(frame))
        ):
            if rate not in _RATES:
                raise InputError(self._path, f"a sample rate of {rate:,} Hz cannot be right for music")
            self._check_limit(self.seconds + pauses - paused)
            silence, paused = round((pauses - paused) * rate), pauses
            silences = (
                np.zeros((1, min(_BLOCK_SAMPLES, left)), np.float32)
                for left in range(silence, 0, -_BLOCK_SAMPLES)
            )
            for samples in chain(silences, map(_samples, _batches(frames))):
                self.seconds += samples.shape[1] / rate
                self._check_limit(self.seconds)
                heartbeat.send(self.seconds)
                yield rate, self._finite(samples, rate)
        fault = self._fault()
        if fault:
            raise InputError(self._path, fault)

    def _packets(self) -> Iterator[Any]:
        track, tick = self._stream.index, float(self._stream.time_base)
        may_pause = self._container.format.name.startswith(_FORMATS_WITH_PAUSES)
        begins = (self._container.start_time or 0) / av.time_base
        end, is_first = begins, True
        try:
            for packet in self._container.demux():
                if packet.stream_index != track:
                    self._reached = max(
                        self._reached, _seconds((packet.pts or 0) + (packet.duration or 0), packet)
                    )
                    continue
                if packet.pts is not None and (packet.duration or is_first):
                    if (gap := packet.pts * tick - end) > _LEAST_GAP_SECONDS:
                        if may_pause or is_first:
                            self._paused += gap
                        else:
                            self._lost += gap
                    end, is_first = (
                        (packet.pts + packet.duration) * tick if packet.duration else math.inf,
                        False,
                    )
                yield packet
        except av.FFmpegError:
            self._broke_off = True
        self._reached = max(self._reached, end if end < math.inf else 0)

    def _frames(self) -> Iterator[Any]:
        failed = False
        for packet in self._packets():
            try:
                frames = packet.decode()
            except av.FFmpegError:
                # A raw stream's closing tag, with its picture, may be taken for frames.
                if (packet.pos or 0) + packet.size <= headers.start_of_closing_tags(self._file):
                    failed = True
                    self._lost += _seconds(packet.duration, packet)
            else:
                failed = failed and not frames
                yield from frames
        # Whole MP3 files often end in half a frame.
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
    return tag if tag.isascii() else decoded(tag.encode(errors="surrogateescape"))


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
