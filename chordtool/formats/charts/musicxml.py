"""The chord symbols of a MusicXML score, plain or compressed."""

import html
import re
import zipfile
import zlib
from collections.abc import Iterable
from io import BytesIO
from statistics import mode
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.charts.jumps import mark_jumps
from chordtool.formats.charts.musicxml_chords import harmony_label
from chordtool.formats.charts.songs import Chart
from chordtool.formats.text import read_bytes
from chordtool.harmony.chart import HELD, Bar
from chordtool.harmony.harte import note_above, pitch_class
from chordtool.harmony.labels import parse_label
from chordtool.limits import MAX_TEXT_BYTES

_CIRCLE_OF_FIFTHS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")
_CONTAINER = "META-INF/container.xml"
_SNIFFED_BYTES = 4096
_STACKED_QUARTERS, _LONGEST_BAR = 1e-4, 8


def read_musicxml(path: str) -> Chart:
    """The chords are those of the first part that has any. Repeats and jumps may be in any part."""
    score = parse_score(path)
    parts = _parts(score)
    chorded = next((part for part in parts if any(bar.find("harmony") is not None for bar in part)), None)
    if chorded is None:
        raise NotMusicError(path, "is a score without chord symbols")
    try:
        chart = Chart(_bars(chorded))
        for part in parts:
            for bar, measure in zip(chart.bars, part, strict=False):
                _mark(bar, measure)
    except (ValueError, ZeroDivisionError, OverflowError) as error:
        raise InputError(path, f"is not valid MusicXML: {error}") from None
    codas = [bar for bar in chart.bars if bar.is_coda]
    if len(codas) > 1 and not any(bar.to_coda for bar in chart.bars):  # Both places have the same sign.
        codas[0].is_coda, codas[0].to_coda = False, True
    _tag(chart, score)
    return chart


def parse_score(path: str) -> Element:
    if path.lower().endswith(".xml"):
        with open(path, "rb") as file:
            if not re.search(rb"score-(?:part|time)wise", file.read(_SNIFFED_BYTES).replace(b"\0", b"")):
                raise NotMusicError(path, "is XML, but not a MusicXML score")
    data = read_bytes(path)
    try:
        return _xml(_unpacked(data, path) if data.startswith(b"PK") else data, path)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, NotImplementedError) as error:
        raise InputError(path, f"is a damaged archive: {error}") from None


def _xml(data: bytes, path: str) -> Element:
    if b"<!ENTITY" in data.replace(b"\0", b""):  # They could expand far past the limit on size.
        raise InputError(path, "defines XML entities, which MusicXML does not use")
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(path, f"is not well-formed XML: {error}") from None


def _unpacked(data: bytes, path: str) -> bytes:
    with zipfile.ZipFile(BytesIO(data)) as archive:

        def member(name: str) -> bytes:
            if archive.getinfo(name).file_size > MAX_TEXT_BYTES:
                raise InputError(path, f"holds a file that is larger than {MAX_TEXT_BYTES // 2**20} MiB")
            with archive.open(name) as file:
                return file.read(MAX_TEXT_BYTES)

        # The container is searched as text, since many have an unescaped apostrophe in the score's name.
        names = [
            name for name in archive.namelist() if re.match(r"(?!META-INF/|__MACOSX/).*xml$", name, re.I)
        ]
        listed = (
            html.unescape(member(_CONTAINER).decode(errors="replace"))
            if _CONTAINER in archive.namelist()
            else ""
        )
        if not names:
            raise InputError(path, "is an archive without a score")
        return member(min(names, key=lambda name: name not in listed))


def _parts(score: Element) -> list[list[Element]]:
    """The elements that hold each part's measures."""
    if score.tag != "score-timewise":
        return [part.findall("measure") for part in score.iterfind("part")]
    parts: dict[str | None, list[Element]] = {}
    for part in score.iterfind("measure/part"):
        parts.setdefault(part.get("id"), []).append(part)
    return [*parts.values()]


