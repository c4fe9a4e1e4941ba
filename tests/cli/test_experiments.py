import json
from itertools import combinations

import pytest

from fixtures.annotated import made_up_songs, song_of, write_labs

HARTE = ["--distance=harte", "--multiplier=10", "--subtractor=5", "--gap-open=3", "--gap-extend=1"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotations")
    return write_labs(folder / "truth", made_up_songs(12)), write_labs(
        folder / "guess", made_up_songs(12, 0.2)
    )


def stream(songs):
    return "".join(json.dumps(song.record()) + "\n" for song in songs)


def test_pairs_are_in_order_of_id_with_scores_worked_by_hand(chordtool):
    texts = {"z\t": "D A Bm G", "a": "C G F#:dim Am F", 'q"': "N"}
    songs = stream(song_of(name, text.split()) for name, text in texts.items())
    # Four equal chords at 5 each, a tone apart, less one gap.
    assert chordtool("fcc", "-", *HARTE, input=songs).stdout == 'a\tq"\t0\na\tz\\t\t17\nq"\tz\\t\t0\n'
    lines = chordtool("fcc", "-", *HARTE, "--normalize=self", "--json", input=songs).stdout.splitlines()
    assert json.loads(lines[1]) == {"id_a": "a", "id_b": "z\t", "score": 17 / 25}


def test_one_song_has_no_pairs_and_a_repeated_id_is_refused(chordtool):
    song = stream(made_up_songs(1))
    assert chordtool("fcc", "-", input=song).stdout == ""
    assert "two songs have the id '000'" in chordtool("fcc", "-", input=song * 2, status=1).stderr


def test_a_song_with_no_partner_is_named(chordtool, folders):
    done = chordtool("qbn", folders[0], "-", "--json", input=stream(made_up_songs(11)), status=3)
    assert "011.lab" in done.stderr
    assert json.loads(done.stdout).items() >= {"songs": 11, "p": 1, "adr": 1}.items()


def test_the_annealed_scoring_gives_the_same_p_in_fcc_and_the_same_scores_in_query(
    chordtool, folders, tmp_path
):
    best, store = tmp_path / "best.json", tmp_path / "songs.h5"
    files = [f"--log={tmp_path}/log", f"--plot={tmp_path}/curve.png"]
    homeless = {"MPLCONFIGDIR": "/dev/null/nowhere"}  # Matplotlib must not complain of it.
    best.write_text(
        chordtool("anneal", "--task=fcc", "--iterations=8", *files, *folders, env=homeless).stdout
    )
    logged = [json.loads(line)["p"] for line in (tmp_path / "log").read_text().splitlines()]
    songs, p = chordtool("fcc", f"--scoring={best}", *folders).stdout.split("\t")[:2]
    assert (songs, len(logged)) == ("12", 8)
    assert json.loads(best.read_text())["p"] == float(p) == max(logged)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")

    chordtool("index", store, folders[0])
    pairs = [line.split("\t") for line in chordtool("fcc", f"--scoring={best}", store).stdout.splitlines()]
    ids = sorted(map(str, folders[0].iterdir()))
    assert [(a, b) for a, b, _ in pairs] == list(combinations(ids, 2))
    hits = chordtool("query", store, f"--like={ids[0]}", f"--scoring={best}", "--top=11", "--json").stdout
    found = {hit["id"]: hit["score"] for hit in map(json.loads, hits.splitlines())}
    assert found == pytest.approx({b: float(score) for a, b, score in pairs if a == ids[0]}, abs=1e-4)


def test_a_holdout_is_reported_apart(chordtool, folders):
    options = ["--task=qbn", "--iterations=3", "--objective=partial", "--holdout"]
    best = json.loads(chordtool("anneal", *options, *folders).stdout)
    assert (best["songs"], best["holdout_songs"]) == (6, 6)
    assert best["holdout_p"] != best["p"]


@pytest.mark.parametrize("option", ["--task=abc", "--task=fcc --iterations=0", "--task=fcc --plot=curve.txt"])
def test_wrong_options_are_refused_before_any_work(chordtool, option):
    assert option.split()[-1].split("=")[0] in chordtool("anneal", *option.split(), "a", "b", status=2).stderr
