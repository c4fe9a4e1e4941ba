import sys

import pytest

from chordtool.cli.hits import write_hits
from chordtool.search.hit import Hit
from chordtool.search.query import Query

TYPED = Query("Am F C G")


@pytest.fixture
def shown(capsys, monkeypatch):
    def show(hits, query=TYPED, width=80):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(width))
        write_hits(hits, query, as_json=False)
        return capsys.readouterr().out.splitlines()

    return show


def test_a_terminal_gets_clock_times_titles_and_chart_names(shown):
    hits = [
        Hit(1, "/m/a.mp3", 91.5, 7, 61.9, 3725, ("A:min7", "F:maj/3") * 9, title="夜の歌", artist="Us\x1b"),
        Hit(2, "sheet.cho", 80, 0, None, None, ("C:maj", "B:hdim7")),
    ]
    assert shown(hits) == [
        "rank  score  transpose  start      end  song             chords",
        "   1   91.5         +7   1:01  1:02:05  夜の歌 - Us\\x1b  Am7 F/A Am7 F/A Am7 …",
        "      /m/a.mp3",
        "   2     80          0      -        -  sheet.cho        C Bm7b5",
    ]


def test_a_long_id_is_given_whole_below_its_row(shown):
    path = f"/{'folder/' * 20}song.mp3"
    _, row, below = shown([Hit(1, path, 5, 0, 0, 1, ("C:maj",), expect=0.01234)])
    assert row.split() == ["1", "5", "0.012", "0", "0:00", "0:01", "song.mp3", "C"]
    assert below.strip() == path


def test_nothing_found_is_said(shown):
    assert shown([]) == ["No song matches."]
    assert "at most 0.1" in shown([], Query(like="a", max_expect=0.1))[0]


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
