import zipfile
from urllib.parse import quote

import pytest

from chordtool import extract_songs, show
from chordtool.errors import InputError, NotMusicError
from chordtool.formats.annotations import read_annotations
from chordtool.harmony.chart_names import chart_name
from chordtool.harmony.labels import LabelError, parse_label
from chordtool.song import Song


@pytest.fixture
def read(tmp_path):
    def songs(text, name="a.cho"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_annotations(str(tmp_path / name))

    return songs


def names(song):
    return " ".join(chart_name(label) for _, _, label in song.chords)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[("A5+", "A:aug"), ("B7(9+)", "B:7(#9)"), ("B7/9+", "B:7(#9)"), ("C7(11+)", "C:7(#11)")],
        *[("Bm7(5-)", "B:hdim7"), ("A7(9-)", "A:7(b9)"), ("A7/5+", "A:aug(b7)"), ("A7(4/9)", "A9sus4")],
        *[("Cm♮7", "C:minmaj7"), ("A4/7", "A7sus4"), ("Bm/7", "Bm7"), ("C7M/9", "Cmaj9"), ("A13/9", "A13")],
        *[
            ("A7/4", "A7sus4"),
            ("Am/3", "Am/C"),
            ("Adim7(maj7)", "A:dim7(7)"),
            ("Bh", "B:hdim7"),
            ("Bh9", "B:hdim7(9)"),
        ],
        *[("A7susadd3", "A:7(4)"), ("Em7onA", "Em7/A"), ("C(onE)", "C/E"), ("A13(no11)", "A:9(13)")],
        *[("Aadd(9)", "Aadd9"), ("A(dim)", "A:dim"), ("Adim.", "A:dim"), ("A7maj", "A:maj7"), ("C/7", "C/B")],
    ],
)
def test_spellings(typed, meant):
    assert parse_label(typed) == parse_label(meant)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Em(Stop)", "'Em'"),
        ("cis", "'C#m'"),
        ("e-moll", "'Em'"),
        ("Sol/Si", "'G/B'"),
        ("Ger65", "chords look like"),
    ],
)
def test_a_suggestion_is_the_same_chord_or_none(typed, advice):
    with pytest.raises(LabelError, match=f"is not a chord: .*{advice}"):
        parse_label(typed)


@pytest.mark.parametrize(
    ("text", "chords"),
    [
        ("[C]so [/B]so [Am]so [/G]so", "C C/B Am Am/G"),
        ("[Re]so [La7]so [Sim]so [Do]so", "D A7 Bm C"),
        ("[C]so [a]so [d7]so [G7]so", "C Am Dm7 G7"),
        ("[F]so [B]so [H7]so [fis]so", "F Bb B7 F#m"),
        ("{sog}\n| C . | F . | %% . | . . | G . |\n{eog}", "C F C F G"),
        ("{sog}\n|: C . |1 F . :|2 G . |.\n|s dn up |\nEnd\nA\n{eog}", "C F C G"),
        ("{soc}\n[C]so [F]so\n{eoc}\n{transpose: -3}\n{chorus}\n{transpose}\n[G]", "C F A D G"),
        ("{sov}\n[C]so [F]so\n{eov}\n{sov}\n[G]so [^]so\n{eov}", "C F G F"),
        ("[C]so [<span color='red'>F</span>]so", "C F"),
        ("{start_of_verse-alto}\n[C] [F]\n{eov}\n{start_of_verse-bass}\n[D] [G]\n{eov}\n[Am]", "C F Am"),
        ("[Intro: C F]\n{c: one} [G] {c: two}\n[Am]so", "C F G Am"),
        ("[Coro]\n[C(stop)]so [Stop] [G7*] [(rest)] [All] [Bass] [F_1] [Am-alt] [D(xx0232)]", "C G7 F Am D"),
        ("[B]\nC     F\nA day is long\n[A]\nG  Am  x2\nAm I awake", "C F G Am G Am"),
        ("Intro: C F\ne|--0--1--3--|\nB|--1--1--0--|\n\nG\tAm (slowly)\nGo on now\nGo", "C F G Am"),
        ("Flow: V C V\n\nVerse:\n[C]so\nChorus:\n[F]so [G]so\nCoda:\n[D]", "C F G C"),
        (
            "C x32010\nTuning D A D G A D\nD  D U  U D\n\nBm7(5-)  E7(9-)\nso so\nAm  let ring",
            "Bm7b5 E7b9 Am",
        ),
        ("Refrão: G7M  C7+\nAm  F  [Riff 1]\nso\nD  (Bass walks down)", "Gmaj7 Cmaj7 Am F D"),
        ("[C-G]so [Am - stop]so [F single strum] [A bit slower] [D x2] [D-D-U]", "C G Am F D D"),
        ("Intro: C G\n{c: Solo: [Dm]}\nTime: [Am]goes [F]by [E]so", "C G Dm Am F E"),
        ("{sog}\nC . | G . | F .\n{eog}", "C G F"),
        ("{soc}[C]so {sot}\ne|--0--|\n{eot} [G]so{eoc}\n{chorus}", "C G C G"),
    ],
)
def test_sheets(read, text, chords):
    (song,) = read(text)
    assert (names(song), song.fields.get("warning")) == (chords, None)


