import io
import json
from itertools import pairwise

import jams
import mir_eval
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chordtool.errors import InputError
from chordtool.formats.annotations import read_annotation
from chordtool.formats.jams import format_jams
from chordtool.formats.lab import format_lab
from chordtool.song import Song


def read(folder, name, text, annotator=None):
    (folder / name).write_text(text, encoding="utf-8")
    return read_annotation(str(folder / name), annotator)


def labels(song):
    return " ".join(label for _, _, label in song.chords)


def jams_text(data):
    return json.dumps({"annotations": [{"namespace": "chord_harte", "data": data}]})


def test_a_sheet_counts_one_unit_a_chord(fixtures):
    song = read_annotation(str(fixtures / "annotations/sheet.cho"))
    assert labels(song) == "A:min F:maj7 C:maj/3 G:sus4(b7,9) N C:maj/3 G:sus4(b7,9)"
    assert [span[:2] for span in song.chords] == [(unit, unit + 1) for unit in range(7)]
    assert song.fields == {"timed": False, "title": "Round", "artist": "The Fixtures", "key": "A:min"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.CHO", "\ufeff[C]la [G]la\r\n\r\n[C]la[G]"),
        ("a.txt", "[C]la [G]la [C]la [G]la"),
        ("a.pro", "{T:Song}\n{soc}\n[C] [G]\n{eoc}\n{Chorus: again}"),
        ("a.chopro", "[Verse 1]\n[C]la [] [|] [(G)] [*rit.] [repeat]\n[Guitar solo]\n[C G]"),
        ("a.crd", "{c: use [F] here}\n# [F]\n[C] [G] [x2]"),
        ("a.chordpro", "{start_of_grid}\nA || C . G . | % | twice\n{end_of_grid}"),
    ],
)
def test_sheets_as_people_write_them(tmp_path, name, text):
    assert labels(read(tmp_path, name, text)) == "C G C G"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cho", "only words", "no chords"),
        ("a.cho", "{soc}\n" + "[C]" * 1000 + "\n{eoc}\n" + "{chorus}\n" * 9999, "more than 100,000 chords"),
        ("a.jams", '{"annotations": [\n{', "line 2: is not JSON"),
        ("a.jams", "[" * 100_000, "nested too deeply"),
        ("a.jams", "[]", "is not JAMS"),
        ("a.jams", jams_text([]), "no chords"),
        ("a.jams", jams_text([{"time": 0, "duration": 1}]), "`value`"),
        ("a.jams", jams_text([{"time": 0, "duration": 1, "value": "H"}]), "chord 1: 'H' is not a chord"),
        ("a.jams", jams_text({"time": [0, 1], "value": ["C"]}), "lists of one length"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path, name, text)


def test_choosing_an_annotator(fixtures):
    path = str(fixtures / "annotations/two-annotators.jams")
    assert [len(read_annotation(path, name).chords) for name in (None, "full", "BRIEF", "1", "2")] == [
        5,
        5,
        1,
        5,
        1,
    ]
    with pytest.raises(InputError, match="no annotator 'third': choose from full, brief"):
        read_annotation(path, "third")


def test_dense_jams(tmp_path):
    data = {"time": [0, 1], "duration": [1, 2], "value": ["C", "G"], "confidence": [None, None]}
    assert read(tmp_path, "a.jams", jams_text(data)).chords == [(0, 1, "C"), (1, 3, "G")]


def test_real_jams(data):
    path = str(data / "formats/casd-four-annotators.jams")
    for annotation in jams.load(path, validate=False).annotations:
        song = read_annotation(path, annotation.annotation_metadata.annotator["id"])
        assert labels(song).split() == [each.value for each in annotation.data]
        assert [span[0] for span in song.chords] == pytest.approx(
            [each.time for each in annotation.data], abs=1e-6
        )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@settings(max_examples=25)
@given(st.lists(st.integers(1, 600_000), min_size=1, max_size=30), st.booleans())
def test_what_we_write_is_read_by_mir_eval_by_jams_and_by_us(tmp_path_factory, milliseconds, timed):
    times = [0.0, *sorted(time / 1000 for time in milliseconds)]
    spans = [
        (start, end, ["C:maj", "A:min7/b3", "N"][n % 3]) for n, (start, end) in enumerate(pairwise(times))
    ]
    song = Song("a", spans, {"title": "Café"} | ({} if timed else {"timed": False}))
    lasting = [span for span in spans if span[0] < span[1]]

    from_lab = mir_eval.io.load_labeled_intervals(io.StringIO(format_lab(song)))
    from_jams = jams.load(io.StringIO(format_jams(song)), validate=True).annotations[0].to_interval_values()
    assert mir_eval.chord.evaluate(*from_lab, *from_jams)["tetrads_inv"] == pytest.approx(1)

    folder = tmp_path_factory.mktemp("written")
    assert read(folder, "a.lab", format_lab(song)).chords == lasting
    again = read(folder, "a.jams", format_jams(song))
    assert (again.chords, again.fields) == (lasting, song.fields)
