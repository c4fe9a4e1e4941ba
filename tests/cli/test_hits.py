import sys

import pytest

from chordtool.cli.hits import hit_lines
from chordtool.search.hit import Hit


@pytest.fixture
def shown(monkeypatch):
    def show(hits, width=80):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(width))
        return list(hit_lines(hits))

    return show


def test_a_terminal_gets_clock_times_titles_and_chart_names(shown):
    hits = [
        Hit(1, "/m/a.mp3", 91.5, 7, 61.9, 3725, ("A:min7", "F:maj/3") * 9, title="夜の歌", artist="Us\x1b"),
        Hit(2, "sheet.cho", 80, 0, None, None, ("C:maj", "B:hdim7")),
    ]
    assert shown(hits) == [
        "rank  score  shift  key  start      end  song             chords",
        "   1   91.5     +7    -   1:01  1:02:05  夜の歌 - Us\\x1b  Am7 F/A Am7 F/A Am7 …",
        "      /m/a.mp3",
        "   2     80      0    -      -        -  sheet.cho        C Bm7b5",
    ]


def test_a_long_id_is_given_whole_below_its_row(shown):
    path = f"/{'folder/' * 20}song.mp3"
    _, row, below = shown([Hit(1, path, 5, 0, 0, 1, ("C:maj",), expect=0.01234)])
    assert row.split() == ["1", "5", "0.012", "0", "-", "0:00", "0:01", "song.mp3", "C"]
    assert below.strip() == path


def test_chords_are_spelled_in_the_key_above_their_numerals(shown):
    chords, numerals = ("F#:maj", "C#:maj", "Eb:min", "B:maj"), ("I", "V", "vi", "IV")
    _, row, below = shown([Hit(1, "a", 5, 6, 0, 1, chords, key="F#:maj", numerals=numerals)])
    assert row.split()[3:] == ["F#", "0:00", "0:01", "a", "F#", "C#", "D#m", "B"]
    assert (below.split(), below.index("vi")) == ([*numerals], row.index("D#m"))


def test_a_long_run_of_chords_is_cut_to_the_terminal(shown):
    columns = (("C:maj", " ".join(["C:maj", "C:maj7"] * 30), "="),)
    assert max(map(len, shown([Hit(1, "a", 5, 0, 0, 1, ("C:maj",), alignment=columns)]))) <= 80


def test_an_alignment_is_wrapped(shown):
    columns = (
        ("A:min", "A:min7", "~"),
        (None, "D:min", " "),
        ("F:maj", "F:maj F:maj7", "="),
        ("C:maj", None, " "),
    )
    assert shown([Hit(1, "a", 5, 0, 0, 1, ("A:min7",), alignment=columns)], width=28)[2:] == [
        "      query  Am  -  F",
        "             ~      |",
        "      song   Am7 Dm F Fmaj7",
        "",
        "      query  C",
        "",
        "      song   -",
        "",
    ]