def test_a_slip_costs_one_chord_and_is_named(read):
    (song,) = read("[C]so\n[Gmjaor]so [A$m]so [F}so [G]so")
    assert names(song) == "C X X X G"
    assert song.fields["warning"].startswith("line 2: 'Gmjaor' is not a chord")


def test_tags_and_several_songs(read):
    first, second = read(
        "{t: Été} {artist: Us}\n[C]so\n{ns}\n{title: Two}\n{key: Em}\n[G]so".encode("cp1252")
    )
    assert (first.fields["title"], first.fields["artist"], second.fields["key"]) == ("Été", "Us", "E:min")
    (onsong,) = read("Kite\nUs\nKey: [D]\nTempo: 96\n\nVerse 1:\n[Bm]so [G]so".encode("utf-16"), "a.onsong")
    assert names(onsong) == "Bm G"
    assert onsong.fields == {"timed": False, "title": "Kite", "artist": "Us", "key": "D:maj", "tempo": 96}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.txt", "Try\nC G Am F\nor\nD A Bm G"),
        ("words.txt", "A day is long\nAm I awake\nA\nBee sings\nLa La La\nGo\nAh"),
        ("index.txt", "A\nAfrica\nB\nBad\nC\nCreep\nD\nDreams\nE\nEmily"),
        ("links.txt", "irealbook://" * 50_000),
        ("page.html", "<p>C G Am F</p>"),
        ("album.xml", "<album><title>A</title></album>"),
    ],
    ids=lambda value: value[:12],
)
def test_other_files_are_no_songs(read, name, text):
    with pytest.raises(NotMusicError):
        read(text, name)


@pytest.mark.parametrize(
    ("music", "chords"),
    [
        ("{T44C^7   |N1A-7 D7 }   |N2Gh7   Z", "Cmaj7 Am7 D7 Cmaj7 Gm7b5"),
        ("[C   |F   |r|   | x  |W/A n Z", "C F C F F F/A N.C."),
        ("{C   |<3x>F(G7)   }", "C F C F C F"),
        ("[C   |SF   |G  Q|<D.S. al Coda>A-   ][QBb   Z", "C F G Am F G Bb"),
        ("{C   |N1F   }N2<Fine>G   ][<D.C. al Fine>A-   Z", "C F C G Am C G"),
    ],
)
def test_ireal_charts_are_played_through(read, music, chords):
    (song,) = read(f'<a href="irealbook://{quote(f"Tune=Us=Swing=A-=n={music}")}">Tune</a>', "a.html")
    assert (names(song), song.fields["title"], song.fields["key"]) == (chords, "Tune", "A:min")


def test_real_ireal_playlists(data):
    songs = [song for path in data.glob("charts/ireal/*") for song in read_annotations(str(path))]
    (blues,) = (song for song in songs if song.fields["title"] == "All Blues")
    assert len(songs) == 344
    assert names(blues).startswith("G7 " * 8 + "C7/G " * 4)


