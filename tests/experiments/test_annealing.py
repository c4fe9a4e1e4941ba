import math
from dataclasses import replace

import pytest

from chordtool.align.scoring import PRESETS, scoring_from
from chordtool.collection import Collection
from chordtool.errors import ChordtoolError
from chordtool.experiments.annealing import RANGES, anneal, best_iteration, is_local
from chordtool.experiments.tasks import Fcc
from chordtool.experiments.tuning import Search, halves, tune
from fixtures.annotated import made_up_pair, made_up_songs


def hill(scoring):
    return {
        "p": -abs(scoring.gap_open - 90) / 50,
        "p_partial": None if scoring.gap_open > 99 else scoring.gap_open,
    }


def test_the_papers_schedule_bounds_and_rule():
    history, height = list(anneal(hill, 300, seed=1)), -math.inf
    assert [history[at]["temperature"] for at in (0, -1)] == [1, 0.005]
    for row in history:
        assert all(row[key] in values for key, values in RANGES.items()) and is_local(scoring_from(row))
        assert row["accepted"] == (height - row["p"] <= row["temperature"])
        height = row["p"] if row["accepted"] else height
    assert abs(best_iteration(history, "p")["gap_open"] - 90) <= 1
    assert history == list(anneal(hill, 300, seed=1)) != list(anneal(hill, 300, seed=2))


def test_the_partial_objective_passes_over_undefined_values():
    assert 95 < best_iteration(list(anneal(hill, 300, 0, "partial")), "partial")["gap_open"] <= 99


def test_the_rule_admits_the_preset_and_refuses_the_printed_optimum_and_its_guess():
    preset = PRESETS["freedman"]
    assert is_local(preset)
    assert not any(is_local(replace(preset, multiplier=multiplier, subtractor=9)) for multiplier in (5, 65))


def test_a_run_resumes_from_a_log_cut_anywhere(tmp_path):
    task, log, search = Fcc(*made_up_pair(10)), tmp_path / "log", Search(12)
    whole = tune(task, search, str(log))
    logged, measure, measured = log.read_bytes(), task.agreement, []
    task.agreement = lambda scoring: measured.append(scoring) or measure(scoring)
    for size in (3, len(logged) // 2, len(logged) - 1, len(logged)):
        log.write_bytes(logged[:size])
        measured.clear()
        assert tune(task, search, str(log)) == whole
        assert log.read_bytes() == logged
        assert len(measured) == 12 - logged[:size].count(b"\n")


def test_another_runs_log_and_other_files_are_left_alone(tmp_path):
    task, log, notes = Fcc(*made_up_pair(10)), tmp_path / "log", tmp_path / "notes"
    tune(task, Search(3), str(log))
    notes.write_text("my notes")
    other_songs = Fcc(*made_up_pair(10, mistakes=0.5))
    for arguments, path in (
        ((task, Search(3, seed=1)), log),
        ((other_songs, Search(3)), log),
        ((task, Search(3)), notes),
    ):
        before = path.read_bytes()
        with pytest.raises(ChordtoolError, match="not the log of these"):
            tune(*arguments, str(path))
        assert path.read_bytes() == before


@pytest.mark.parametrize("seed", range(3))
def test_copies_stay_on_one_side_of_a_holdout(seed):
    truth = Collection.of(made_up_songs(10) * 2)
    extracted = Collection.of(made_up_songs(10, mistakes=0.3) + made_up_songs(10, mistakes=0.9))
    tuned, held = halves(truth, extracted, seed)
    assert sorted([*tuned, *held]) == list(range(20)) and len(held) == 10
    assert not set(tuned % 10) & set(held % 10)
