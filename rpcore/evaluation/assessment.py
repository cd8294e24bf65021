"""From an estimator to its Evaluation, with the baseline and the shuffles that judge it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from rpcore.data.classes import positive_class
from rpcore.data.labelled import Seed, labelled, seed_from
from rpcore.evaluation.cross_validation import FoldVotes, cross_validate
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.parallel import Progress, run_tasks

BASELINE_C = 10.0  # of the logistic regression: enough shrinkage for a batch of one class


def vote(
    estimator: BaseEstimator,
    holdout: Holdout,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    early: Callable[[list[FoldVotes]], object] | None = None,
) -> list[FoldVotes]:
    """Cross-validate. `early` is given the votes so far after each round but the last."""
    for folds in cross_validate(estimator, holdout, n_jobs, progress):
        if early and len(folds) < len(holdout.splits):
            early(folds)
    return folds


def judge(
    holdout: Holdout, folds: list[FoldVotes], point: WorkingPoint, label: str | None = None
) -> Evaluation:
    """Evaluate the rounds that `folds` covers, at a working point."""
    holdout = holdout.first_rounds(len(folds) // holdout.round_size)
    return Evaluation(holdout, point.apply(holdout, folds), point, label)


def with_baseline(result: Evaluation) -> Evaluation:
    """Add what the batches predict alone, on the same folds."""
    holdout = result.holdout
    covariates = holdout.covariates
    if not covariates or not covariates.are_batches or not (known := covariates.matrix).size:
        return result
    holdout = holdout.with_values(known)
    folds = vote(LogisticRegression(C=BASELINE_C, max_iter=1000), holdout, 1)
    return replace(result, baseline=judge(holdout, folds, result.working_point))


def _shuffled_error(
    estimator: BaseEstimator, holdout: Holdout, point: WorkingPoint, shuffle: int
) -> float:
    holdout = holdout.shuffled(shuffle).first_rounds()
    return judge(holdout, vote(estimator, holdout, 1), point).judged_error


def shuffled_errors(
    result: Evaluation,
    estimator: BaseEstimator,
    n_shuffles: int,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """Measure the error under shuffled labels. One round of folds each is conservative."""
    if n_shuffles < 1:
        raise ValueError(f"n_shuffles must be a whole number from 1, not {n_shuffles!r}.")
    task = partial(_shuffled_error, estimator, result.holdout, result.working_point)
    return np.array(run_tasks(task, range(n_shuffles), n_jobs, progress))


def evaluate(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    random_state: Seed = None,
    *,
    test: tuple[ArrayLike, ...] | None = None,
    positive: object = None,
    n_shuffles: int = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Measure any scikit-learn classifier by repeated stratified cross-validation.

    The whole estimator, which may be a Pipeline, is refitted in each fold, and gaps are filled
    there. X is used as given: `Analysis` also normalises samples and adjusts for batches.

    Args:
        X: the variables (samples, variables).
        y: each sample's class.
        groups: each sample's subject. A subject's rows, and identical rows, are never parted.
        test: a separate (X, y) or (X, y, groups) to hold out, in place of cross-validation.
        positive: the class that sensitivity is for. Of two, it is by default the one that is not
            named like a control, or else the rarer.
        n_shuffles: how many times to repeat the evaluation with shuffled labels.
        n_jobs: threads, or -1 for all. They never change the result.

    Example:
        >>> wine = load_example("wine")
        >>> evaluate(AutoRPClassifier(), wine.X, wine.y, random_state=0).has_skill
        True
    """
    seed = seed_from(random_state)
    if test is None:
        holdout = Holdout.cross_validation(labelled(X, y, groups), seed)
    else:
        holdout = Holdout.with_test_set((X, y, groups), test, seed)
    data = holdout.data
    known = data.y[: len(np.asarray(y))]  # a test set's classes have no say
    point = WorkingPoint(positive=positive_class(data.classes, known, positive))
    label = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else None
    result = judge(holdout, vote(estimator, holdout, n_jobs), point, label)
    errors = shuffled_errors(result, estimator, n_shuffles, n_jobs) if n_shuffles else None
    return replace(result, shuffled_errors=errors)
