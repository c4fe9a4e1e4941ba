from itertools import islice

import pytest

from benchmarks.fuzz import PARSERS, trials


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_gives_a_sound_result_or_one_of_our_errors(name, tmp_path):
    assert set(islice(trials(name, 0, tmp_path), 300)) == {True, False}
