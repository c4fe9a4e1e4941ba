import struct

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chordtool.errors import InputError
from chordtool.extract.midi.piece import read_piece
from tests.extract.midi.smf import (
    BAR,
    END,
    POP,
    POP_CHORDS,
    QUARTER,
    blocks,
    chords_of,
    chunk,
    control,
    meta,
    note,
    notes_of,
    piece_of,
    smf,
    sysex,
    tempo,
    track,
)

PLAIN = blocks(POP)
BASS, UPPER = track(blocks([c[:1] for c in POP], channel=1)), track(blocks([c[1:] for c in POP]))
CLEAN = smf(BASS, UPPER)
HUGE = 0x0FFFFFFF


def restated(track_bytes, change):
    return b"MTrk" + struct.pack(">I", len(track_bytes) - 8 + change) + track_bytes[8:]


def with_noise(channel, *setup):
    return smf(track([*setup, *blocks([(37, 42, 46, 49)] * 4, start=1, channel=channel)]), BASS, UPPER)


SAME_MUSIC = {
    "format 0": smf(track(PLAIN), file_format=0),
    "format 2": smf(track(blocks(POP[:2])), track(blocks(POP[2:])), file_format=2),
    "RIFF": b"RIFF\0\0\0\0RMIDdata" + struct.pack("<I", len(CLEAN)) + CLEAN + b"LIST\4\0\0\0INFO",
    "MacBinary": bytes(128) + CLEAN + bytes(50),
    "long header": chunk(b"MThd", CLEAN[8:14] + b"\0\0") + BASS + UPPER,
    "foreign chunk": CLEAN[:14] + chunk(b"XFIH", track(note(0, BAR, 61))) + BASS + UPPER,
    "padding between tracks": smf(BASS + b"\0\0\0", UPPER),
    "no count of tracks": smf() + BASS + UPPER,
    "first length short": smf(restated(BASS, -9), UPPER),
    "first length long": smf(restated(BASS, 9), UPPER),
    "last length zero": smf(BASS, b"MTrk\0\0\0\0" + UPPER[8:]),
    "last length long": smf(BASS, restated(UPPER, 1000)),
    "no end of track": smf(track(PLAIN, end=b"")),
    "no end of track, then padding": smf(track(PLAIN, end=b"")) + b"\x1a" * 40,
    "last byte lost": CLEAN[:-1],
    "velocity over 127": smf(track([(t, [*m[:2], 200] if m[0] == 0x90 else m) for t, m in PLAIN])),
    "control over 127": [control(0, 7, 255), control(0, 0, 255), *PLAIN],
    "impossible key and meter": [meta(0, 0x59, b"\x63\xff"), meta(0, 0x58, b"\0\xff\0\0"), *PLAIN],
    "tempo of 0": [tempo(0, 0), *PLAIN],
    "real-time bytes": [(0, [0xF8]), (0, [0xF2, 1, 2]), (0, [0xF3, 1]), *PLAIN],
    "1 tick a quarter": smf(track(blocks(POP, 4)), division=1),
    "32,767 ticks a quarter": smf(track(blocks(POP, 4 * 32767)), division=32767),
    "SMPTE": smf(track([tempo(0, 100_000), *blocks(POP, 2000)]), division=(256 - 25) << 8 | 40),
    "huge delta after the music": [*PLAIN, control(HUGE, 7, 0)],
    "no releases": [*(event for event in PLAIN if event[1][0] == 0x90), meta(4 * BAR, 1, b"")],
    "all notes off": [*(control(BAR * n, 123, 0) for n in range(5)), *(e for e in PLAIN if e[1][0] == 0x90)],
    "pedal never lifted": [control(0, 64, 127), *PLAIN],
    "drums": with_noise(9),
    "GS drum part": with_noise(10, sysex("4110421240 1a 15 02 0f")),
    "XG drum part": with_noise(3, sysex("43104c08 03 07 01")),
    "XG drum bank": with_noise(3, sysex("43104c00007e00"), control(0, 0, 127, 3), (0, [0xC3, 0])),
    "GM2 drum bank": with_noise(3, control(0, 0, 120, 3), (0, [0xC3, 0])),
    "sound effects": with_noise(3, (0, [0xC3, 122])),
    "track named drums": smf(BASS, UPPER, track([meta(0, 3, b"SUB DRUMS 2"), *note(0, BAR, 42, 12)])),
    "steel drums": smf(BASS, track([meta(0, 3, b"Steel Drums"), *blocks([c[1:] for c in POP])])),
    "song named drums": [meta(0, 3, b"Drums"), *PLAIN],
    "GS melodic channel 10": [sysex("4110421240 10 15 00 1b"), *blocks(POP, channel=9)],
    "GS bank 127": [control(0, 0, 127), (0, [0xC0, 0]), *PLAIN],
    "second port": smf(track([meta(0, 0x21, b"\1"), (0, [0xC0, 122])]), BASS, UPPER),
    "master tuning": [sysex("7f7f0404 00 42"), *blocks(np.subtract(POP, 2).tolist())],
    "channel tuning": [
        *(control(0, 101, 0), control(0, 100, 2), control(0, 6, 61)),
        *(control(0, 99, 1), control(0, 98, 8), control(0, 6, 70)),
        *blocks(np.add(POP, 3).tolist()),
    ],
    "bent": [(0, [0xE0, 0, 0]), *blocks(np.add(POP, 2).tolist())],
}


@pytest.mark.parametrize("name", SAME_MUSIC)
def test_gives_the_clean_files_notes_and_chords(name):
    assert notes_of(SAME_MUSIC[name]) == notes_of(CLEAN)
    assert chords_of(SAME_MUSIC[name]) == POP_CHORDS
    assert piece_of(SAME_MUSIC[name]).damage == ""


