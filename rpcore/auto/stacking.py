"""Weigh Auto's members by their out-of-fold votes: logistic regression with weights ≥ 0."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

RIDGE = 2.5  # shares the weight among members that do equally well
LASSO = 0.09  # times √subjects: a member gets no weight until it does better than luck would
OFFSET_RIDGE = 20.0  # with more than two classes: a few rows cannot set many intercepts
SMALLEST_SPREAD = 0.06  # ÷ classes
LEAST_SHARES = {200: 0.02, 2000: 0.06}
"""By the number of subjects. A smaller share of the weight does not pay for its time and room."""
LEAST_GAIN = 2.5
"""In penalised log likelihood over guessing. Weights that gain less are not used.

Members that vote on one fold were trained on the others, so their luck is shared between folds.
Weights fitted to such luck would make pure noise look up to five points better than guessing.
"""
CAUTIOUS_WEIGHT = 0.6  # at least, is then shared equally; it moves a probability by about 0.1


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
    n_members, n, n_classes = votes.votes.shape
    means = votes.votes.mean(axis=1, keepdims=True)
    spreads = np.sqrt(((votes.votes - means) ** 2).mean(axis=(1, 2)))
    spreads = 2 * spreads.clip(SMALLEST_SPREAD / n_classes)
    features = ((votes.votes - means) / spreads[:, None, None]).reshape(n_members, -1)
    # A subject's rows and repeats together are one subject's worth of evidence.
    n_subjects = len(np.unique(votes.subjects))
    worth, lasso = n_subjects / n, LASSO * np.sqrt(n_subjects)
    targets = np.eye(n_classes)[votes.y]
    log_priors = np.log(targets.sum(axis=0) * worth + 0.5)
    log_priors -= log_priors.mean()
    # The intercepts are the log priors, plus a multiple of them, plus an offset for each class.
    shifts = np.vstack([log_priors, np.eye(n_classes)])
    offset_ridge = OFFSET_RIDGE if n_classes > 2 else 0.01
    ridges = np.r_[np.full(n_members, RIDGE), 1, np.full(n_classes, offset_ridge)]
    lassos = np.r_[np.full(n_members, lasso), np.zeros(n_classes + 1)]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (point[:n_members] @ features).reshape(n, -1) + point[n_members:] @ shifts
        logs = log_softmax(scores + log_priors, axis=1)
        residuals = (np.exp(logs) - targets) * worth
        gradient = np.r_[features @ residuals.ravel(), shifts @ residuals.sum(axis=0)]
        penalty = point @ (ridges / 2 * point + lassos)
        return penalty - worth * np.vdot(logs, targets), gradient + ridges * point + lassos

    point = np.zeros(len(ridges))
    bounds: list[tuple[Any, Any]] = [(0, None)] * n_members + [(None, None)] * (n_classes + 1)
    best = minimize(loss, point, jac=True, method="L-BFGS-B", bounds=bounds)
    least = np.interp(n_subjects, list(LEAST_SHARES), list(LEAST_SHARES.values()))
    is_slight = best.x[:n_members] < min(least * best.x[:n_members].sum(), best.x[:n_members].max())
    if best.x[:n_members][is_slight].any():
        for member in np.flatnonzero(is_slight):
            bounds[member] = 0, 0
        best = minimize(loss, best.x, jac=True, method="L-BFGS-B", bounds=bounds)
    if loss(point)[0] - best.fun >= LEAST_GAIN and best.x[:n_members].any():
        point = best.x
    else:
        # Keeping the total keeps the probabilities on one scale, on both sides of `LEAST_GAIN`.
        point[:n_members] = max(best.x[:n_members].sum(), CAUTIOUS_WEIGHT) / n_members
    weights, slopes = point[:n_members], point[:n_members] / spreads
    return Stack(slopes, log_priors + point[n_members:] @ shifts - slopes @ means[:, 0]), weights
