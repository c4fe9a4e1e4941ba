import pytest

from chordtool.errors import InputError
from chordtool.extract.audio.chroma import FRAME_SECONDS, chroma_of
from chordtool.extract.audio.chroma_csv import is_chroma_csv
from chordtool.extract.audio.reader import read_chroma
from chordtool.extract.audio.signal import RATE
from fixtures.synthesis import synthesize


@pytest.fixture(scope="module")
def lines():
    frames = chroma_of([synthesize(["Am", "F", "G7"], rate=RATE)]).repeat(2, axis=0)
    rows = [[index * FRAME_SECONDS / 2, *frame] for index, frame in enumerate(frames)]
    lines = ["".join(f",{value:.5f}" for value in row) for row in rows]
    return ['"/tmp/audio.wav"' + lines[0], *lines[1:]]


def read(tmp_path, text):
    path = tmp_path / "a.csv"
    path.write_bytes(text.encode())
    assert is_chroma_csv(str(path))
    return read_chroma(str(path)).chords


def test_sonic_annotators_layout(tmp_path, lines):
    chords = read(tmp_path, "\n".join(lines))
    assert [label for _, _, label in chords] == ["A:min", "F:maj", "G:7"]
    assert [end for _, end, _ in chords] == pytest.approx([1.5, 3, 4.5], abs=0.15)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " "),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n") + "\r\n,,,\r\n",
        lambda text: "My song\n# exported\nfile,time" + ",bin" * 24 + "\n" + text,
        lambda text: text.replace("\n,", "\n").replace('"/tmp/audio.wav",', ""),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("/tmp/audio.wav", "1999"),
    ],
)
def test_as_people_save_it(tmp_path, lines, change):
    assert read(tmp_path, change("\n".join(lines))) == read(tmp_path, "\n".join(lines))


def test_the_time_before_an_excerpt_has_no_chord(tmp_path, lines):
    cells = (line.split(",", 2) for line in lines)
    chords = read(tmp_path, "\n".join(f"{float(time) + 30},{values}" for _, time, values in cells))
    assert [label for _, _, label in chords] == ["N", "A:min", "F:maj", "G:7"]
    assert chords[0][1] == pytest.approx(30, abs=0.15)


def test_another_step(tmp_path, lines):
    assert [label for _, _, label in read(tmp_path, "\n".join(lines[::3]))] == ["A:min", "F:maj", "G:7"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",9.0,1,2", "line 99: expected"),
        (",9.0" + ",nan" * 24, "line 99: expected"),
        (",4.6" + ",1e30" * 24, "line 99: expected"),
        (",0.0" + ",0" * 24, "line 99: .* more than one song"),
        (",60.0" + ",0" * 24, "no chroma for 55"),
        (",1e9" + ",0" * 24, "longer than the limit"),
    ],
)
def test_bad_rows_are_named(tmp_path, lines, row, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "\n".join([*lines, row]))


def test_other_tables_are_not_chroma(tmp_path):
    (tmp_path / "a.csv").write_text('"a.wav",0.0,"N"\n,1.5,"Am"\n')
    assert not is_chroma_csv(str(tmp_path / "a.csv"))
