import io
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chordtool.errors import InputError
from chordtool.formats.stream import format_song, parse_song, read_lines, song_from_record
from chordtool.limits import MAX_LINE_BYTES
from chordtool.song import Song

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def line_of(chords, **fields):
    return json.dumps({"id": "a", "chords": chords, **fields}).encode()


@given(
    st.binary(min_size=1),
    st.lists(st.floats(0, 86_400), max_size=8).map(sorted),
    st.sampled_from(["N", "X", "C", "Db:maj(9)/3"]),
    st.dictionaries(st.text().map("my {}".format), values, max_size=3),
)
def test_a_song_survives(name, times, label, fields):
    spans = [(start, end, label) for start, end in zip(times[::2], times[1::2], strict=False)]
    song = Song(name.decode("utf-8", "surrogateescape"), spans, fields)
    line = format_song(song)
    assert line.index(b"\n") == len(line) - 1
    assert parse_song(line, "-", 1) == song == song_from_record(json.loads(line.decode()), "-")


def test_odd_bytes_of_a_name_are_escaped_and_the_rest_is_not():
    assert format_song(Song("é\udcff", [])) == '{"id":"é\\udcff","chords":[]}\n'.encode()


def test_typed_labels_are_respelled_and_gaps_and_instants_kept():
    song = parse_song(line_of([[0, 1, "Am"], [1, 1, "N.C."], [5, 6, "C"]]), "-", 1)
    assert song.chords == [(0, 1, "A:min"), (1, 1, "N"), (5, 6, "C")]


def test_an_overlap_from_rounding_is_removed():
    song = parse_song(line_of([[0, 0.1 + 0.2, "C"], [0.3, 1, "G"]]), "-", 1)
    assert song.chords[0][1] == song.chords[1][0] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"[]", "a song is a JSON object"),
        (b'{"id": "a"}', 'list of "chords"'),
        (b'{"id": 1, "chords": []}', '"id" that is a string'),
        (b'{"id": "\xff", "chords": []}', "not UTF-8"),
        (b'{"id": "a", "chords": [],}', "not a song in JSON"),
        (line_of([[0, 1]]), "must be \\[start, end, label\\]"),
        (line_of([["0", 1, "C"]]), "must be \\[start, end, label\\]"),
        (line_of([[False, True, "C"]]), "must be \\[start, end, label\\]"),
        (line_of([[0, 10**400, "C"]]), "must be \\[start, end, label\\]"),
        (line_of([[2, 1, "C"]]), "chord 1 cannot run from 2 to 1"),
        (line_of([[-1, 1, "C"]]), "chord 1 cannot run"),
        (line_of([[0, float("nan"), "C"]]), "chord 1 cannot run"),
        (line_of([[0, float("inf"), "C"]]), "longer than 24 hours"),
        (line_of([[0, 2, "C"], [1, 3, "G"]]), "chord 2 starts at 1, before"),
        (line_of([[0, 1, "Hm"]]), "chord 1: 'Hm' is not a chord"),
        (line_of([[0, 0, "C"]] * 100_001), "more than 100,000 chords"),
        (line_of([], timed="no"), "true or false"),
        (line_of([], tempo=float("nan")), '"tempo" holds a number that is not finite'),
        (line_of([], deep=json.loads("[" * 99 + "]" * 99)), "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_refusals(line, message):
    with pytest.raises(InputError, match=f"songs: line 7: .*{message}"):
        parse_song(line, "songs", 7)


def test_a_line_cut_anywhere_says_so():
    line = format_song(Song("é{\udcff}", [(0.0, 1.5, "C")], {"source": {"size": 1}, "timed": True})).rstrip()
    for length in range(1, len(line)):
        with pytest.raises(InputError, match="cut off"):
            parse_song(line[:length], "-", 1)


def test_lines_are_numbered_and_a_long_one_is_skipped():
    skipped = []
    data = b"\xef\xbb\xbfa\r\n\n \n" + b"x" * (MAX_LINE_BYTES + 1) + b"\nb"
    assert list(read_lines(io.BytesIO(data), "-", skipped.append)) == [(1, b"a"), (5, b"b")]
    assert list(map(str, skipped)) == ["-: line 4: is longer than 16 MiB"]


def test_names_between_nuls_are_untouched():
    assert list(read_lines(io.BytesIO(b"a\nb\r\0 \0"), "-", print, b"\0")) == [(1, b"a\nb\r"), (2, b" ")]


def test_a_line_is_given_while_the_pipe_is_still_open():
    reader, writer = os.pipe()
    with open(reader, "rb") as source, open(writer, "wb", buffering=0) as sink:
        sink.write(b"first\nsec")
        assert next(read_lines(source, "-", print)) == (1, b"first")
