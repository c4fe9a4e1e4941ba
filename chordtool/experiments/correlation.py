"""How well two tables of scores agree. Each row is one result list, and figures are means over rows.

A row whose correlation is undefined, its scores all being equal, is left out; with none left the
figure is None.
"""

import numpy as np

from chordtool.jit import kernel

_NO_SPREAD = 1e-6  # Ranks differ by halves at least, so a smaller sum of squares is rounding error.


def tie_groups(scores: np.ndarray) -> np.ndarray:
    """Each score's place among the different scores of its row, from 0 for the lowest."""
    return np.array([np.unique(row, return_inverse=True)[1] for row in scores], np.int32)


def ranks(scores: np.ndarray) -> np.ndarray:
    """Average ranks, less their mean."""
    return _weighted_ranks(tie_groups(scores), np.ones(scores.shape[1]))


def pearson(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> float | None:
    """Of rows that are centred already, as `ranks` are: on those, this is Spearman's coefficient."""
    total, rows = _correlations(first, second, np.ones(first.shape[1]) if weights is None else weights)
    return round(total / rows, 12) if rows else None


def resampled_spearman(
    first_groups: np.ndarray, second_groups: np.ndarray, copies: np.ndarray
) -> float | None:
    """Spearman's coefficient with each column taken `copies` times, from `tie_groups`: no new sort."""
    return pearson(_weighted_ranks(first_groups, copies), _weighted_ranks(second_groups, copies), copies)


def control_basis(controls: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the controls' ranks, for `residuals`."""
    _, sizes, directions = np.linalg.svd(ranks(controls), full_matrices=False)
    return directions[sizes > _NO_SPREAD]


def residuals(centred: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of each row once the controls are regressed out."""
    return centred - centred @ basis.T @ basis


def average_dynamic_recall(truth: np.ndarray, results: np.ndarray) -> float:
    """Of the order that `results` gives, ties kept in column order, against the truth's tie groups."""
    recalls = []
    for true_row, row in zip(-truth, -results, strict=True):
        better = np.searchsorted(np.sort(true_row), true_row)
        recalls.append(dynamic_recall(better[np.argsort(row, kind="stable")]))
    return float(np.mean(recalls))


def dynamic_recall(group_starts: np.ndarray) -> float:
    """The ADR of one list, given the position at which each result's group begins in the truth."""
    positions = np.arange(len(group_starts))
    # A result counts from the position where it has both been given and become relevant.
    counts_from = np.bincount(np.maximum(positions, group_starts))[: len(positions)]
    return float(np.mean(np.cumsum(counts_from) / (positions + 1)))


@kernel
def _weighted_ranks(groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = np.empty(groups.shape)
    for row in range(len(groups)):
        sizes = np.zeros(groups[row].max() + 1)
        for column in range(len(weights)):
            sizes[groups[row, column]] += weights[column]
        middles = np.cumsum(sizes) - (sizes + sizes.sum()) / 2
        for column in range(len(weights)):
            centred[row, column] = middles[groups[row, column]]
    return centred


@kernel
def _correlations(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> tuple[float, int]:
    """The sum of the rows' coefficients, and how many rows have one."""
    total, rows = 0.0, 0
    for row in range(len(first)):
        shared = first_spread = second_spread = 0.0
        for column in range(len(weights)):
            ours, theirs = first[row, column], second[row, column]
            shared += weights[column] * ours * theirs
            first_spread += weights[column] * ours * ours
            second_spread += weights[column] * theirs * theirs
        if min(first_spread, second_spread) > _NO_SPREAD:
            total += shared / np.sqrt(first_spread * second_spread)
            rows += 1
    return total, rows
