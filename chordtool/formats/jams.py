"""JAMS, the JSON annotation format (Humphrey and others, ISMIR 2014)."""

import json
import math
from typing import Any

import msgspec

from chordtool import __version__
from chordtool.errors import InputError
from chordtool.formats.lab import lasting_spans
from chordtool.formats.spans import Row, RowError, tidy_spans, too_many_chords
from chordtool.formats.text import read_json
from chordtool.limits import MAX_CHORDS
from chordtool.song import Song, Span

_NAMESPACES = ("chord", "chord_harte")
_TAGS = ("title", "artist")


class _Observation(msgspec.Struct):
    time: float
    value: str
    duration: float | None = None


def read_jams(path: str, annotator: str | None) -> tuple[list[Span], dict[str, Any]]:
    document = read_json(path)
    annotations = _member(document, "annotations")
    if not isinstance(annotations, list):
        raise InputError(path, 'is not JAMS: it has no list of "annotations"')
    candidates = [
        each for each in annotations if _member(each, "namespace") in _NAMESPACES and each.get("data")
    ]
    if not candidates:
        raise InputError(path, f"has no chords in the namespace {' or '.join(_NAMESPACES)}")
    chosen = candidates[0] if annotator is None else _by_annotator(path, candidates, annotator)
    try:
        spans = tidy_spans(_rows(path, chosen["data"]))
    except RowError as error:
        raise InputError(path, f"chord {error.args[1]}: {error.args[0]}") from None
    tags = {tag: _member(document, "file_metadata", tag) for tag in _TAGS}
    fields: dict[str, Any] = {tag: value for tag, value in tags.items() if value and isinstance(value, str)}
    if _member(chosen, "sandbox", "timed") is False:
        fields["timed"] = False
    return spans, fields


def _member(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _by_annotator(path: str, annotations: list[Any], wanted: str) -> Any:
    """By name or id, else by position from 1."""
    names = [_annotator_names(annotation) for annotation in annotations]
    for choices in (names, [[str(position)] for position in range(1, len(names) + 1)]):
        for annotation, own_names in zip(annotations, choices, strict=True):
            if wanted.casefold() in map(str.casefold, own_names):
                return annotation
    listed = ", ".join(own[0] if own else str(position) for position, own in enumerate(names[:20], 1))
    raise InputError(path, f"has no annotator '{wanted}': choose from {listed}")


def _annotator_names(annotation: Any) -> list[str]:
    """JAMS leaves the form of an annotator open."""
    annotator = _member(annotation, "annotation_metadata", "annotator")
    names = [annotator, _member(annotator, "id"), _member(annotator, "name")]
    return [str(name) for name in names if isinstance(name, str | int) and name != ""]


def _rows(path: str, data: Any) -> list[Row]:
    if isinstance(data, dict):  # The dense form: a list for each member.
        columns = {name: column for name, column in data.items() if name != "confidence"}
        try:
            data = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        except (TypeError, ValueError):
            raise InputError(
                path, "the chords' times, durations and values are not lists of one length"
            ) from None
    try:
        observations = msgspec.convert(data, list[_Observation], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(path, f"the chords cannot be read: {str(error).replace('$', 'data')}") from None
    if len(observations) > MAX_CHORDS:
        raise too_many_chords(path)
    return [
        (each.time, each.time + (each.duration or 0), each.value, position)
        for position, each in enumerate(observations, 1)
    ]


def format_jams(song: Song) -> str:
    spans = lasting_spans(song)
    duration = spans[-1][1] if spans else 0.0
    tags = {tag: song.fields[tag] for tag in _TAGS if isinstance(song.fields.get(tag), str)}
    annotation = {
        "namespace": "chord",
        "time": 0.0,
        "duration": duration,
        "annotation_metadata": {"annotation_tools": f"chordtool {__version__}"},
        "sandbox": {} if song.timed else {"timed": False},
        "data": [
            {"time": start, "duration": _duration(start, end), "value": label, "confidence": None}
            for start, end, label in spans
        ],
    }
    metadata = {**tags, "duration": duration, "jams_version": "0.3.4"}
    return (
        json.dumps({"file_metadata": metadata, "annotations": [annotation], "sandbox": {}}, indent=1) + "\n"
    )


def _duration(start: float, end: float) -> float:
    """Never past `end` when added to `start`: mir_eval refuses the least overlap."""
    duration = round(end - start, 6)
    if start + duration != end:
        duration = end - start
    while start + duration > end:
        duration = math.nextafter(duration, 0)
    return duration
