import json
import pkgutil
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import chordtool as api
from chordtool.formats.lab import format_lab
from tests.daemon.harness import SONGS, serving, song, store_of

DOCS = Path(__file__).parent.parent / "docs"


def examples(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Six songs, with estimates of them; and both together as a collection of versions."""
    monkeypatch.chdir(tmp_path)
    generator, names = random.Random(0), ["Am", "F", "C", "G7", "Dm7", "Cmaj7", "E", "Bb"]
    classes = ["id\tclass"]
    for number in range(6):
        truth = generator.choices(names, k=30 + 5 * number)
        estimate = [name if generator.random() < 0.9 else "D" for name in truth]
        for side, chords in (("truth", truth), ("estimates", estimate)):
            for parent in (tmp_path / side, tmp_path / "Music" / side):
                parent.mkdir(parents=True, exist_ok=True)
                (parent / f"{number}.lab").write_text(format_lab(song("", " ".join(chords))))
            classes.append(f"{side}/{number}.lab\t{number}")
    (tmp_path / "classes.tsv").write_text("\n".join(classes))
    return tmp_path


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_manuals_examples_run(folder):
    names = {}
    for example in examples("python.md"):
        exec(example, names)
    assert names["titles"]["sketch"] == "Idea"
    assert Path(names["versions"][0].id).name == Path(names["cadences"][0].id).name
    assert names["lookalikes"][0].alignment
    assert names["measures"].mrr > 0.9
    assert len(names["songs"]) == 12
    assert [error.path for error in names["skipped"]] == [str(folder / "absent.mp3")]


def test_the_daemons_example_runs(folder, monkeypatch, capsys):
    monkeypatch.setenv("CHORDTOOL_TOKEN", "example")
    store = store_of(folder / "music.h5")
    with serving(store, "--socket=music.sock"), serving(store, "--listen=127.0.0.1:0") as daemon:
        [example] = examples("daemon.md")
        exec(example.replace("8440", daemon.address.rpartition(":")[2]), {})
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("pop")
    assert lines[: len(lines) // 2] == lines[len(lines) // 2 :]


def test_functions_give_what_the_commands_do(folder, chordtool):
    api.index(folder / "music.h5", sorted(folder.glob("Music/*/*.lab")))
    hits = api.query(folder / "music.h5", like=folder / "truth/0.lab", scoring={"gap_open": 3})
    expected = records(chordtool("query", "music.h5", "--like=truth/0.lab", "--gap-open=3", "--json"))
    assert json.loads(json.dumps([hit.record() for hit in hits])) == expected
    pairs = records(chordtool("fcc", "truth", "--json"))
    assert list(api.fcc_scores("truth")) == [tuple(pair.values()) for pair in pairs]
    report = api.qbn("truth", api.extract_songs("estimates"), query_seed=3)
    assert [report] == records(chordtool("qbn", "truth", "estimates", "--query-seed=3", "--json"))


def test_dupes_groups_a_copy(tmp_path):
    store = store_of(tmp_path / "songs.h5", [*SONGS[2:], api.Song("copy", SONGS[2].chords)])
    assert api.dupes(store) == [[("copy", 0, "copy", "jazz"), ("jazz", 0, "copy", "copy")]]


def test_an_update_and_its_dry_run(folder):
    api.index("music.h5", "truth")
    (folder / "estimates/0.lab").rename(folder / "truth/new.lab")
    assert [change[:2] for change in api.index("music.h5", dry_run=True)] == [
        ("add", str(folder / "truth/new.lab"))
    ]
    assert api.info("music.h5")["songs"] == 6
    api.index("music.h5")
    assert api.info("music.h5")["songs"] == 7


def test_songs_and_paths_mix_and_a_bad_song_is_warned_of(folder):
    with pytest.warns(api.SkipWarning, match="song 2"):
        songs = list(
            api.extract_songs([SONGS[0], {"id": "bad"}, SONGS[1].record()], [], "truth/0.lab", SONGS[2])
        )
    assert [found.id for found in songs] == ["pop", "pop, higher", str(folder / "truth/0.lab"), "jazz"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.simplify("truth", alphabet="jazz"),
        lambda: api.extract_songs("truth", engine="best"),
        lambda: api.extract_songs("truth", jobs=0),
        lambda: api.query("music.h5"),
        lambda: api.query("music.h5", "C G", like="pop"),
        lambda: api.query("music.h5", "C G", scoring="hannah"),
        lambda: api.query("music.h5", "C G", scoring={"gap": 3}),
        lambda: api.anneal("truth", "estimates", task="both"),
        lambda: api.anneal("truth", "estimates", task="fcc", seed=-1),
        lambda: api.dupes("music.h5", max_expect=-1),
        lambda: api.evaluate("music.h5", {}, queries="truth"),
    ],
)
def test_wrong_arguments_are_refused_at_the_call(call):
    with pytest.raises(api.UsageError):
        call()


def test_no_name_can_be_shadowed_and_none_loads_anything_heavy():
    assert not {module.name for module in pkgutil.iter_modules(api.__path__)} & set(api.__all__)
    program = "from chordtool import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "h5py", "aiohttp", "av"} & set(loaded)


def test_a_query_made_by_hand_is_checked_without_a_daemon_too(tmp_path):
    library = api.Library(store_of(tmp_path / "songs.h5"), daemon=False)
    backwards = api.Song("mine", [(0, 30, "A:min"), (30, 5, "F:maj"), (5, 8, "C:maj")])
    with pytest.raises(api.UsageError, match="chord 2 cannot run from 30 to 5"):
        library.search(api.Query(song=backwards))


def test_evaluate_simplifies_its_queries_as_query_does_and_names_unknown_ids(tmp_path):
    songs = [song("a", "Am Dm Em " * 4), song("b", "C F G " * 4)]
    api.index(tmp_path / "songs.h5", api.simplify(songs, alphabet="majmin"))
    asked = song("q", "C6 F6 G6 " * 4)  # Under this strict scoring, it matches nothing until simplified.
    scoring = {"distance": "harte", "multiplier": 10, "subtractor": 8, "gap_open": 5}
    assert api.query(tmp_path / "songs.h5", like=asked, scoring=scoring)[0].id == "b"
    classes = {Path("b"): "x", "gone": "x"}
    with pytest.warns(api.SkipWarning, match="gone"):
        found = api.evaluate(
            tmp_path / "songs.h5", classes, queries=asked, query_classes={"q": "x"}, scoring=scoring
        )
    assert found.over_queries.mrr == 1


def test_numpy_values_and_paths_are_taken_and_other_objects_named(tmp_path):
    intervals, labels = np.array([[0, 2.5], [2.5, 4]]), np.array(["Am", "F"])
    chords = [(*interval, label) for interval, label in zip(intervals, labels, strict=True)]
    songs = [api.Song("a\udcff", chords, {"year": np.int64(1999), "from": Path("a.lab")})]
    with pytest.warns(api.SkipWarning, match="song 2: a value of type object"):
        api.index(tmp_path / "songs.h5", [*songs, api.Song("b", chords, {"odd": object()})])
    expected = api.Song("a\udcff", [(0, 2.5, "A:min"), (2.5, 4, "F")], {"year": 1999, "from": "a.lab"})
    assert list(api.export(tmp_path / "songs.h5")) == [expected]
    hits = api.query(tmp_path / "songs.h5", "Am F", top=np.int64(1), scoring={"gap_open": np.int64(2)})
    assert [hit.id for hit in hits] == ["a\udcff"]


def test_options_are_checked_alike_by_the_function_and_the_command(folder, chordtool):
    api.index("music.h5", "truth", engine="NATIVE", beats=1)
    assert api.info("music.h5")["options"]["beats"] is True
    assert api.index("music.h5", dry_run=True) == []
    assert api.fcc("truth", "estimates", midi_method="Hanna", jobs=1)["songs"] == 6
    with pytest.raises(api.UsageError, match="jobs takes") as refusal:
        api.extract_songs("truth", jobs=5000)
    assert chordtool("extract", "truth", "--jobs=5000", status=2).stderr == f"chordtool: --{refusal.value}\n"


def test_qbn_can_hold_out_more_songs_than_fcc_ranks(folder, monkeypatch):
    monkeypatch.setattr("chordtool.experiments.tasks.MAX_FCC_SONGS", 4)
    best = api.anneal("truth", "estimates", task="qbn", iterations=2, holdout=True)
    assert (best["songs"], best["holdout_songs"]) == (3, 3)
