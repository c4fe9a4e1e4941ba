import select
import socket
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from chordtool.errors import InputError, NotMusicError
from chordtool.extract.audio import decoding
from chordtool.extract.audio.signal import RATE, analyse_recording, frames_of
from fixtures.synthesis import synthesize, write_samples

SECONDS = 4
TONES = synthesize(["C", "G"], SECONDS / 2)
SUFFIXES = ["wav", "flac", "mp3", "ogg", "opus", "m4a", "aiff"]


def decode(path):
    return analyse_recording(str(path), lambda signal: np.concatenate(list(signal)))


def spectrum(signal, rate):
    """Magnitudes of the first second, one a hertz."""
    return np.abs(np.fft.rfft(signal[:rate] * np.hanning(rate)))[:2000] / rate


def assert_is_the_tones(decoded):
    assert decoded.seconds == pytest.approx(SECONDS, abs=0.06)
    assert len(decoded.result) == pytest.approx(decoded.seconds * RATE, abs=2)
    expected = spectrum(TONES, 44_100)
    assert np.linalg.norm(spectrum(decoded.result, RATE) - expected) < 0.1 * np.linalg.norm(expected)


def written(path, samples=TONES, **how):
    write_samples(path, samples, **how)
    return path


def changed(path, change):
    path.write_bytes(change(path.read_bytes()))
    return path


def with_size(data, chunk, size, layout="<I"):
    at = data.index(chunk) + 4
    return data[:at] + struct.pack(layout, size) + data[at + 4 :]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_signal_and_its_tags(tmp_path, suffix):
    decoded = decode(written(tmp_path / f"a.{suffix}", tags={"title": "Été", "artist": "A", "author": "A"}))
    assert_is_the_tones(decoded)
    assert decoded.tags == {"title": "Été", "artist": "A"}


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_f64le"])
def test_sample_formats(tmp_path, codec):
    assert_is_the_tones(decode(written(tmp_path / "a.wav", codec=codec)))


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (22_050, 2), (48_000, 6), (192_000, 2), (8000, 8)])
def test_rates_and_channels(tmp_path, rate, channels):
    samples = np.tile(synthesize(["C", "G"], SECONDS / 2, rate), (channels, 1))
    assert_is_the_tones(decode(written(tmp_path / "a.flac", samples, rate=rate)))


def test_rate_and_channels_may_change_within_a_file(tmp_path):
    first = written(tmp_path / "a.mp3").read_bytes()
    second = written(tmp_path / "b.mp3", np.stack([TONES, TONES])[:, ::2], rate=22_050)
    assert decode(changed(second, lambda data: first + data)).seconds == pytest.approx(2 * SECONDS, abs=0.2)


def test_opposite_phase_is_undone(tmp_path):
    assert_is_the_tones(decode(written(tmp_path / "a.wav", np.stack([TONES, -TONES]))))


def test_the_content_counts_not_the_name(tmp_path):
    assert_is_the_tones(decode(written(tmp_path / "a.flac").rename(tmp_path / "concat:\udcff %d.MP3")))


def test_a_tag_that_is_not_utf8_is_still_text(tmp_path):
    path = written(tmp_path / "a.wav", tags={"title": "cafX"})
    assert decode(changed(path, lambda data: data.replace(b"cafX", b"caf\xe9"))).tags == {"title": "café"}


def write_video(path, seconds, sound):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", rate=2, width=16, height=16)
        track = container.add_stream("aac", rate=44_100, layout="mono") if sound else None
        for index in range(2 * seconds):
            frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 2)
            container.mux(picture.encode(frame))
        container.mux(picture.encode(None))
        if sound:
            samples = av.AudioFrame.from_ndarray(TONES[None], "fltp", "mono")
            samples.sample_rate, samples.pts = 44_100, 0
            container.mux(track.encode(samples) + track.encode(None))
    return path


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_video_may_outlast_its_sound(tmp_path, suffix):
    assert_is_the_tones(decode(write_video(tmp_path / f"a.{suffix}", SECONDS + 3, sound=True)))


def test_a_silent_video_is_not_music(tmp_path):
    with pytest.raises(NotMusicError, match="no sound track"):
        decode(write_video(tmp_path / "a.mp4", 1, sound=False))


def test_large_cover_art(tmp_path):
    picture = b"\0image/png\0\3\0\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(1_500_000)
    frame = b"APIC" + struct.pack(">IH", len(picture), 0) + picture
    tag = b"ID3\3\0\0" + bytes(len(frame) >> shift & 127 for shift in (21, 14, 7, 0)) + frame
    path = written(tmp_path / "a.mp3", options={"id3v2_version": "0"})
    assert_is_the_tones(decode(changed(path, lambda data: tag + data)))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("share", [0.002, 0.3, 0.8])
