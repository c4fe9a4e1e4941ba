import json


def test_info_lists_a_stores_contents_and_failed_files(tmp_path, chordtool):
    (tmp_path / "good.lab").write_text("0 1 C\n1 2 G\n")
    (tmp_path / "bad\n.lab").write_text("0 1 H:what\n")
    chordtool("index", tmp_path / "s.h5", tmp_path, status=3)
    facts = json.loads(chordtool("info", "--json", tmp_path / "s.h5").stdout)
    assert (facts["songs"], facts["chords"], facts["folders"]) == (1, 2, [str(tmp_path)])
    assert [failure["path"] for failure in facts["failed"]] == [f"{tmp_path}/bad\n.lab"]
    lines = dict(line.split("\t") for line in chordtool("info", tmp_path / "s.h5").stdout.splitlines())
    assert lines["failed"].startswith(f"{tmp_path}/bad\\n.lab: line 1")


def test_info_says_where_a_missing_plugin_was_sought(chordtool):
    facts = json.loads(chordtool("info", "--json", env={"VAMP_PATH": "/nowhere"}).stdout)
    assert (facts["engine"], facts["plugin"]["searched"]) == ("native", ["/nowhere"])