def score(*measures):
    def measure(text):
        chords = (
            f"<harmony><root><root-step>{word[0]}</root-step></root><kind>{word[2:] or 'major'}</kind>"
            "</harmony><note><rest/><duration>2</duration></note>"
            if word[0].isupper()
            else word.replace("+", " ")
            for word in text.split()
        )
        return f"<measure>{''.join(chords)}</measure>"

    head = "<work><work-title>Tune</work-title></work>"
    return f"<score-partwise>{head}<part>{''.join(map(measure, measures))}</part></score-partwise>"


def test_musicxml_is_played_through(read, tmp_path):
    text = score(
        "<attributes><key><fifths>1</fifths></key></attributes> <sound+tempo='90'/> G E:minor-seventh",
        "<barline><ending+number='1'+type='start'/></barline> C C "
        "<barline><repeat+direction='backward'/></barline>",
        "<barline><ending+number='2'+type='start'/></barline> D:dominant G <sound+fine='yes'/>",
        "B:half-diminished <note><duration>2</duration></note> <sound+dacapo='yes'/>",
    )
    with zipfile.ZipFile(tmp_path / "packed", "w") as archive:
        archive.writestr("Tune's.xml", text)
    for (song,) in (read(text, "a.musicxml"), read((tmp_path / "packed").read_bytes(), "a.mxl")):
        assert names(song) == "G Em7 C C G Em7 D7 G Bm7b5 G Em7 D7 G"
        assert song.chords[8][:2] == (4, 5)
        assert song.fields == {
            "timed": False,
            "title": "Tune",
            "tempo": 90,
            "key": "G:maj",
            "bars": [*range(7)],
        }


def test_archives_and_xml_have_limits(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "packed", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.xml", bytes(2**26 + 1))
    with pytest.raises(InputError, match="larger than 64 MiB"):
        read((tmp_path / "packed").read_bytes(), "a.mxl")
    with pytest.raises(InputError, match="entities"):
        read('<!DOCTYPE a [<!ENTITY b "c">]><score-partwise/>', "a.musicxml")


def test_a_chart_is_printed_in_bars_with_repeats_folded(tmp_path):
    bars = ["F#:maj", "C#:maj", "Eb:min", "B:maj"] * 2 + ["B:maj", "C#:7", "F#:maj", "F#:maj"]
    chords = [(2 * at, 2 * at + 2, label) for at, label in enumerate(bars)]
    chords[8:9] = [(16, 17.5, "B:maj"), (17.5, 18, "Ab:min")]
    song = Song("a", chords, {"title": "Tune", "tempo": 120, "bars": [*range(0, 24, 2)]})
    assert show(song).splitlines() == [
        "Tune",
        "Key: F# major   Tempo: 120",
        "",
        "|: F#        | C#  | D#m | B  :| x2",
        "|  B / / G#m | C#7 | F#  | F#  |",
    ]
    assert show(song, numerals=True).split()[7:14] == ["I", "|", "V", "|", "vi", "|", "IV"]
    assert (
        show(song, transpose=2, capo=1)
        .splitlines()[1]
        .startswith("Key: Ab major (capo 1, with the shapes of G")
    )
    (tmp_path / "a.cho").write_text(show(song, format="chordpro"))
    (again,) = extract_songs(tmp_path / "a.cho")
    assert [(2 * a, 2 * b, parse_label(label)) for a, b, label in again.chords] == [
        (a, b, parse_label(label)) for a, b, label in chords
    ]


@pytest.mark.parametrize(
    ("path", "title", "artist"),
    [
        ("The Band/03 - Up There.2.cho", "Up There", "The Band"),
        ("Music/Us - Two.cho", "Two", "Us"),
        ("Songs/a_b.cho", "a b", None),
    ],
)
def test_a_path_names_a_chart(tmp_path, path, title, artist):
    (tmp_path / path).parent.mkdir()
    (tmp_path / path).write_text("[C]so [G]so")
    (song,) = extract_songs(tmp_path / path)
    assert (song.fields["title"], song.fields.get("artist")) == (title, artist)
