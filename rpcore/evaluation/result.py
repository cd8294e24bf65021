"""Held-out error, how sure it is, and what it means in words."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from rpcore.data.resampling import Split
from rpcore.evaluation.fitting import fit_rows, poll, share_columns
from rpcore.evaluation.holdout import Holdout
from rpcore.parallel import Progress, run_tasks


def _interval(rate: float, size: float, confidence: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's interval, for a number of trials that need not be whole."""
    wrong, tail = rate * size, (1 - confidence) / 2
    low = stats.beta.ppf(tail, wrong, size - wrong + 1) if rate > 0 else 0
    high = stats.beta.ppf(1 - tail, wrong + 1, size - wrong) if rate < 1 else 1
    return float(low), float(high)


def confusion_table(truth: np.ndarray, predicted: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    """Counts, with true classes in rows and predicted ones in columns."""
    k = len(classes)
    counts = np.bincount(truth.astype(int) * k + predicted, minlength=k * k).reshape(k, k)
    return pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A method's predictions for the held-out rows, split after split.

    Of two classes, the second in sorted order is the positive one.
    """

    holdout: Holdout
    predicted: np.ndarray
    shares: np.ndarray
    shuffled_errors: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"<Evaluation: {self.verdict}>"

    @property
    def classes(self) -> np.ndarray:
        return self.holdout.data.classes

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
    def mistakes(self) -> np.ndarray:
        return self.predicted != self.truth

    @property
    def error(self) -> float:
        return float(self.mistakes.mean())

    @property
    def majority_error(self) -> float:
        return self.holdout.majority_error

    def _independent_size(self, weights: np.ndarray | None = None) -> float:
        """The number of subjects, less for unequal weights (Kish). Repeats add nothing."""
        totals = np.bincount(self.subjects, weights)
        return float(totals.sum() ** 2 / (totals**2.0).sum())

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the error, which counts each subject once."""
        return _interval(self.error, self._independent_size())

    @property
    def confusion(self) -> pd.DataFrame:
        """True classes in rows. Counts are the mean over the repeats."""
        return confusion_table(self.truth, self.predicted, self.classes) / self.repeats

    @property
    def recalls(self) -> pd.Series:
        """The share of each class that is recognised."""
        return np.diag(self.confusion) / self.confusion.sum(axis=1)

    @property
    def balanced_error(self) -> float:
        return float(1 - self.recalls.mean())

    @property
    def sensitivity(self) -> float:
        """With more than two classes, the mean over the classes."""
        return float(self.recalls.iloc[1] if len(self.classes) == 2 else self.recalls.mean())

    @property
    def specificity(self) -> float:
        """With more than two classes, the mean over the classes."""
        return float(
            np.mean([np.mean(self.predicted[self.truth != r] != r) for r in self._positives])
        )

    @property
    def _positives(self) -> list[int]:
        return [1] if len(self.classes) == 2 else np.unique(self.truth).tolist()

    @property
    def auc(self) -> float:
        """With more than two classes, the mean of each against the rest."""
        areas = [roc_auc_score(self.truth == r, self.shares[:, r]) for r in self._positives]
        return float(np.mean(areas))

    @property
    def roc(self) -> pd.DataFrame:
        curves = []
        for r in self._positives:
            false, true, _ = roc_curve(self.truth == r, self.shares[:, r])
            curve = {"class": self.classes[r], "false positive rate": false, "sensitivity": true}
            curves.append(pd.DataFrame(curve))
        return pd.concat(curves, ignore_index=True)

    @property
    def votes(self) -> pd.DataFrame:
        """For each sample: its class, its commonest held-out prediction, and its mean shares."""
        data, rows = self.holdout.data, self.holdout.held_out
        shares = pd.DataFrame(self.shares).groupby(rows).mean()
        chosen = pd.DataFrame(np.eye(len(self.classes))[self.predicted]).groupby(rows).mean()
        table = shares.set_axis(share_columns(self.classes), axis=1)
        table.insert(0, "class", self.classes[data.y[shares.index]])
        table.insert(1, "predicted", self.classes[(chosen + shares * 1e-3).idxmax(axis=1)])
        return table.set_axis(data.samples[shares.index].rename("sample"))

    @property
    def shuffled_p_value(self) -> float | None:
        """How often shuffled labels did as well, if that was asked for."""
        if self.shuffled_errors is None:
            return None
        return float(
            (1 + np.sum(self.shuffled_errors <= self.error)) / (1 + len(self.shuffled_errors))
        )

    @property
    def shuffle_verdict(self) -> str | None:
        if self.shuffled_errors is None or self.shuffled_p_value is None:
            return None
        meaning = "unlikely to be luck" if self.shuffled_p_value <= 0.05 else "what luck can give"
        return (
            f"With shuffled labels the error averages {self.shuffled_errors.mean():.1%} over "
            f"{len(self.shuffled_errors)} shuffles. The real {self.error:.1%} is {meaning} "
            f"(p = {self.shuffled_p_value:.3f})."
        )

    @property
    def has_skill(self) -> bool:
        """Whether the whole interval lies below the largest-class error."""
        return self.interval[1] < self.majority_error

    @property
    def _beats_chance_when_balanced(self) -> bool:
        size = self._independent_size(1 / np.bincount(self.truth)[self.truth])
        return _interval(self.balanced_error, size, 0.99)[1] < 1 - 1 / len(self.classes)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        figures = (
            f"{self.error:.1%} error on new samples (95% interval {low:.1%} to {high:.1%}), "
            f"against {self.majority_error:.1%} for always predicting the largest class"
        )
        if self.has_skill:
            return f"Better than guessing: {figures}."
        if self._beats_chance_when_balanced:
            gain = "not clearly fewer" if self.error < self.majority_error else "no fewer"
            return f"Some signal, but {gain} mistakes than guessing: {figures}."
        if self.error < self.majority_error - 0.1:
            return f"Too few samples to tell; it may be no better than guessing: {figures}."
        return f"No better than guessing, as far as these data can show: {figures}."

    @property
    def summary(self) -> dict[str, float]:
        names = "error", "majority_error", "balanced_error", "sensitivity", "specificity", "auc"
        return {name: getattr(self, name) for name in names}


def predict_split(estimator: Any, holdout: Holdout, split: Split) -> tuple[np.ndarray, np.ndarray]:
    train, test = split
    return poll(fit_rows(estimator, holdout.data, train, holdout.seed), holdout.data.table(test))


def gather(holdout: Holdout, parts: list[tuple[np.ndarray, np.ndarray]]) -> Evaluation:
    """Join each split's predicted classes and shares."""
    predicted, shares = zip(*parts, strict=True)
    return Evaluation(holdout, np.concatenate(predicted), np.vstack(shares))


def assess(
    estimator: Any, holdout: Holdout, n_jobs: int | None = None, progress: Progress | None = None
) -> Evaluation:
    task = partial(predict_split, estimator, holdout)
    return gather(holdout, run_tasks(task, holdout.splits, n_jobs, progress))


def _shuffled_error(estimator: Any, holdout: Holdout, shuffle: int) -> float:
    return assess(estimator, holdout.shuffled(shuffle).first_round(), n_jobs=1).error


def with_shuffle_test(
    evaluation: Evaluation,
    estimator: Any,
    n_shuffles: int,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Add the errors under shuffled labels. One round of folds each is conservative."""
    task = partial(_shuffled_error, estimator, evaluation.holdout)
    errors = run_tasks(task, range(n_shuffles), n_jobs, progress)
    return replace(evaluation, shuffled_errors=np.array(errors))


def evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    random_state: Any = None,
    *,
    test: tuple[Any, Any] | None = None,
    n_shuffles: int = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Repeated stratified cross-validation of the whole estimator, which may be a Pipeline.

    A subject's rows, and identical rows, stay on one side of each split. Gaps are filled inside
    each fold.

    Args:
        test: a separate (X, y) to hold out, in place of cross-validation.
        n_shuffles: how many times to repeat the evaluation with shuffled labels.
    """
    if test is None:
        holdout = Holdout.cross_validation(X, y, groups, random_state)
    else:
        holdout = Holdout.fresh(X, y, *test, groups, random_state)
    evaluation = assess(estimator, holdout, n_jobs)
    if n_shuffles:
        return with_shuffle_test(evaluation, estimator, n_shuffles, n_jobs)
    return evaluation
