"""Test whether the variables add to what is known without them, such as age and sex."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, stats
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.linear_model import Ridge

from rpcore.data.words import quoted
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.uncertainty import TAIL, Interval
from rpcore.panel.search import as_votes
from rpcore.preparation.missing import AcceptsMissing

LEAST_SHARE, LARGEST_WEIGHT = 0.005, 2


class BeyondBaseline(TransformerMixin, AcceptsMissing):
    """Prepare the variables, and subtract their regression on the last `n_known` columns."""

    def __init__(self, preparation: BaseEstimator, n_known: int) -> None:
        self.preparation = preparation
        self.n_known = n_known

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, known = np.hsplit(np.asarray(X), [-self.n_known])
        self.preparation_ = clone(self.preparation)
        self.regression_ = Ridge().fit(known, self.preparation_.fit_transform(values, y))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        values, known = np.hsplit(np.asarray(X), [-self.n_known])
        fitted = self.regression_.predict(known).reshape(len(known), -1)
        return np.asarray(self.preparation_.transform(values)) - fitted


def stacked(baseline: Evaluation, beyond: Evaluation) -> list[FoldVotes]:
    """Add the variables' held-out log-odds to the baseline's, with a weight of at least 0.

    This is pre-validation (Tibshirani and Efron, 2002). However many the variables are, they enter
    as one score, whose weight comes from the other folds of the round.
    """
    holdout, y, size = baseline.holdout, baseline.truth, baseline.holdout.round_size
    offsets = np.log(baseline.shares.clip(1e-12))
    scores = np.log(beyond.shares.clip(LEAST_SHARE) / (np.bincount(y) / len(y)))
    fold_of = np.repeat(np.arange(len(holdout.splits)), [len(test) for _, test in holdout.splits])

    def loss(weight: float, rows: np.ndarray) -> float:
        logs = log_softmax(offsets[rows] + weight * scores[rows], axis=1)
        return -np.take_along_axis(logs, y[rows, None], axis=1).sum()

    def votes(fold: int) -> FoldVotes:
        rows, in_round = fold_of == fold, fold_of // size == fold // size
        best = optimize.minimize_scalar(loss, bounds=(0, LARGEST_WEIGHT), args=(in_round & ~rows,))
        return as_votes(softmax(offsets[rows] + round(best.x, 3) * scores[rows], axis=1))

    return [votes(fold) for fold in range(len(holdout.splits))]


def _auc_influences(result: Evaluation) -> np.ndarray:
    """Find each subject's influence on the AUC, from its rows' placements (DeLong et al., 1988)."""
    position, total = result.working_point.positive, np.zeros(len(result.truth))
    detected = range(len(result.classes)) if position is None else [position]
    for r in detected:
        inside, shares = result.truth == r, pd.Series(result.shares[:, r])
        others_below = (shares.rank() - shares.groupby(inside).rank()).to_numpy()
        placements = others_below * np.where(inside, 1, -1) / (inside.sum() * (~inside).sum())
        total += placements - pd.Series(placements).groupby(inside).transform("mean").to_numpy()
    return np.bincount(result.subjects, total) / len(detected)


@dataclass(frozen=True, eq=False, repr=False)
class AddedValue:
    """What `Analysis.added_value` returns. Both evaluations are on the analysis's own folds.

    Attributes:
        names: of the baseline's columns.
        baseline: those columns alone.
        combined: those columns with the variables.
    """

    names: list[str]
    baseline: Evaluation
    combined: Evaluation

    def __repr__(self) -> str:
        return f"<AddedValue: {self.answer}>"

    @property
    def aucs(self) -> tuple[float, float]:
        """The AUC without and with the variables, but at least ½.

        Cross-validation puts a useless model below ½, and undoing that is no gain.
        """
        return max(self.baseline.auc, 0.5), max(self.combined.auc, 0.5)

    @property
    def auc_gain(self) -> float:
        return self.aucs[1] - self.aucs[0]

    @cached_property
    def interval(self) -> Interval:
        """The 95% interval for the gain. It counts a subject once (Obuchowski, 1997)."""
        parts = _auc_influences(self.combined) - _auc_influences(self.baseline)
        margin = float(stats.t.isf(TAIL, max(len(parts) - 2, 1)) * np.linalg.norm(parts))
        low, high = self.auc_gain - margin, min(self.auc_gain + margin, 0.5)
        # A few subjects can be put in perfect order by luck, and then leave no variance to see.
        return low if self.combined.has_skill else min(low, 0), high

    @property
    def adds(self) -> bool:
        """Whether the interval, as it is printed, lies above 0."""
        return round(self.interval[0], 3) > 0

    @property
    def answer(self) -> str:
        """Whether the variables add, with the AUCs and errors that show it."""
        before, after, name = self.baseline, self.combined, self.baseline.judged_name
        gain, low, high = (f"{x:z.3f}".replace("-", "−") for x in (self.auc_gain, *self.interval))
        verb = "add" if self.adds else "are not shown to add"
        without, both = (f"{auc:.3f}" if auc > 0.5 else "that of guessing" for auc in self.aucs)
        return (
            f"The variables {verb} to {quoted(self.names)}. The AUC is {without} without them and "
            f"{both} with them, a change of {gain} (95% interval {low} to {high}). The {name} is "
            f"{before.judged_error:.1%} without them and {after.judged_error:.1%} with them."
        )

    def methods_sentence(self) -> str:
        """Say how the gain was measured, for the methods of a paper."""
        return (
            f"The baseline model of {quoted(self.names)} averaged logistic regression and Auto. "
            "The variables, adjusted for it in each training fold, were added as one pre-validated "
            "score (Tibshirani and Efron, 2002). An AUC below 0.5 counted as 0.5, and the gain's "
            "interval counted each subject once (DeLong et al., 1988)."
        )

    @property
    def roc(self) -> pd.DataFrame:
        """The ROC curves of both models."""
        curves = {"Baseline": self.baseline.roc, "With the variables": self.combined.roc}
        return pd.concat(curves, names=["model"]).droplevel(1)
