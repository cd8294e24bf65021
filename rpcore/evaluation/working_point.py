"""Where to cut the vote, when the two kinds of mistake do not matter equally."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rpcore.ensemble.threshold import (
    TIE_MARGIN,
    Threshold,
    best_threshold,
    decide,
    mistake_weights,
    objective,
)
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.holdout import Holdout

RARE_SHARE = 0.25  # below it, the fewest mistakes are often made by never finding the class


def _steady_cut(shares: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Take the middle of the cuts that are about as good as the best, which is noisy."""
    values = np.unique(np.r_[0, shares, 1])
    cuts = (values[:-1] + values[1:]) / 2
    costs = objective(shares, y == 1, weights, cuts).clip(0, 1)
    noise = np.sqrt(costs.min() * (1 - costs.min()) * (weights**2).sum()) / 2
    support = np.cumsum(np.exp((costs.min() - costs) / max(noise, TIE_MARGIN)))
    return float(cuts[np.searchsorted(support, support[-1] / 2)])


@dataclass(frozen=True)
class WorkingPoint:
    """A rule for the threshold.

    Attributes:
        rule: "error" makes the fewest mistakes; "balanced" counts each class equally; "costs"
            takes `value` as each class's cost of being missed; "sensitivity" finds that share of
            the positive class; "threshold" calls it from that vote share on.
        positive: the position of the class to detect, if there is one.
        is_plain: a fixed threshold is judged by the plain error.
    """

    rule: Literal["error", "balanced", "costs", "sensitivity", "threshold"] = "error"
    value: float | tuple[float, ...] = 0.0
    positive: int | None = None
    is_plain: bool = False

    @property
    def is_balanced(self) -> bool:
        """Whether the result is judged by the balanced error."""
        return self.rule != "error" and not self.is_plain

    def weights(self, y: np.ndarray, n_classes: int) -> np.ndarray:
        """Return what misclassifying each row costs. The weights sum to 1."""
        priors = np.ones(n_classes) if self.rule == "balanced" else None
        costs = self.value if self.rule == "costs" else None
        return mistake_weights(y, n_classes, priors, costs)

    def choose(self, shares: np.ndarray, y: np.ndarray) -> Threshold:
        """Choose the threshold from the shares of rows that the classifier did not train on."""
        k = shares.shape[1]
        if self.rule in ("sensitivity", "threshold"):
            assert self.positive is not None and not isinstance(self.value, tuple)  # noqa: PT018
            cut = self.value
            if self.rule == "sensitivity":
                cut = self._cut_for_sensitivity(shares[y == self.positive], self.value)
            return threshold_from_cut(cut, self.positive, k)
        if k == 2:
            return _steady_cut(shares[:, 1], y, self.weights(y, k))
        return best_threshold(shares, y, self.weights(y, k))

    def _cut_for_sensitivity(self, shares: np.ndarray, wanted: float) -> float:
        """Find the cut that this share of new cases will reach.

        A new case falls below the j-th lowest of m known ones with chance j / (m + 1).
        """
        own = shares[:, self.positive]
        own = np.sort(own / (own + np.delete(shares, self.positive or 0, axis=1).max(axis=1)))
        # Between two of them, so that the aim does not depend on how many cases there are.
        return float(np.quantile(own, 1 - wanted, method="weibull")) if len(own) else 0.0

    def apply(self, holdout: Holdout, folds: list[FoldVotes]) -> list[FoldVotes]:
        """Set each split's threshold from the other folds of its round, never from its own rows."""
        if self.rule == "error":
            return folds
        moved, size = [], holdout.round_size
        for number, fold in enumerate(folds):
            shares, y = fold.training_shares, fold.training_classes
            if size > 1:
                first = number - number % size
                others = [other for other in range(first, first + size) if other != number]
                shares = np.vstack([folds[other].shares for other in others])
                y = holdout.data.y[np.concatenate([holdout.splits[other][1] for other in others])]
            threshold = self.choose(shares, y)
            predicted = decide(fold.shares, threshold)
            fold = replace(fold, training_shares=shares, training_classes=y)
            moved.append(replace(fold, predicted=predicted, threshold=threshold))
        return moved

    def describe(self, classes: np.ndarray) -> str:
        """Say how the threshold is set, or nothing for the plain rule."""
        name = "" if self.positive is None else f"'{classes[self.positive]}'"
        if isinstance(self.value, tuple):
            costs = ", ".join(f"'{c}' {v:g}" for c, v in zip(classes, self.value, strict=True))
            return f"The threshold minimises the cost, where missing a sample costs: {costs}."
        kinds = "the two kinds of mistake" if len(classes) == 2 else "the mistakes in each class"
        return {
            "error": "",
            "balanced": f"The threshold balances {kinds}, so that a rare class is not overlooked.",
            "sensitivity": f"The threshold aims to find {100 * self.value:.4g}% of {name}.",
            "threshold": f"The threshold for {name} is fixed at {self.value:.3g}. If that was "
            "picked by the held-out results, they flatter it.",
        }[self.rule]


def threshold_from_cut(cut: float, positive: int, n_classes: int) -> Threshold:
    """Make the threshold that calls `positive` from a share of `cut` against its best rival."""
    if n_classes == 2:
        return cut if positive == 1 else 1 - cut + TIE_MARGIN
    cut = float(np.clip(cut - TIE_MARGIN, TIE_MARGIN, 1))
    weights = np.where(np.arange(n_classes) == positive, 1 - cut, cut)
    return weights / weights.sum()


def cut_of(threshold: Threshold, positive: int) -> float:
    """Find the share against its best rival from which `positive` is called."""
    if np.ndim(threshold) == 0:
        return float(threshold if positive == 1 else 1 - threshold)
    weights = np.asarray(threshold)
    rivals = np.delete(weights, positive).mean()
    return float(rivals / (rivals + weights[positive]))
