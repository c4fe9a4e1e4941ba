import pytest
from hypothesis import given
from hypothesis import strategies as st

from chordtool.errors import InputError, NotMusicError
from chordtool.formats.annotations import read_annotation

CLEAN = [
    (0.0, 1.5, "N"),
    (1.5, 3.25, "A:min"),
    (3.25, 5.0, "F:maj7"),
    (5.0, 6.75, "C:maj/3"),
    (6.75, 8.5, "G:sus4(b7,9)"),
]
TWO = [(0.0, 1.5, "C"), (1.5, 4.0, "A:min")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(text, name="song.csv"):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_annotation(str(folder / name)).chords

    return read


@pytest.mark.parametrize(
    "name", ["plain.lab", "header.csv", "audacity.txt", "sonic-annotator.csv", "two-annotators.jams"]
)
def test_one_song_in_every_format(fixtures, name):
    song = read_annotation(str(fixtures / "annotations" / name))
    assert (song.id, song.chords, song.timed) == (str(fixtures / "annotations" / name), CLEAN, True)


@given(
    separator=st.sampled_from(["\t", " ", "   ", " \t", "\t\t", ";", "; ", ",", ", ", " | "]),
    comma=st.booleans(),
    quote=st.sampled_from(["", '"']),
    title=st.sampled_from(
        ["", "My song", "1999", "Time for chords", "25 or 6 to 4", "sep=;", "Chords, by bar; take 2"]
    ),
    header=st.sampled_from(
        [(), ("start", "end", "chord"), ("T_START", "T_END", "Label"), ("Von", "Bis", "Akkord")]
    ),
    filler=st.sampled_from(["", "  ", "# 1 2 C", ";;"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    order=st.permutations(CLEAN),
    name=st.sampled_from(["a.lab", "b.LAB", "c.csv", "d.TXT", "e.tsv"]),
)
def test_as_people_save_them(
    read, separator, comma, quote, title, header, filler, line_end, mark, order, name
):
    point = "," if comma and (quote or "," not in separator) else "."
    rows = [header] + [(*(str(time).replace(".", point) for time in row[:2]), row[2]) for row in order]
    lines = [separator.join(quote + cell + quote for cell in row) for row in rows]
    assert read(mark + line_end.join([title, *lines[:3], filler, *lines[3:]]), name) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "0\t1.5\tC\n1.5 4 Am",
        "0 1.5 C\n1.5\t\t4\tA minor  # quiet",
        "0 1.5 C 0.9\n1.5 4 Am 0.8",
        "0\t1.5\tC\n1.5\t4\tAm\tsoftly",
        "0:00,0:01.5,C\n0:01.5,0:00:04,Am",
        "C,0,1.5\nAm,1.5,4e0",
        "Chord;Bar;End (s);Start (s)\nC;1;1,5;0\nAm;2;4;1,5",
        ",start,end,chord\n0,0,1.5,C\n1,1.5,4,Am",
        "start_beat,startTime,endTime,chord\n0,0,1.5,C\n3,1.5,4,Am",
        "time,duration,value,confidence\n0,1.5,C,\n1.5,2.5,Am,",
        "# onset duration chord\n0 1.5 C\n1.5 2.5 Am",
        "start time  end time  chord\n0 1.5 C\n1.5 4 Am",
        "start time  duration  chord\n0 1.5 C\n1.5 2.5 Am",
        "start_ms,end_ms,chord\n0,1500,C\n1500,4000,Am",
        "| start | end | chord |\n|---|---|---|\n| 0 | 1.5 | C |\n| 1.5 | 4 | Am |",
        "Title,,\n,,\nstart,end,chord,,\n0,1.5,C,,\n1.5,4,Am,,",
        "0 2 C\n1.5 4 Am",
        "-0.0001 1.5000000001 C\n1.5 4 Am",
        "0 1.5 C\n1.5 1.5 G\n1.5 4 Am\n4 4 N",
        "0 1.5 C\n0 1.5 C\n1.5 4 Am",
        "0\t0\tC\n1.5\t1.5\tAm\n4\t4\tN.C.",
        "time,chord\n0,C\n1.5,Am\n4,N",
        '"a, b.wav"\t0\t"C"\n\t1.5\t"Am"\n\t4\t"N"',
        '"a.wav",0,1.5,"C"\n,1.5,2.5,"Am"',
        '"a.wav",0,1.5,"C"\n,1.5,4,"Am"\n,4,4,"N"',
        " 0.000000000: C\n 1.500000000: Am\n 4.000000000: N",
        "Caf\xe9\n0 1.5 C\n1.5 4 Am".encode("latin-1"),
    ],
)
def test_layouts(read, text):
    assert read(text) == TWO


def test_gaps_stay(read):
    assert read("1 2 C\n3 4 G") == [(1, 2, "C"), (3, 4, "G")]


def test_a_last_chord_without_an_end_lasts_as_long_as_most(read):
    assert read("0,C\n2,F\n4,G\n9,C")[-1] == (9, 11, "C")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 C\n1 2 Hm\n2 3 G", "line 2: 'Hm' is not a chord: did you mean 'Bm'"),
        ("0 1 Hm\n1 2 C\n2 3 G", "line 1: 'Hm' is not a chord"),
        ("0 1 C G\n1 2 C\n2 3 G", "line 1: 'C G' is not a chord"),
        ("O.0\t1\tC\n1\t2\tF\n2\t3\tG", "line 1: 'O.0' is not a time"),
        ('"a.wav",n/a,"C"\n,1,"F"\n,2,"G"', "line 1: 'n/a' is not a time"),
        ("0 C\n1 2 F\n2 3 G", "line 1: 'C' is not a time"),
        ("start;end;chord\nn/a;1;C\n1;2;F", "line 2: 'n/a' is not a time"),
        ("start;end;chord\n#DIV/0!;1;C\n1;2;F", "line 2: '#DIV/0!' is not a time"),
        ("start;end;chord\n0;1;Hm", "line 2: 'Hm' is not a chord"),
        ("0 2 C\n2 1 G\n3 4 F", "line 2: the chord ends at 1, before it starts at 2"),
        ("0 1 C\n-5 2 G", "line 2: a chord cannot run from -5"),
        ("0 1 C\n1 nan G", "line 2: a chord cannot run"),
        ("0 1 C\n1 1e9 G", "line 2: the time 1e\\+09 is past 24 hours"),
        ("0 1 C\n1 2 G\n2 3", "line 3: the row has no chord"),
        ("0,1,C\n1,2,G\n2", "line 3: a time is missing"),
        ("0,0,1,5,C\n1,5,4,0,G", "line 1: .*add a header"),
        ("0 2 C\n2 4 G\n0 1 F\n1 4 C", "line 3: .*two songs"),
        ("0,C\n2,G\n0,F\n1,C", "line 3: .*two songs"),
        ('"a.wav",0,"C"\n,1,"G"\n"b.wav",0,"F"', "line 3: a second song begins, 'b.wav'"),
        ("start_beat,end_beat,chord\n0,4,C", "must be in seconds"),
        ("start,end,root,quality\n0,4,A,min", "in one column"),
        ("0 1 C\n1 2 G\n2 3 " + "C " * 9999, "line 3: the row is longer"),
        ("0 1 C\n1 2 G\n2 3 F".encode("utf-16")[:-1], "UTF-16 that is cut off"),
        ("0 1 C\n" * 100_001, "more than 100,000 chords"),
        ("0 1 C" + "\n" * 1_000_001, "more than 1,000,000 lines"),
    ],
    ids=lambda value: repr(value)[:40],
)
@pytest.mark.parametrize("name", ["bad.lab", "bad.csv"])
def test_refusals(read, text, message, name):
    with pytest.raises(InputError, match=f"{name}: .*{message}") as refusal:
        read(text, name)
    assert not isinstance(refusal.value, NotMusicError)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Ripped in 2004.\nSides:\n1 A\nThanks to everyone",
        "1 A Day Out\n2 B Side\n3 Another",
        "1. A\n2. Second song\n3. Third song",
        "- [x] buy strings\n- [ ] tune\nsee [a] and [1]",
        "0.0\t10.5\tintro\n10.5\t30\tverse",
        "name,sample,size\nkick,1,big",
        "track,bpm,title,key\n1,120,Round,Am",
        b"\xff\xfeE\0A\0C\0",
    ],
)
def test_other_text_is_not_music_unless_it_is_called_lab(read, text):
    with pytest.raises(NotMusicError):
        read(text, "notes.txt")
    with pytest.raises(InputError) as refusal:
        read(text, "notes.lab")
    assert not isinstance(refusal.value, NotMusicError)