def test_tempo_changes_in_any_track():
    data = smf(track(PLAIN), track([tempo(BAR, 1_000_000), tempo(3 * BAR, 250_000)]))
    assert [end for _, end, _ in chords_of(data)] == [2, 6, 10, 11]


def test_running_status_outlasts_other_events():
    events = [(0, [0x90, 60, 90]), meta(0, 1, b"la"), (0, [64, 90]), (BAR, [60, 0]), (BAR, [64, 0])]
    assert notes_of(events) == [(0, 2, 60), (0, 2, 64)]


def test_the_pedal_holds_only_its_own_channel():
    events = [control(0, 64, 127), *note(0, QUARTER, 60), *note(0, QUARTER, 64, 1), control(BAR, 64, 0)]
    assert notes_of(events) == [(0, 0.5, 64), (0, 2, 60)]


def test_a_key_struck_again_before_its_release():
    events = [*note(BAR, BAR, 60), *note(0, BAR, 60)]
    assert notes_of(events) == [(0, 2, 60), (2, 4, 60)]


def test_one_lost_release_does_not_shift_the_others():
    events = [(0, [0x90, 60, 90]), *note(QUARTER, QUARTER, 60), *note(BAR, QUARTER, 60)]
    assert notes_of(events) == [(0, 0.5, 60), (0.5, 1, 60), (2, 2.5, 60)]


def test_a_release_after_a_huge_delta_is_no_day_long_chord():
    assert chords_of(blocks(POP[:1], HUGE)) == [(0, 8, "C:maj")]


def test_a_delta_of_more_than_four_bytes_is_passed_over():
    body = b"\0\x90\x3c\x40" + b"\xd9\xff" * 8 + b"\x1e\x40\x40" + b"\x83\x60\x3c\0\0\x40\0" + END
    assert notes_of(smf(chunk(b"MTrk", body))) == [(0, 0.5, 60), (0, 0.5, 64)]


def test_no_cut_passes_as_whole():
    for length in range(len(CLEAN) - 1):
        try:
            assert "truncated" in piece_of(CLEAN[:length]).damage
        except InputError as error:
            assert length < 30, error


def test_nor_does_a_download_whose_rest_is_zeros():
    for length in range(30, len(CLEAN) - 4):
        assert "truncated" in piece_of(CLEAN[:length].ljust(len(CLEAN), b"\0")).damage


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a MIDI file"),
        (CLEAN[:10], "cut off"),
        (CLEAN[:14], "no track"),
        (CLEAN[:24], "track 1 of 2 breaks off at byte 22"),
        (smf(BASS, division=0), "resolution of 0"),
        (smf(track([*PLAIN, *note(HUGE, BAR, 60)])), "past the limit of 24"),
    ],
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"song.mid: .*{cause}"):
        piece_of(data)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with open(tmp_path / "big.mid", "wb") as file:
        file.truncate(2**32)
    with pytest.raises(InputError, match=r"limit of \d+ MiB"):
        read_piece(file.name)


@pytest.mark.parametrize(
    ("data", "title"),
    [
        (smf(track([meta(0, 3, "Für Elise ".encode())]), BASS), "Für Elise"),
        (smf(track([meta(0, 3, b"Air"), *PLAIN])), "Air"),
        (smf(track([meta(0, 3, b"Piano"), *PLAIN]), BASS), ""),
        (
            smf(track([meta(0, 3, b"Soft Karaoke")]), track([meta(0, 1, b"@TAir"), meta(0, 1, b"@TBach")])),
            "Air",
        ),
    ],
)
def test_title(data, title):
    assert piece_of(data).title == title


@given(
    st.lists(st.tuples(st.integers(0, 9999), st.integers(1, 999), st.integers(0, 8)), max_size=40),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(1, 2**24 - 1)), max_size=4),
    st.integers(24, 32767),
)
def test_notes_and_times_are_midos(tmp_path_factory, played, tempos, division):
    events = [
        e for key, (start, length, channel) in enumerate(played) for e in note(start, length, key, channel)
    ]
    path = tmp_path_factory.getbasetemp() / "random.mid"
    path.write_bytes(smf(track([tempo(*change) for change in tempos]), track(events), division=division))
    expected, now = np.zeros((len(played), 2)), 0
    for message in mido.MidiFile(path):
        now += message.time
        if message.type in ("note_on", "note_off"):
            expected[message.note, int(message.type == "note_off")] = now
    notes = read_piece(str(path)).notes
    assert np.allclose(np.column_stack((notes.starts, notes.ends))[np.argsort(notes.pitches)], expected)


def test_real_files_notes_start_when_mido_says(data):
    for path in sorted(data.glob("rwc/midi/*.mid"))[:1]:
        messages = list(mido.MidiFile(path))
        times = np.cumsum([message.time for message in messages])
        struck = times[[message.type == "note_on" and message.velocity > 0 for message in messages]]
        starts = read_piece(str(path)).notes.starts
        assert len(starts) > len(struck) / 3
        assert np.allclose(struck[np.searchsorted(struck, starts - 1e-6)], starts)


@pytest.mark.parametrize(
    "name",
    ["c-major-scale", "non-midi-track", "running-status-sysex", "running-status-metaevent", "vlq-4-byte",
     "rpn-00-02-coarse-tuning", "sysex-7f-04-04-master-coarse-tuning", "smpte-offset"],
)  # fmt: skip
def test_conformance_files_play_the_scale_that_they_promise(data, name):
    pitches = read_piece(f"{data}/formats/midi/test-{name}.mid").notes.pitches
    assert pitches.tolist() == [60, 62, 64, 65, 67, 69, 71, 72]