def _bars(measures: Iterable[Element]) -> list[Bar]:
    bars, divisions, signature = [], 1.0, 4.0
    for measure in measures:
        time, end, labels = 0.0, 0.0, {0.0: HELD}  # in quarter notes
        for element in measure:
            if element.tag == "attributes":
                divisions = _number(element, "divisions") or divisions
                if beat := _number(element, "time/beat-type"):
                    signature = (
                        sum(map(float, element.findtext("time/beats", "4").split("+"))) * 4 / beat
                        or signature
                    )
            elif element.tag == "harmony":
                start = max(time + _number(element, "offset") / divisions, 0)
                while labels.get(start):  # Several over one note share what is left of it.
                    start += _STACKED_QUARTERS
                labels[start] = harmony_label(element)
            elif element.tag in ("note", "forward", "backup") and element.find("chord") is None:
                time += _number(element, "duration") / divisions * (-1 if element.tag == "backup" else 1)
                end = max(end, time)
        bars.append(_bar(labels, end or signature))
    usual = mode(bar.length for bar in bars)
    for bar in bars:
        bar.length = min(bar.length / usual, _LONGEST_BAR)
    return bars


def _bar(labels: dict[float, str], quarters: float) -> Bar:
    """Chords that were stacked at one time are spread evenly up to the next."""
    starts = sorted(start for start in labels if start < quarters)
    groups: list[list[float]] = []
    for start in starts:
        if groups and start - groups[-1][-1] < 2 * _STACKED_QUARTERS:
            groups[-1].append(start)
        else:
            groups.append([start])
    ends = [*(group[0] for group in groups[1:]), quarters]
    return Bar(
        [
            (labels[start], (end - group[0]) / len(group))
            for group, end in zip(groups, ends, strict=True)
            for start in group
        ],
        quarters,
    )


def _number(element: Element, name: str) -> float:
    number = float(element.findtext(name) or 0)
    if not abs(number) < 1e9:
        raise ValueError(f"{name} is out of range")
    return number


def _mark(bar: Bar, measure: Element) -> None:
    for repeat in measure.iterfind("barline/repeat"):
        if repeat.get("direction") == "forward":
            bar.opens_repeat = True
        else:
            bar.turns = max(int(repeat.get("times", 2)), 1)
    for ending in measure.iterfind("barline/ending[@type='start']"):
        ranges = re.findall(r"(\d{1,2})(?: ?- ?(\d{1,2}))?", ending.get("number", ""))
        bar.endings = frozenset(
            turn for first, last in ranges for turn in range(int(first), int(last or first) + 1)
        )
    for words in measure.iter("words"):
        mark_jumps(bar, words.text or "")
    sounds = {name for sound in measure.iter("sound") for name, value in sound.items() if value != "no"}
    bar.is_segno |= "segno" in sounds or (measure.find(".//segno") is not None and not bar.jump)
    bar.to_coda |= "tocoda" in sounds
    bar.is_coda |= "coda" in sounds or (measure.find(".//coda") is not None and not (bar.to_coda or bar.jump))
    bar.is_fine |= "fine" in sounds
    bar.jump = "D.C." if "dacapo" in sounds else "D.S." if "dalsegno" in sounds else bar.jump


def _tag(chart: Chart, score: Element) -> None:
    for place in ("work/work-title", "movement-title", "credit[credit-type='title']/credit-words"):
        chart.tag("title", score.findtext(place))
    chart.tag("artist", score.findtext("identification/creator[@type='composer']"))
    for sound in score.iterfind(".//sound[@tempo]"):
        chart.tag("tempo", sound.get("tempo"))
    chart.tag("tempo", score.findtext(".//metronome/per-minute"))
    if (key := score.find(".//key[fifths]")) is not None and re.fullmatch(
        r"-?[0-7]", fifths := key.findtext("fifths", "").strip()
    ):
        major = _CIRCLE_OF_FIFTHS[int(fifths) + len(_CIRCLE_OF_FIFTHS) // 2]
        minor = f"{note_above(major, '6')}:min"
        # Most programs write "major" for any signature, so a close on the relative minor counts for more.
        last = next(
            (
                parse_label(label)
                for bar in reversed(chart.bars)
                for label, _ in reversed(bar.chords)
                if label not in (HELD, "N", "X")
            ),
            None,
        )
        closes_in_minor = last and last.is_minor and last.root == pitch_class(note_above(major, "6"))
        chart.tag("key", minor if key.findtext("mode") == "minor" or closes_in_minor else major)
