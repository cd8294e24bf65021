"""Weighs Auto's members by their out-of-fold votes: stacking (Wolpert, 1992; Breiman, 1996).

The stack is a logistic regression with non-negative weights, and ridge and lasso penalties.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import log_softmax, softmax

from rpcore.data.resampling import Split, subjects_per_class
from rpcore.parallel import serial_blas

FEWEST_SUBJECTS_TO_STACK, FEWEST_IN_A_CLASS = 16, 4
FALLBACK_REASON = f"under {FEWEST_SUBJECTS_TO_STACK}, or no two classes of {FEWEST_IN_A_CLASS}"
N_FALLBACK_MEMBERS = 3  # with fewer subjects, the first so many members share the weight equally
FALLBACK_SLOPE = 2.0  # a unanimous vote of two classes then counts as 88% sure
STACK_PENALTY = 2.5  # shares the weight among members that do equally well
LASSO = 0.09  # times √subjects: a member gets no weight until it does better than luck would
OFFSET_RIDGE = 20.0  # with more than two classes: a few rows cannot set many intercepts
SMALLEST_SPREAD = 0.06  # ÷ classes
LEAST_SHARES = (200, 2000), (0.02, 0.06)
"""Numbers of subjects, and the shares of the weight below which a member is not worth its time."""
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

    @classmethod
    def of(
        cls, each: list[np.ndarray], splits: list[Split], y: np.ndarray, subjects: np.ndarray
    ) -> Self:
        """Join each split's votes. `y` and `subjects` are those of the whole table."""
        rows = np.concatenate([test for _, test in splits])
        fold = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
        return cls(np.concatenate(each, axis=1), y[rows], subjects[rows], fold)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.votes[:, rows], self.y[rows], self.subjects[rows], self.fold[rows])


def are_too_few(y: np.ndarray, subjects: np.ndarray) -> bool:
    """Say whether there are too few subjects to learn the members' weights from."""
    n_large_classes = (subjects_per_class(y, subjects) >= FEWEST_IN_A_CLASS).sum()
    return bool(len(np.unique(subjects)) < FEWEST_SUBJECTS_TO_STACK or n_large_classes < 2)


@dataclass(frozen=True, eq=False)
class Stack:
    """A multinomial logistic regression in which each member has one slope for all classes."""

    slopes: np.ndarray  # (members,)
    intercepts: np.ndarray  # (classes,)

    def probabilities(self, shares: np.ndarray) -> np.ndarray:
        """Combine the members' vote shares (members, rows, classes)."""
        return softmax(np.tensordot(self.slopes, shares, 1) + self.intercepts, axis=1)


def fit_stack(votes: OutOfFoldVotes, is_fallback: bool, least_share: float = 0) -> tuple:
    """Fit the stack, and give each member's weight per standard deviation of its shares.

    A member is dropped if it has less than `least_share` of the weight, or than `LEAST_SHARES`
    says, unless it has half as much as the heaviest.
    """
    n_members, n, n_classes = votes.votes.shape
    if is_fallback:
        weights = (np.arange(n_members) < N_FALLBACK_MEMBERS) / N_FALLBACK_MEMBERS
        return Stack(FALLBACK_SLOPE * weights, np.zeros(n_classes)), weights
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
    ridges = np.r_[np.full(n_members, STACK_PENALTY), 1, np.full(n_classes, offset_ridge)]
    lassos = np.r_[np.full(n_members, lasso), np.zeros(n_classes + 1)]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (point[:n_members] @ features).reshape(n, -1) + point[n_members:] @ shifts
        logs = log_softmax(scores + log_priors, axis=1)
        residuals = (np.exp(logs) - targets) * worth
        gradient = np.r_[features @ residuals.ravel(), shifts @ residuals.sum(axis=0)]
        penalty = point @ (ridges / 2 * point + lassos)
        return penalty - worth * np.vdot(logs, targets), gradient + ridges * point + lassos

    def minimum(start: np.ndarray, is_dropped: np.ndarray) -> OptimizeResult:
        bounds = [(0, 0 if out else None) for out in is_dropped] + [(None, None)] * len(shifts)
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)

    point = np.zeros(len(ridges))
    best = minimum(point, np.zeros(n_members, bool))
    least, weights = max(np.interp(n_subjects, *LEAST_SHARES), least_share), best.x[:n_members]
    is_slight = weights < min(least * weights.sum(), weights.max() / 2)
    if weights[is_slight].any():
        best = minimum(best.x, is_slight)
    if loss(point)[0] - best.fun >= LEAST_GAIN and best.x[:n_members].any():
        point = best.x
    else:
        # Keeping the total keeps the probabilities on one scale, on both sides of `LEAST_GAIN`.
        point[:n_members] = max(best.x[:n_members].sum(), CAUTIOUS_WEIGHT) / n_members
    weights, slopes = point[:n_members], point[:n_members] / spreads
    return Stack(slopes, log_priors + point[n_members:] @ shifts - slopes @ means[:, 0]), weights


def cross_validate_stack(votes: OutOfFoldVotes) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's mask, and all rows' probabilities from a stack fitted without that fold."""
    is_fallback = are_too_few(votes.y, votes.subjects)
    for is_held_out in np.unique(votes.fold)[:, None] == votes.fold:
        with serial_blas():
            shares = fit_stack(votes.take(~is_held_out), is_fallback)[0].probabilities(votes.votes)
        yield is_held_out, shares
