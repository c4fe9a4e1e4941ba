"""The simulated annealing of Freedman, Kohler and Tutschku, over six of a scoring's values."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np

from chordtool.align.encoding import scaled, similarities
from chordtool.align.scoring import PRESETS, Scoring
from chordtool.errors import ChordtoolError
from chordtool.experiments.tasks import Agreement, root_position_chords

Iteration = dict[str, Any]  # iteration, temperature, the scoring tried, p, p_partial, accepted

OBJECTIVES = {"p": "p", "partial": "p_partial"}
RANGES: dict[str, Sequence[Any]] = {
    "normalize": ("none", "self"),
    "gap_open": range(128),
    "gap_extend": range(128),
    "distance": ("harte", "tps"),
    "multiplier": range(1, 31),
    "subtractor": range(1, 31),
}
LAST_TEMPERATURE = 0.005


def anneal(
    measure: Callable[[Scoring], Agreement],
    iterations: int,
    seed: int,
    objective: str = "p",
    done: Sequence[Iteration] = (),
) -> Iterator[Iteration]:
    """Every iteration, from a random start. Those `done` by an earlier run are replayed, not measured."""
    generator = random.Random(seed)
    state = replace(PRESETS["freedman"], **{key: generator.choice(values) for key, values in RANGES.items()})
    height = -math.inf
    for index in range(iterations):
        temperature = LAST_TEMPERATURE ** (index / max(iterations - 1, 1))
        tried = move(state, generator)
        measured = (
            {key: done[index][key] for key in OBJECTIVES.values()} if index < len(done) else measure(tried)
        )
        value = measured[OBJECTIVES[objective]]
        accepted = (-math.inf if value is None else value) >= height - temperature
        if accepted:
            state, height = tried, height if value is None else value
        yield {
            "iteration": index + 1,
            "temperature": temperature,
            **asdict(tried),
            **measured,
            "accepted": accepted,
        }


def best_iteration(history: Sequence[Iteration], objective: str) -> Iteration:
    """The first to reach the highest value."""
    key = OBJECTIVES[objective]
    defined = [iteration for iteration in history if iteration[key] is not None]
    if not defined:
        raise ChordtoolError(
            f"{key} is undefined for every scoring tried: the songs are too few or too alike"
        )
    return max(defined, key=lambda iteration: iteration[key])


def move(state: Scoring, generator: random.Random) -> Scoring:
    """A normal step in every value, then more in the matrix's two until it suits local alignment."""
    state = _stepped(state, list(RANGES), generator)
    while not is_local(state):
        state = _stepped(state, ["multiplier", "subtractor"], generator)
    return state


def is_local(scoring: Scoring) -> bool:
    """The paper's rule: some pair of chords scores above zero, and the average pair below."""
    return scoring.match > 0 and mean_entry(scoring) < 0


def mean_entry(scoring: Scoring) -> float:
    return float(scaled(_alphabet_similarity(scoring.alphabet, scoring.distance), scoring).mean())


def _stepped(state: Scoring, keys: list[str], generator: random.Random) -> Scoring:
    moved = {}
    for key in keys:
        values, last = RANGES[key], len(RANGES[key]) - 1
        place = round(generator.gauss(values.index(getattr(state, key)), last / 3))
        moved[key] = values[min(max(place, 0), last)]
    return replace(state, **moved)


@cache
def _alphabet_similarity(alphabet: str, distance: str) -> np.ndarray:
    chords = root_position_chords(alphabet)
    return similarities(chords, chords, distance)[0]
