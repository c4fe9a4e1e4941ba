import pytest

from chordtool.errors import InputError
from chordtool.formats.classes import read_classes
from chordtool.formats.scoring_file import read_scoring_file


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "file").write_bytes(text.encode("utf-8", "surrogateescape"))
        return str(tmp_path / "file")

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "id\tclass\na, b.mid\tone\n#1 c.mid\ttwo\n",
        "a, b.mid\tone\n#1 c.mid\ttwo\na, b.mid\tone",
        '\ufeffMy covers,,\r\n,,\r\nID,Class,\r\n"a, b.mid",one,\r\n#1 c.mid,two,\r\n',
        "Covers\n# a remark\n\na, b.mid ; one\n#1 c.mid;two",
        "Work;Year;File Name\none;1970;a, b.mid\ntwo;;#1 c.mid",
        "class\tmidi\none\ta, b.mid\ntwo\t#1 c.mid",
        'id class\na, b.mid   one\n"#1 c.mid" "two"',
    ],
)
def test_class_tables(saved, text):
    assert read_classes(saved(text)) == {"a, b.mid": "one", "#1 c.mid": "two"}


def test_ids_are_kept_as_written(saved):
    assert list(read_classes(saved('"Odd" Al/x.mid\ta\ncaf\udce9.mid\ta'))) == [
        '"Odd" Al/x.mid',
        "café.mid",
    ]


def test_the_sample_table(fixtures):
    assert list(read_classes(str(fixtures / "classes.tsv")).values()) == ["round", "round", "waltz"]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_classes, "id,class\n", "no rows"),
        (read_classes, "a\tx\nb\n", "line 2: a row needs an id and a class"),
        (read_classes, "id,class\na, b.mid,x", "line 2: the row has more than 2 columns"),
        (read_classes, "a\tx\na\ty", "line 2: 'a' is in two classes"),
        (read_scoring_file, "[]", "one JSON object"),
        (read_scoring_file, '{\n"gap_open": 1,5}', "line 2: is not JSON"),
        (read_scoring_file, '{"gap_open": 1, "GAP_OPEN": 2}', "two values for gap_open"),
    ],
)
def test_refusals(saved, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(saved(text))


def test_scoring_keys_in_any_style(saved):
    text = '\ufeff{"Distance": "TPS",\r\n "gap-open": 1, "gapExtend": 2}'
    assert read_scoring_file(saved(text)) == {"distance": "TPS", "gap_open": 1, "gap_extend": 2}