def test_a_huge_file_is_refused(tmp_path):
    with open(tmp_path / "huge.lab", "wb") as file:
        file.truncate(2**34)
    with pytest.raises(InputError, match="larger than 64 MiB"):
        read_annotation(str(tmp_path / "huge.lab"))


def test_real_tables(data):
    for path in sorted(data.glob("rwc/chords/*.csv")):
        rows = [line.split(";") for line in path.read_text().splitlines()[1:]]
        expected = [(float(start), float(end), label) for start, end, label in rows if start != end]
        assert read_annotation(str(path)).chords == expected


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_any_usual_encoding(read, encoding):
    assert read("Café\r\n0\t1.5\tC\r\n1.5\t4\tB°\r\n".encode(encoding), "song.txt") == [
        (0, 1.5, "C"),
        (1.5, 4, "B:dim"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "name,year\r\nRound,1999\r\n".encode("utf-16"),
        "Title,BPM,Key\nRound,120,A\nWaltz,98,F\nMarch,133,Am\n",
        "Round,2:20,A\nWaltz,2:05,F\nMarch,3:05,Am\n",
        "Track,Title,Time,Label\n1,Round,2:20,EMI\n2,Waltz,2:05,EMI\n",
        "start,end,key\n0,100,G\n100,200,D\n",
        "onset;offset;note\n0;1;C4\n1;2;E5\n",
    ],
)
def test_tables_of_things_that_are_written_like_chords(read, text):
    with pytest.raises(NotMusicError):
        read(text)