def test_a_cut_off_download_is_refused_in_silence(tmp_path, capfd, suffix, share):
    path = changed(written(tmp_path / f"a.{suffix}"), lambda data: data[: int(len(data) * share)])
    with pytest.raises(InputError, match=r"cut off|no audio samples") as caught:
        decode(path)
    assert caught.value.path == str(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", ["flac", "mp3", "ogg"])
def test_a_download_that_ends_in_zeros_is_refused(tmp_path, suffix):
    path = changed(
        written(tmp_path / f"a.{suffix}"), lambda data: data[: len(data) // 2].ljust(len(data), b"\0")
    )
    with pytest.raises(InputError, match=r"cut off|damaged"):
        decode(path)


@pytest.mark.parametrize(("suffix", "chunk", "layout"), [("wav", b"data", "<I"), ("aiff", b"SSND", ">I")])
def test_a_header_that_hides_most_of_the_data_is_refused(tmp_path, suffix, chunk, layout):
    path = changed(written(tmp_path / f"a.{suffix}"), lambda data: with_size(data, chunk, 50_000, layout))
    with pytest.raises(InputError, match="declares only 50,000"):
        decode(path)


def test_a_large_chunk_after_the_data_is_normal(tmp_path):
    extra = b"id3 " + struct.pack("<I", 20_000) + bytes(20_000)
    assert_is_the_tones(decode(changed(written(tmp_path / "a.wav"), lambda data: data + extra)))


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000])
def test_wav_with_no_length(tmp_path, size):
    path = changed(
        written(tmp_path / "a.wav"), lambda data: with_size(with_size(data, b"RIFF", size), b"data", size)
    )
    assert_is_the_tones(decode(path))


def test_aiff_flac_and_mp3_with_no_length(tmp_path):
    aiff = changed(
        written(tmp_path / "a.aiff"), lambda data: with_size(with_size(data, b"FORM", 0), b"SSND", 0)
    )
    flac = changed(written(tmp_path / "a.flac"), lambda data: data[:22] + bytes(4) + data[26:])
    for path in (aiff, flac, written(tmp_path / "a.mp3", options={"write_xing": "0"})):
        assert_is_the_tones(decode(path))


def test_a_few_impossible_samples_are_dropped(tmp_path):
    samples = TONES.copy()
    samples[[1000, 5000, 9000, 20_000]] = np.nan, np.inf, -np.inf, 1e30
    assert_is_the_tones(decode(written(tmp_path / "a.wav", samples, codec="pcm_f32le")))


def test_a_stretch_of_nan_is_refused(tmp_path):
    samples = TONES.copy()
    samples[44_100:132_300] = np.nan
    with pytest.raises(InputError, match=r"2\.0 s .* NaN"):
        decode(written(tmp_path / "a.wav", samples, codec="pcm_f32le"))


def test_no_samples(tmp_path):
    with pytest.raises(InputError, match="no audio samples"):
        decode(written(tmp_path / "a.wav", TONES[:0]))
    with pytest.raises(InputError, match="empty"):
        decode(changed(tmp_path / "a.wav", lambda data: b""))


def test_an_absurd_rate_is_refused(tmp_path):
    path = changed(
        written(tmp_path / "a.wav"), lambda data: data[:24] + struct.pack("<II", 9, 18) + data[32:]
    )
    with pytest.raises(InputError, match="9 Hz"):
        decode(path)


@pytest.mark.parametrize("options", [{}, {"write_xing": "0"}])
def test_an_overlong_file_is_refused_before_it_is_analysed(tmp_path, monkeypatch, options):
    monkeypatch.setattr(decoding, "MAX_SECONDS", SECONDS - 1)
    with pytest.raises(InputError, match="longer than the limit"):
        analyse_recording(
            str(written(tmp_path / "a.mp3", options=options)), lambda signal: pytest.fail("analysed")
        )


PLAYLISTS = [
    "{}\n",
    "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n",
    "ffconcat version 1.0\nfile '{}'\n",
    "[playlist]\nFile1={}\n",
]


@pytest.mark.parametrize("playlist", PLAYLISTS)
@pytest.mark.parametrize("name", ["list.mp3", "list.m3u8"])
def test_a_playlist_opens_nothing_else(tmp_path, playlist, name):
    written(tmp_path / "other.mp3")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for target in ("other.mp3", f"http://127.0.0.1:{listener.getsockname()[1]}/other.mp3"):
            (tmp_path / name).write_text(playlist.format(target))
            with pytest.raises(InputError, match="not audio"):
                decode(tmp_path / name)
        assert select.select([listener], [], [], 0)[0] == []


def test_a_name_like_a_url_is_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        folder = tmp_path / "http:" / f"127.0.0.1:{listener.getsockname()[1]}"
        folder.mkdir(parents=True)
        written(tmp_path / "a.wav").rename(folder / "a.wav")
        assert_is_the_tones(decode(f"http://{folder.name}/a.wav"))
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damaged_headers_give_a_signal_or_an_input_error(tmp_path, capfd, suffix):
    path, random = written(tmp_path / f"a.{suffix}", TONES[:12_000]), np.random.default_rng(0)
    clean = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(20):
        damaged = clean.copy()
        damaged[random.integers(-300, 120, 4)] = random.integers(256, size=4)
        path.write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(decode(path).result).all()
        except InputError as error:
            assert error.path == str(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("lead", [0, 5])
@pytest.mark.parametrize("count", [1, 15, 16, 17, 100])
def test_frames_do_not_depend_on_the_blocks(count, lead):
    signal = np.arange(1, count + 1, dtype=np.float32)
    padded = np.pad(signal, (lead, 16))
    expected = [padded[start : start + 16] for start in range(0, count, 4)]
    for pieces in (1, 7):
        assert np.array_equal(
            np.concatenate(list(frames_of(np.array_split(signal, pieces), 4, lead, 16))), expected
        )
