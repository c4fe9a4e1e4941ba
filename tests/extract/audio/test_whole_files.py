"""Valid files whose headers, tags or other streams make them look cut off."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from chordtool.extract.audio.reader import read_audio
from chordtool.extract.options import ExtractOptions
from fixtures.synthesis import synthesize, write_samples

RATE = 48_000
MUSIC = synthesize(["C", "G"], seconds=2, rate=RATE)


def read(path):
    return read_audio(str(path), ExtractOptions("native"))


def starts(path):
    return {label: start for start, _, label in read(path).chords if label != "N"}


def at(c, g):
    return {"C:maj": pytest.approx(c, abs=0.2), "G:maj": pytest.approx(g, abs=0.2)}


def write_video(path, tracks, codec="aac", delays=(0, 0), picture_seconds=1):
    """With one still picture. Each half of each sound track comes late by its delay."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=Fraction(1, picture_seconds), width=16, height=16)
        streams = [container.add_stream(codec, rate=RATE, layout="mono") for _ in tracks]
        container.mux([*video.encode(av.VideoFrame(16, 16, "yuv420p")), *video.encode(None)])
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            for packet in [*stream.encode(frame), *stream.encode(None)]:
                delay = delays[packet.pts * packet.time_base >= 2]
                packet.pts = packet.dts = packet.pts + round(delay / packet.time_base)
                container.mux(packet)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("late.mp4", {"delays": (3, 3)}, at(3, 5)),
        ("paused.mkv", {"delays": (0, 3)}, at(0, 5)),
        ("still.mkv", {"picture_seconds": 30}, at(0, 2)),
    ],
)
def test_times_are_a_players(tmp_path, name, options, expected):
    write_video(tmp_path / name, [MUSIC], **options)
    assert starts(tmp_path / name) == expected


def test_the_first_of_two_tracks_is_read(tmp_path):
    write_video(tmp_path / "two.avi", [MUSIC, np.zeros_like(MUSIC)], "libmp3lame")
    assert starts(tmp_path / "two.avi") == at(0, 2)


def ape_tag(picture):
    item = struct.pack("<II", len(picture), 2) + b"Cover Art (Front)\0" + picture
    header, footer = (
        b"APETAGEX" + struct.pack("<IIIIQ", 2000, len(item) + 32, 1, flags << 24, 0) for flags in (160, 128)
    )
    return header + item + footer


@pytest.mark.parametrize(
    ("name", "codec", "tail"),
    [
        ("a.wav", "pcm_s16le", bytes(9000)),
        ("a.aiff", "pcm_s16be", b"(c) " + struct.pack(">I", 9000) + b"x" * 9000),
        ("a.caf", "pcm_s16le", b""),
        ("a.aac", "aac", ape_tag(b"\xff\xf1\x50\x80\x19\x3f\xfc" + bytes(range(256)) * 9)),
        ("a.eac3", "eac3", b""),
    ],
    ids=lambda value: value[:6],
)
def test_what_surrounds_the_audio_is_no_damage(tmp_path, name, codec, tail):
    write_samples(path := tmp_path / name, MUSIC, RATE, {"title": "Big data"}, codec)
    path.write_bytes(path.read_bytes() + tail)
    assert starts(path) == at(0, 2)


def test_a_streams_tags_and_a_tempo_tag(tmp_path):
    with av.open(str(tmp_path / "a.mka"), "w") as container:
        stream = container.add_stream("flac", rate=RATE, layout="mono")
        stream.metadata.update(title="Round", artist="Us", BPM="124")
        frame = av.AudioFrame.from_ndarray(MUSIC[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert read(tmp_path / "a.mka").fields.items() >= {"title": "Round", "artist": "Us", "tempo": 124}.items()
