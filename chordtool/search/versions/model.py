"""The learned numbers of the ranking, as `make ranking` fits them."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from chordtool.align.scores import Costs
from chordtool.search.triads import in_every_key

MODEL_FILE = Path(__file__).with_name("model.json")


@dataclass(frozen=True, eq=False)
class Model:
    # [kind of step, kind of step, interval]: how much likelier in two annotations of one song than by chance
    log_odds: np.ndarray
    # For a "song", an "excerpt" and a "sheet": the weight of each measure, and the slope and intercept
    # of the line from a song's lead to its log-odds against chance.
    weights: dict[str, dict[str, float]]
    scales: dict[str, list[float]]

    @cached_property
    def lenient(self) -> Costs:
        """Leans to long alignments, and mostly stays within 8 bits."""
        return Costs(in_every_key(np.rint(2 * (self.log_odds + 0.4))), 6, 6)

    @cached_property
    def lenient_in_key(self) -> Costs:
        return self._only([0], self.lenient)

    @cached_property
    def strict_in_key(self) -> Costs:
        return self._only([0], self._strict)

    @cached_property
    def strict_in_next_keys(self) -> Costs:
        """A semitone or a tone away, as last choruses go."""
        return self._only([1, 2, 10, 11], self._strict)

    @property
    def _strict(self) -> Costs:
        return Costs(in_every_key(np.rint(3 * self.log_odds)), 9, 9)

    @staticmethod
    def _only(transpositions: list[int], costs: Costs) -> Costs:
        return Costs(costs.matrices[transpositions], costs.gap_open, costs.gap_extend)


@cache
def shipped_model() -> Model:
    numbers = json.loads(MODEL_FILE.read_bytes())
    return Model(np.array(numbers["log_odds"]), numbers["weights"], numbers["scales"])
