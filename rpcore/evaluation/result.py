"""A classifier's held-out predictions, and the measures that follow from them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_curve

from rpcore.data.classes import natural_order
from rpcore.ensemble.threshold import Threshold
from rpcore.evaluation import verdict
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.fitting import share_columns
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.uncertainty import (
    TAIL,
    Interval,
    auc_interval,
    effective_size,
    goes_with_within_classes,
    rate_interval,
    skill_p_value,
)
from rpcore.evaluation.working_point import WorkingPoint

MEASURES = "error", "majority_error", "balanced_error", "sensitivity", "specificity", "auc"
SUBJECTS_TO_A_BIN = 12


def confusion_table(truth: np.ndarray, predicted: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    """Count the predictions, with true classes in rows and predicted ones in columns."""
    k, order = len(classes), natural_order(classes)
    counts = np.bincount(truth.astype(int) * k + predicted, minlength=k * k).reshape(k, k)
    axes = (pd.Index(classes, name=name) for name in ("true", "predicted"))
    return pd.DataFrame(counts, *axes).iloc[order, order]


def _mean(values: np.ndarray | list[float]) -> float:
    """Average some values, or give NaN for none: a second cohort may lack a class."""
    return float(np.mean(values)) if len(values) else np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How a classifier did on rows that it had not seen. `evaluate` and `Analysis` return it.

    Start with `verdict`, `error` and `interval`. Sensitivity, specificity and AUC are for the
    `positive` class or, where there is none, means over the classes. Every interval is at 95%.

    Attributes:
        holdout: the table and its splits.
        folds: each split's votes.
        label: the name of the column of classes.
        baseline: the same for a classifier that knows only the batches.
        shuffled_errors: the errors under shuffled labels, if they were asked for.
        row_wise_error: where rows depend on each other, the judged error if they are parted.
        fixed_threshold: the one that an earlier release gave the model, in an opened project.
    """

    holdout: Holdout
    folds: list[FoldVotes]
    working_point: WorkingPoint = field(default_factory=WorkingPoint)
    label: str | None = None
    baseline: "Evaluation | None" = None
    shuffled_errors: np.ndarray | None = None
    row_wise_error: float | None = None
    fixed_threshold: Threshold | None = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"

    @property
    def classes(self) -> np.ndarray:
        return self.holdout.data.classes

    @property
    def positive(self) -> object:
        """The class that sensitivity is about, or None."""
        position = self.working_point.positive
        return None if position is None else self.classes.tolist()[position]

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([fold.predicted for fold in self.folds])

    @cached_property
    def shares(self) -> np.ndarray:
        return np.vstack([fold.shares for fold in self.folds])

    @cached_property
    def truth(self) -> np.ndarray:
        return self.holdout.data.y[self.holdout.held_out]

    @cached_property
    def subjects(self) -> np.ndarray:
        return self.holdout.data.subjects[self.holdout.held_out]

    @cached_property
    def repeats(self) -> float:
        """How often each row was held out."""
        return len(self.truth) / len(np.unique(self.holdout.held_out))

    @property
    def model_threshold(self) -> Threshold | None:
        """The threshold for new samples, or None for the classifier's own.

        It is the median of the folds' thresholds, so that the quoted figures describe the model.
        """
        if self.working_point.rule == "error" or self.fixed_threshold is not None:
            return self.fixed_threshold
        return np.median([fold.threshold for fold in self.folds], axis=0)

    @property
    def mistakes(self) -> np.ndarray:
        return self.predicted != self.truth

    @property
    def error(self) -> float:
        return float(self.mistakes.mean())

    @property
    def interval(self) -> Interval:
        """Clopper and Pearson's interval for the error."""
        return rate_interval(self.error, effective_size(self.subjects))

    @property
    def majority_error(self) -> float:
        """The error of always predicting the largest class."""
        return self.holdout.majority_error

    @cached_property
    def balancing_weights(self) -> np.ndarray:
        """The held-out rows' weights that count each class equally. They sum to 1."""
        return 1 / np.bincount(self.truth)[self.truth] / len(np.unique(self.truth))

    @property
    def balanced_error(self) -> float:
        return float(np.clip(self.balancing_weights @ self.mistakes, 0, 1))

    @property
    def confusion(self) -> pd.DataFrame:
        """The confusion matrix, with true classes in rows, as a mean over the repeats."""
        return confusion_table(self.truth, self.predicted, self.classes) / self.repeats

    @property
    def _detected(self) -> list[int]:
        position = self.working_point.positive
        return np.unique(self.truth).tolist() if position is None else [position]

    @property
    def sensitivity(self) -> float:
        return _mean([_mean(self.predicted[self.truth == r] == r) for r in self._detected])

    @property
    def specificity(self) -> float:
        return _mean([_mean(self.predicted[self.truth != r] != r) for r in self._detected])

    @cached_property
    def auc(self) -> float:
        """The area under the ROC curve, from the Mann–Whitney statistic."""

        def area(r: int) -> float:
            ranks = stats.rankdata(self.shares[:, r])[self.truth == r]
            rest = len(self.truth) - len(ranks)
            return (_mean(ranks) - (len(ranks) + 1) / 2) / rest if rest else np.nan

        return _mean([area(r) for r in self._detected])

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """The intervals of "error", "balanced_error", "sensitivity", "specificity" and "auc"."""
        found = rest = balanced = effective_size(self.subjects, self.balancing_weights)
        sides = found / len(self._detected), found * (1 - 1 / len(self._detected))
        if (position := self.working_point.positive) is not None:
            is_positive = self.truth == position
            found = effective_size(self.subjects[is_positive])
            rest = effective_size(self.subjects[~is_positive])
            sides = found, rest
        low, high = auc_interval(self.auc, *sides, not self.holdout.is_fresh)
        # On a few subjects the test of skill is sharper, and rules out what the interval cannot.
        is_open = low < 0.5 < self.auc and not self.pair_accuracy
        if is_open and self.skill_of(self.shares, adjusted=False) <= TAIL:
            low = 0.5
        return {
            "error": self.interval,
            "balanced_error": rate_interval(self.balanced_error, balanced),
            "sensitivity": rate_interval(self.sensitivity, found),
            "specificity": rate_interval(self.specificity, rest),
            "auc": (low, high),
        }

    @property
    def summary(self) -> dict[str, float]:
        """The measures, led by the error that the result is judged by."""
        plain, by_class = MEASURES[:2], MEASURES[2:]
        order = by_class + plain if self.is_judged_balanced else MEASURES
        return {name: getattr(self, name) for name in order}

    def predictive_values(self, prevalence: float) -> tuple[float, float]:
        """Return the positive and the negative predictive value at this prevalence."""
        if self.positive is None or not 0 < prevalence < 1:
            raise ValueError("Predictive values need a positive class, and a prevalence in (0, 1).")
        hits, cleared = prevalence * self.sensitivity, (1 - prevalence) * self.specificity
        calls = hits + (1 - prevalence - cleared), cleared + (prevalence - hits)
        positive, negative = (
            right / made if made > 1e-12 else np.nan
            for right, made in zip((hits, cleared), calls, strict=True)
        )
        return positive, negative

    @property
    def roc(self) -> pd.DataFrame:
        """The points of the ROC curve of each class that is detected."""
        curves = []
        for r in self._detected if not np.isnan(self.auc) else ():
            false, true, _ = roc_curve(self.truth == r, self.shares[:, r])
            curve = {"class": self.classes[r], "false positive rate": false, "sensitivity": true}
            curves.append(pd.DataFrame(curve))
        return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame({"class": []})

    @property
    def calibration(self) -> pd.DataFrame:
        """The calibration curve of the positive class or, without one, of the likeliest."""
        position, rows = self.working_point.positive, np.arange(len(self.truth))
        claimed = self.shares.argmax(axis=1) if position is None else position
        shares, is_right = self.shares[rows, claimed], self.truth == claimed
        n_bins = int(np.clip(effective_size(self.subjects) // SUBJECTS_TO_A_BIN, 2, 10))
        bins = (stats.rankdata(shares, "min") - 1) * n_bins // len(shares)
        table = []
        for part in (bins == each for each in np.unique(bins)):
            rate = is_right[part].mean()
            size = min(effective_size(self.subjects[part]), part.sum() / self.repeats)
            table.append([shares[part].mean(), rate, *rate_interval(rate, size)])
        return pd.DataFrame(
            table, columns=["vote share", "observed", "interval low", "interval high"]
        )

    @cached_property
    def votes(self) -> pd.DataFrame:
        """Each sample's class, commonest prediction, share of wrong ones, and mean shares."""
        data, rows = self.holdout.data, self.holdout.held_out
        shares = pd.DataFrame(self.shares).groupby(rows).mean()
        chosen = pd.DataFrame(np.eye(len(self.classes))[self.predicted]).groupby(rows).mean()
        table = shares.set_axis(share_columns(self.classes), axis=1)
        table.insert(0, "class", self.classes[data.y[shares.index]])
        table.insert(1, "predicted", self.classes[(chosen + shares * 1e-3).idxmax(axis=1)])
        table.insert(2, "misclassified", pd.Series(self.mistakes).groupby(rows).mean())
        return table.set_axis(data.samples[shares.index].rename("sample"))

    @property
    def misclassified(self) -> pd.DataFrame:
        """The rows of `votes` that were ever wrong, by the vote against their own class."""
        table = self.votes
        shares = table[share_columns(self.classes)].to_numpy()
        is_own = table["class"].to_numpy()[:, None] == self.classes
        against = np.where(is_own, 0, shares).max(axis=1) - shares[is_own]
        return table.iloc[np.argsort(-against, kind="stable")].query("misclassified > 0")

    @cached_property
    def follows_size_factors(self) -> bool:
        """Whether the votes go with the samples' size factors even within a class.

        Then normalising has left a trace, such as more noise in weak samples, and the test of
        skill must allow for the size factors. Otherwise that would only cost power.
        """
        if (sizes := self.holdout.size_factors) is None:
            return False
        scores = self.shares @ pd.Series(sizes).groupby(self.holdout.data.y).mean().to_numpy()
        sizes = sizes[self.holdout.held_out]
        return goes_with_within_classes(scores, sizes, self.truth, self.subjects)

    def skill_of(self, shares: np.ndarray, *, adjusted: bool = True) -> float:
        """Return the p-value of the test of skill, for these shares of the held-out rows."""
        covariates, rows = self.holdout.covariates, self.holdout.held_out
        known = covariates.matrix[rows] if covariates and adjusted else np.zeros((len(rows), 0))
        if adjusted and self.follows_size_factors:
            known = np.c_[known, np.asarray(self.holdout.size_factors)[rows]]
        return skill_p_value(shares, self.truth, self.subjects, known, not self.holdout.is_fresh)

    @cached_property
    def p_value(self) -> float:
        """The one-sided p-value for the classes being told apart, given covariates and depth."""
        return self.skill_of(self.shares)

    @property
    def has_skill(self) -> bool:
        """Whether the variables tell the classes apart: `p_value` is at most 0.025."""
        return self.p_value <= TAIL

    @cached_property
    def pair_accuracy(self) -> tuple[float, int] | None:
        """How often a subject's rows of the two classes are put in the right order; of how many."""
        if len(self.classes) != 2:
            return None
        cells = pd.Series(self.shares[:, 1]).groupby([self.subjects, self.truth]).mean()
        gaps = cells.unstack().reindex(columns=[0, 1]).dropna().diff(axis=1)[1].round(12)
        if 4 * len(gaps) <= len(cells):
            return None
        return float((np.sign(gaps).mean() + 1) / 2), len(gaps)

    @property
    def shuffled_p_value(self) -> float | None:
        """How often shuffled labels did as well, if that was asked for."""
        if self.shuffled_errors is None:
            return None
        as_good = np.sum(self.shuffled_errors <= self.judged_error + 1e-12)
        return float((1 + as_good) / (1 + len(self.shuffled_errors)))

    @property
    def is_judged_balanced(self) -> bool:
        """A working point that does not aim at the plain error cannot be judged by it."""
        return self.working_point.is_balanced

    @property
    def judged_measure(self) -> str:
        """The key, in `summary` and `intervals`, of the error that this result is judged by."""
        return "balanced_error" if self.is_judged_balanced else "error"

    @property
    def judged_name(self) -> str:
        return self.judged_measure.replace("_", " ")

    @property
    def judged_error(self) -> float:
        return getattr(self, self.judged_measure)

    @property
    def judged_interval(self) -> Interval:
        return self.intervals[self.judged_measure]

    @property
    def guessing_error(self) -> float:
        """The judged error of always predicting the largest class."""
        return 1 - 1 / len(self.classes) if self.is_judged_balanced else self.majority_error

    @cached_property
    def headline(self) -> str:
        """The verdict's first sentence: whether the classes can be told apart."""
        return verdict.headline(self)

    @property
    def warning(self) -> str | None:
        """The headline, where it is a bad one. Whatever shows the model's output opens with it."""
        return verdict.warning_in(self.headline)

    @cached_property
    def details(self) -> str:
        """The rest of the verdict: how well."""
        return verdict.details(self)

    @property
    def verdict(self) -> str:
        return f"{self.headline} {self.details}"

    @property
    def shuffle_verdict(self) -> str | None:
        return verdict.shuffle_verdict(self)

    def methods_sentence(self) -> str:
        """Say how the errors were measured, for the methods of a paper."""
        return verdict.methods_sentence(self)
