"""How much a fitted ensemble relies on each variable. None of this is a test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse

from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.dense import RowSpan
from rpcore.ensemble.projections.sparse import Columns
from rpcore.ensemble.rows import Arrays
from rpcore.ensemble.voters import Voters
from rpcore.parallel import serial_blas

IMPORTANCE_MEASURES = {
    "default": "Best for these settings",
    "frequency": "Selection frequency (Gataric)",
    "vip": "VIP (Anderlucci et al.)",
}


def _by_winner(rows: Any, factors: np.ndarray, d: int) -> Any:
    """Scale each row of stacked projections, and add up each winner's d rows."""
    numbers = np.arange(len(factors))
    return scipy.sparse.csr_array((factors, (numbers // d, numbers))) @ rows


def use_by_winner(voters: Voters) -> Iterator[Any]:
    """Yield squared loadings (winners, variables), a group at a time. Each winner's sum to d."""
    for matrix in voters.matrices():
        squares = matrix * matrix
        yield _by_winner(squares, 1 / squares.sum(axis=1), voters.d)


def selection_frequency(voters: Voters, weights: np.ndarray | None = None) -> np.ndarray:
    """Find the share of winners that use each variable, or for dense ones its mean square."""
    weights = np.ones(len(voters)) if weights is None else weights
    parts = np.split(weights / weights.sum(), range(LANES, len(voters), LANES))
    return np.sum([part @ use for part, use in zip(parts, use_by_winner(voters), strict=True)], 0)


def _frequency_by_gain(voters: Voters) -> np.ndarray:
    """A winner's gain is how far its error is below its block's mean, and counts to the fourth.

    Where few blocks draw the right variables, the many others keep lucky ones. Those gain less.
    The result keeps the scale of the gains, so that a lucky leader stays below a true one.
    """
    errors = voters.candidate_errors
    gains = (errors.mean(axis=1) - errors.min(axis=1)).round(9)
    if not gains.any():
        return selection_frequency(voters)
    return selection_frequency(voters, gains**4) * np.average(gains, weights=gains**4)


def vip(voters: Voters, spreads: np.ndarray) -> np.ndarray:
    """Take the median over winners of a variable's summed, normalised loadings times its spread."""
    summed = []
    for matrix in voters.matrices():
        sizes = abs(matrix) * spreads
        lengths = np.sqrt((sizes * sizes).sum(axis=1))
        by_winner = _by_winner(sizes, 1 / np.where(lengths > 0, lengths, 1), voters.d)
        dense = by_winner if isinstance(by_winner, np.ndarray) else by_winner.toarray()
        summed.append(dense.astype(np.float32))
    return np.median(np.vstack(summed), axis=0, overwrite_input=True).astype(np.float64)


def _by_lane(groups: list[Arrays], name: str) -> np.ndarray:
    """Join one array of each group, with the winners along the first axis."""
    return np.dstack([group[name] for group in groups]).transpose(2, 0, 1).astype(np.float64)


def _mean_discriminant(voters: Voters, spreads: np.ndarray) -> np.ndarray:
    """Average the winners' LDA directions, per standard deviation of each variable."""
    slopes, weights = _by_lane(voters.states, "slopes"), _by_lane(voters.winners, "weights")
    directions = (weights @ (slopes - slopes.mean(axis=1, keepdims=True)).mT)[: len(voters)]
    lengths = np.linalg.norm(directions, axis=(1, 2), keepdims=True)
    mean = (directions / np.where(lengths > 0, lengths, 1)).mean(axis=0)
    if isinstance(voters.space, RowSpan):
        mean = voters.space.basis @ mean
    return np.linalg.norm(mean, axis=1) * spreads


def _loadings(voters: Voters) -> np.ndarray:
    """Set the mean squared loadings against those of unselected projections."""
    if not isinstance(voters.space, RowSpan):
        return selection_frequency(voters) / voters.sampling_bias.get("expected", 1)
    rows = np.hstack(list(_by_lane(voters.winners, "weights")[: len(voters)]))
    moments, basis = rows @ rows.T, voters.space.basis
    expected = voters.sampling_bias.get("expected", (basis**2).mean(axis=1))
    gains = ((basis @ moments) * basis).sum(axis=1) / np.trace(moments) - expected
    return gains - gains.min()


@serial_blas()
def importances(voters: Voters, spreads: np.ndarray, measure: str) -> np.ndarray:
    """Score each variable by the given measure. `spreads` are the standard deviations."""
    if measure not in IMPORTANCE_MEASURES:
        raise ValueError(
            f"measure must be one of {', '.join(IMPORTANCE_MEASURES)}, not {measure!r}."
        )
    if measure == "vip":
        return vip(voters, spreads)
    if measure == "frequency":
        return selection_frequency(voters)
    if "evidence" in voters.sampling_bias:
        # An adaptive search settles on some variables whatever the labels, and noise fills the
        # spare dimensions. Only the evidence tells them apart, so it keeps its scale.
        return selection_frequency(voters) * voters.sampling_bias["evidence"]
    if isinstance(voters.space, Columns):
        scores = _frequency_by_gain(voters)
    elif voters.base.name == "lda":
        scores = _mean_discriminant(voters, spreads)
    else:
        scores = _loadings(voters)
    scores = np.where(spreads > 0, scores, 0)
    if not scores.any():
        return np.full(len(scores), 1 / len(scores))
    return scores if isinstance(voters.space, Columns) else scores / scores.sum()
