"""The fitted numbers of the ranking, as `make ranking` writes them."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

MODEL_FILE = Path(__file__).with_name("model.json")
CHANCES = np.array([0.02, 1e-3, 5e-5])  # for which the leads of unrelated songs were measured


class Model(NamedTuple):
    """For one kind of comparison."""

    weights: dict[str, float]  # of each measure
    # The leads that unrelated songs reach with each of CHANCES, over a real panel and over a made-up one.
    real_leads: list[float]
    made_up_leads: list[float]

    def log_odds(self, leads: np.ndarray, made_up_share: float) -> np.ndarray:
        """Against an unrelated song's leading by so much, from straight lines through the measured points."""
        known = np.average([self.real_leads, self.made_up_leads], 0, [1 - made_up_share, made_up_share])
        odds = np.log(1 / CHANCES - 1)
        line = np.searchsorted(known[1:-1], leads)
        return odds[line] + (leads - known[line]) * (np.diff(odds) / np.diff(known))[line]


@cache
def shipped_models() -> dict[str, Model]:
    return {kind: Model(**numbers) for kind, numbers in json.loads(MODEL_FILE.read_bytes()).items()}
