"""Hours of real recordings, from two Debian packages and the public data, and degraded excerpts of them."""

import shutil
import subprocess
import zlib
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from scipy.signal import butter, fftconvolve, sosfilt

from benchmarks.common import DATA, ROOT
from chordtool.workers.pool import ordered_map

FOLDER = ROOT / "build" / "recordings"
PACKAGES = ("wesnoth-1.16-music", "singularity-music")
RATE = 22_050
EXCERPTS_A_RECORDING = 4
_LEAST_SECONDS = 60
_ANOTHER_TAKE = "frantic-old.ogg"  # of frantic.ogg, so neither would be the one right answer
_FADE_SECONDS = 5  # at each end of a recording, where no excerpt is taken
_MOST_TEMPO_CHANGE, _MOST_SEMITONES, _BIT_RATE = 0.06, 2, 48_000
_PHONE_BAND_HZ, _ROOM_DECAY_SECONDS, _NOISE_DB = (200, 6000), 0.5, -10


class Excerpt(NamedTuple):
    path: str
    source: str
    start: float  # in the source
    seconds: int
    tempo: float  # over the source's
    semitones: int
    by_phone: bool = False


@cache
def recordings():
    """Their paths. The packages are fetched at first use, which needs apt."""
    if not (music := FOLDER / "music").exists():
        if not shutil.which("apt-get"):
            raise SystemExit(f"unpack Debian's {' and '.join(PACKAGES)} into {music}")
        (unpacked := FOLDER / "unpacked").mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=FOLDER, check=True)
        for package in FOLDER.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, unpacked], check=True)
        unpacked.rename(music)
    paths = [path for path in sorted(music.rglob("*.ogg")) if path.name != _ANOTHER_TAKE]
    return [str(path) for path in [*paths, *sorted(DATA.glob("audio/*"))] if duration(path) >= _LEAST_SECONDS]


def duration(path):
    with av.open(str(path)) as container:
        return container.duration / av.time_base


def excerpts(seconds, by_phone=False):
    """A few from each recording, at seeded places, tempos and pitches. They are written once."""
    chosen = [
        each
        for source in recordings()
        for each in plan_excerpts(source, seconds, FOLDER / "excerpts", by_phone)
    ]
    list(ordered_map(write_excerpt, [each for each in chosen if not Path(each.path).exists()]))
    return chosen


def plan_excerpts(source, seconds, folder, by_phone=False):
    name = f"{Path(source).stem} {seconds}{' phone' * by_phone}"
    random = np.random.default_rng(zlib.crc32(name.encode()))
    latest = duration(source) - _FADE_SECONDS - seconds * (1 + _MOST_TEMPO_CHANGE)
    for number in range(EXCERPTS_A_RECORDING):
        start, tempo = random.uniform(_FADE_SECONDS, latest), 1 + random.uniform(-1, 1) * _MOST_TEMPO_CHANGE
        semitones = int(random.integers(-_MOST_SEMITONES, _MOST_SEMITONES + 1))
        yield Excerpt(
            f"{folder}/{name} {number}.mp3", str(source), start, seconds, tempo, semitones, by_phone
        )


def write_excerpt(excerpt):
    write_mp3(excerpt.path, changed_samples(excerpt))


def changed_samples(excerpt):
    """Changes tempo and pitch with FFmpeg's filters."""
    pitch = 2 ** (excerpt.semitones / 12)
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(
            format="flt", sample_rate=round(RATE * pitch), layout="mono", time_base=Fraction(1, RATE)
        ),
        graph.add("aresample", str(RATE)),
        graph.add("atempo", str(excerpt.tempo / pitch)),
        graph.add("abuffersink"),
    ).configure()
    graph.push(
        _frame(_samples(excerpt.source, excerpt.start, excerpt.seconds * excerpt.tempo), round(RATE * pitch))
    )
    graph.push(None)
    samples = np.concatenate([frame.to_ndarray()[0] for frame in _drained(graph)])
    if excerpt.by_phone:
        samples = _in_a_room(samples, np.random.default_rng(round(1000 * excerpt.start)))
    return samples


def write_mp3(path, samples):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"{path}.part", "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=RATE, layout="mono", bit_rate=_BIT_RATE)
        container.mux([*stream.encode(_frame(samples, RATE)), *stream.encode(None)])
    Path(f"{path}.part").rename(path)


def _samples(path, start, seconds):
    resampler, blocks, first = av.AudioResampler("flt", "mono", RATE), [], None
    with av.open(path) as container:
        container.seek(int(max(start - 1, 0) * av.time_base))
        for frame in container.decode(audio=0):
            first = frame.time if first is None else first
            blocks += [part.to_ndarray()[0] for part in resampler.resample(frame)]
            if frame.time > start + seconds:
                break
    return np.concatenate(blocks)[round((start - first) * RATE) :][: round(seconds * RATE)]


def _frame(samples, rate):
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None], np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame


def _drained(graph):
    while True:
        try:
            yield graph.pull()
        except av.EOFError:
            return


def _in_a_room(samples, random):
    """With reverberation as strong as the direct sound, pink noise, and a small microphone's band."""
    times = np.arange(int(_ROOM_DECAY_SECONDS * RATE)) / RATE
    echoes = random.standard_normal(len(times)) * 10 ** (-3 * times / _ROOM_DECAY_SECONDS)
    spectrum = np.fft.rfft(random.standard_normal(len(samples)))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + 1), len(samples))
    band = butter(2, _PHONE_BAND_HZ, "bandpass", fs=RATE, output="sos")
    music = sosfilt(band, samples + fftconvolve(samples, echoes / np.linalg.norm(echoes))[: len(samples)])
    noise = sosfilt(band, noise)
    mixed = music + noise * music.std() / noise.std() * 10 ** (_NOISE_DB / 20)
    return 0.9 * mixed / np.abs(mixed).max()
