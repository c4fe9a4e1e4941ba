import json

import numpy as np
import pytest

from chordtool.errors import ChordtoolError
from chordtool.experiments.evaluation import match_classes, measure


def test_measures_worked_by_hand():
    # A class of five: four versions, found at these ranks and one never.
    expected = (1 / 4, 2 / 4, 2 / 4, 3 / 4, 1 / 2, (1 / 2 + 2 / 9 + 3 / 15) / 4)
    assert measure(np.array([2, 9, 15]), 4) == pytest.approx(expected)
    assert measure(np.array([], int), 1) == (0, 0, 0, 0, 0, 0)


def test_ids_match_by_whole_path_parts_and_the_longest_wins():
    ids = ["/m/a/help.mid", "/m/b/help.mid", "/m/b/whelp.mid"]
    classes = {"help.mid": "x", "b\\help.mid": "y", "gone.mid": "z"}
    assert match_classes(ids, classes) == ({0: "x", 1: "y"}, ["gone.mid"])
    with pytest.raises(ChordtoolError, match="could be /m/a/help"):
        match_classes(ids, {"help.mid": "x"})


def test_the_commands_evaluate_and_dupes(chordtool, tmp_path):
    tunes = {
        "a1": "C E7 Am F Fm C D7 G",
        "a2": "D F#7 Bm G Gm D E7 A",
        "b1": "Cm Ab Db G",
        "b2": "Cm Ab Db Gb",
        "c": "Cm Ab Db G",
    }
    records = [
        {
            "id": f"/m/{name}",
            "chords": [[2 * i, 2 * i + 2, chord] for i, chord in enumerate(chords.split() * 8)],
        }
        for name, chords in tunes.items()
    ]
    store, classes = tmp_path / "s.h5", tmp_path / "classes.tsv"
    chordtool("index", store, input="".join(json.dumps(record) + "\n" for record in records))
    classes.write_text("id\tclass\na1\ta\na2\ta\nb1\tb\nb2\tb\n")
    by_query, by_class = map(json.loads, chordtool("evaluate", store, classes, "--json").stdout.splitlines())
    # b1's first hit is its unlisted copy, c. b2 finds those two equally good, and the lower id comes first.
    assert (by_query["count"], by_query["first_tier"], by_query["top_10"]) == (4, 0.75, 1)
    assert by_class["count"] == 2
    found = chordtool("dupes", store).stdout
    groups = [line.split("\t")[:2] for line in found.splitlines() if "b2" not in line]
    assert groups == [["1", "/m/a1"], ["1", "/m/a2"], ["2", "/m/b1"], ["2", "/m/c"]]
    classes.write_text("id\tclass\nother\ta\n")
    assert "no id in the class table" in chordtool("evaluate", store, classes, status=1).stderr