@pytest.mark.parametrize("title", ["Songs in a minor key", "Title,Artist,Key\nRound,Nobody,C", "Key,C"])
def test_a_title_that_speaks_of_a_key(read, title):
    assert read(f"{title}\n0,1.5,C\n1.5,4,Am") == TWO


def test_a_spacer_column_and_a_column_of_lyrics(read):
    assert read("0,1.5,,C\n1.5,4,,Am") == TWO
    assert read("word,time,label\nRow,0,C\nyour,1.5,Am\nboat,4,N") == TWO


def test_point_labels_with_one_dragged_by_mistake(read):
    spans = read("0\t0\tC\n2\t2.04\tAm\n4\t4\tF\n6\t6\tN\n", "labels.txt")
    assert spans == [(0.0, 2.0, "C"), (2.0, 4.0, "A:min"), (4.0, 6.0, "F")]


def test_many_rows_of_no_length_between_chords_and_a_comment(read):
    assert read("0 0 N\n0 1.5 C\n1.5 1.5 G\n; bridge\n1.5 1.5 D\n1.5 4 Am\n4 4 N", "song.lab") == TWO


@pytest.mark.parametrize(
    "text",
    [
        '0.0,1.5,"C"\n1.5,2.5,"Am"\n4.0,0.0,"N"',
        "TIME,VALUE,DURATION,LABEL\n0,0,1.5,C\n1.5,7,2.5,Am",
        "TIME,VALUE,LABEL\n0,1,C\n1.5,22,Am\n4,0,N",
    ],
)
def test_exports_of_sonic_annotator_and_sonic_visualiser(read, text):
    assert read(text) == TWO
