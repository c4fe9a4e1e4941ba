from itertools import pairwise

import mir_eval
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chordtool.errors import InputError
from chordtool.extract.midi import reader
from chordtool.extract.midi.reader import read_midi
from chordtool.extract.options import MIDI_METHODS
from tests.extract.midi.smf import (
    BAR,
    POP,
    POP_CHORDS,
    QUARTER,
    blocks,
    chords_of,
    chunk,
    control,
    meta,
    smf,
    sysex,
    tempo,
    track,
)

each_method = pytest.mark.parametrize("method", MIDI_METHODS)
RICH = smf(
    track([meta(0, 3, b"Air"), tempo(0, 400_000), meta(0, 0x58, b"\6\3\x18\x08"), sysex("43104c00007e00")]),
    track([control(0, 64, 127), (9, [0xE0, 0, 70]), *blocks(POP * 2, QUARTER), control(BAR, 64, 0)]),
)


def assert_well_formed(chords):
    assert all(start < end for start, end, _ in chords)
    assert all(first[1] == second[0] and first[2] != second[2] for first, second in pairwise(chords))
    for label in {label for _, _, label in chords}:
        mir_eval.chord.validate_chord_label(label)


@pytest.mark.parametrize(("method", "engine"), [("default", "midi"), ("hanna", "midi-hanna")])
def test_the_record(tmp_path, monkeypatch, method, engine):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "air.mid").write_bytes(smf(track([meta(0, 3, b"Air"), *blocks(POP)])))
    expected = {"id": str(tmp_path / "air.mid"), "chords": POP_CHORDS, "engine": engine, "title": "Air"}
    song = read_midi("air.mid", method)
    assert song.record().items() >= expected.items()
    assert len(song.trace) == 2 * POP_CHORDS[-1][1]


def test_a_truncated_file_keeps_its_chords_and_says_so(tmp_path):
    (tmp_path / "cut.mid").write_bytes(smf(track(blocks(POP * 2)))[:-100])
    cut = read_midi(str(tmp_path / "cut.mid"))
    assert cut.chords[:4] == POP_CHORDS
    assert "track 1 of 1 breaks off" in cut.fields["warning"]


def test_too_many_chords_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_CHORDS", 3)
    (tmp_path / "long.mid").write_bytes(smf(track(blocks(POP))))
    with pytest.raises(InputError, match="limit of 3 chords"):
        read_midi(str(tmp_path / "long.mid"))


@each_method
def test_no_notes_and_only_drums(method):
    assert chords_of([], method) == []
    assert chords_of(blocks(POP, channel=9), method) == [(0, 6, "N")]


@each_method
def test_silence_is_no_chord_even_for_hours(method):
    events = blocks(POP[:1], start=BAR) + blocks(POP[3:], start=40_000 * BAR)
    expected = [(0, 2, "N"), (2, 4, "C:maj"), (4, 80_000, "N"), (80_000, 80_002, "G:maj")]
    assert chords_of(events, method) == expected


@each_method
def test_a_short_rest_belongs_to_the_chord_before_it(method):
    assert chords_of(blocks(POP, held=3 * QUARTER), method) == [*POP_CHORDS[:3], (6, 7.5, "G:maj")]


@each_method
def test_every_conformance_and_awkward_file_is_read_whole(data, method):
    for path in sorted(data.glob("formats/midi*/*.mid")):
        found = read_midi(str(path), method)
        assert_well_formed(found.chords)
        assert "warning" not in found.fields, path
        assert "awkward" not in str(path) or len(found.chords) > 10


@st.composite
def mutated(draw):
    data = bytearray(RICH)
    for _ in range(draw(st.integers(1, 6))):
        place = draw(st.integers(4, len(data)))
        data[place : place + draw(st.integers(0, 3))] = draw(st.binary(max_size=3))
    return bytes(data)


@each_method
@settings(max_examples=300)
@given(content=mutated() | st.binary(max_size=200).map(lambda body: smf(chunk(b"MTrk", body))))
def test_any_bytes_give_a_song_or_an_input_error(method, content):
    try:
        chords = chords_of(content, method)
    except InputError as error:
        assert str(error).startswith("song.mid: ")
    else:
        assert_well_formed(chords)
