"""Weigh several ensembles by their out-of-fold votes: logistic regression with weights ≥ 0."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

RIDGE = 1.5  # shares the weight among members that do equally well
LASSO = 0.06  # times √rows: a member gets no weight until it does better than luck would
SMALLEST_SPREAD = 0.03


@dataclass(frozen=True, eq=False)
class OutOfFoldVotes:
    """The members' votes on held-out rows. A row appears once for each repeat of the folds."""

    votes: np.ndarray  # (members, held-out rows, classes)
    y: np.ndarray  # each held-out row's class, as 0, 1, …
    subjects: np.ndarray
    fold: np.ndarray  # the number of the split that held the row out

    def take(self, rows: np.ndarray) -> "OutOfFoldVotes":
        return OutOfFoldVotes(
            self.votes[:, rows], self.y[rows], self.subjects[rows], self.fold[rows]
        )


@dataclass(frozen=True, eq=False)
class Stack:
    slopes: np.ndarray  # (members,)
    intercepts: np.ndarray  # (classes,)

    def probabilities(self, shares: np.ndarray) -> np.ndarray:
        """From the members' vote shares (members, rows, classes)."""
        return softmax(np.tensordot(self.slopes, shares, 1) + self.intercepts, axis=1)


def fit_stack(votes: OutOfFoldVotes) -> tuple[Stack, np.ndarray]:
    """The stack, and each member's weight per standard deviation of its shares."""
    shares, y = votes.votes, votes.y
    # A subject's rows together are one subject's worth of evidence.
    row_weights = np.full(len(y), len(np.unique(votes.subjects)) / len(y))
    n_members, _, n_classes = shares.shape
    means = shares.mean(axis=1, keepdims=True)
    spreads = 2 * np.sqrt(((shares - means) ** 2).mean(axis=(1, 2))).clip(SMALLEST_SPREAD)
    features = (shares - means) / spreads[:, None, None]
    targets = np.eye(n_classes)[y]
    lasso = LASSO * np.sqrt(row_weights.sum())

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = point[:n_members], point[n_members:]
        logs = log_softmax(np.tensordot(weights, features, 1) + offsets, axis=1)
        residuals = (np.exp(logs) - targets) * row_weights[:, None]
        penalty = RIDGE / 2 * weights @ weights + lasso * weights.sum() + 0.005 * offsets @ offsets
        slopes = np.tensordot(features, residuals) + RIDGE * weights + lasso
        gradient = np.r_[slopes, residuals.sum(axis=0) + 0.01 * offsets]
        return penalty - row_weights @ (logs * targets).sum(axis=1), gradient

    bounds = [(0, None)] * n_members + [(None, None)] * n_classes
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights, slopes = best[:n_members], best[:n_members] / spreads
    return Stack(slopes, best[n_members:] - slopes @ means[:, 0]), weights
