"""`expect`: how many hits this good the unrelated songs of a store would give."""

import math

import numpy as np


def fitted_expect(scores: np.ndarray, chance_scores: np.ndarray, songs: int) -> list[float]:
    """From a Gumbel law, the one that chance alignments follow, through two quantiles of chance scores."""
    median, high = np.quantile(chance_scores, [0.5, 0.95])
    at_median, at_high = -math.log(-math.log(0.5)), -math.log(-math.log(0.95))
    scale = max(high - median, median / 10) / (at_high - at_median)
    reduced = np.maximum((scores - median) / scale + at_median, -30)
    return two_figures(songs * -np.expm1(-np.exp(-reduced)))


def two_figures(values: np.ndarray) -> list[float]:
    """As much as such an estimate can claim."""
    return [float(f"{value:.2g}") for value in values.tolist()]
