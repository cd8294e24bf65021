"""The one cross-validation loop."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.auto.classifier import AutoRPClassifier
from rpcore.auto.stacking import OutOfFoldVotes
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.threshold import Threshold, best_threshold, decide, mistake_weights, tally
from rpcore.evaluation.fitting import (
    as_last_step_sees,
    classify,
    fit_rows,
    fresh_copy,
    is_own,
    last_step,
    prepare_rows,
)
from rpcore.evaluation.holdout import Holdout
from rpcore.parallel import Progress, stream_tasks


@dataclass(frozen=True, eq=False)
class FoldVotes:
    """What a classifier made of one split's held-out rows.

    Attributes:
        predicted: positions in the classes.
        shares: vote shares or, for any other classifier, the nearest equivalent (rows, classes).
        threshold: what turned the shares into classes.
        training_shares, training_classes: what the threshold was chosen on.
        seconds: on one core, to fit and predict.
        voters: an ensemble's single votes (rows, B1), on the training and the held-out rows.
        member_votes: Auto's members' shares (members, rows, classes).
    """

    predicted: np.ndarray
    shares: np.ndarray
    threshold: Threshold
    training_shares: np.ndarray
    training_classes: np.ndarray
    seconds: float = 0.0
    voters: tuple[np.ndarray, np.ndarray] | None = None
    member_votes: np.ndarray | None = None

    def with_voters(self, count: int) -> "FoldVotes":
        """Exactly what an ensemble of B1 = `count`, with the paper's threshold, would give."""
        assert self.voters is not None
        y, k = self.training_classes, self.shares.shape[1]
        training, shares = (tally(votes[:, :count], k) for votes in self.voters)
        threshold = best_threshold(training, y, mistake_weights(y, k))
        seconds = self.seconds * count / self.voters[0].shape[1]
        voters = self.voters[0][:, :count], self.voters[1][:, :count]
        return FoldVotes(decide(shares, threshold), shares, threshold, training, y, seconds, voters)


def plurality(n_classes: int) -> Threshold:
    return 0.5 if n_classes == 2 else np.full(n_classes, 1 / n_classes)


def _ensemble_votes(ensemble: RPEnsembleClassifier, held_out: Any) -> FoldVotes:
    voters = ensemble.training_votes_, ensemble.individual_votes(held_out)
    training, shares = (tally(votes, len(ensemble.classes_)) for votes in voters)
    threshold, y = ensemble.threshold_, ensemble.training_classes_
    return FoldVotes(decide(shares, threshold), shares, threshold, training, y, voters=voters)


def vote_on_split(estimator: BaseEstimator, holdout: Holdout, number: int) -> FoldVotes:
    """Fit one split's training rows, and classify the others."""
    start, data, (train, test) = time.thread_time(), holdout.data, holdout.splits[number]
    model = fit_rows(estimator, holdout, train)
    final = last_step(model)
    if isinstance(final, RPEnsembleClassifier) and final.vote_weights == "equal":
        votes = _ensemble_votes(final, as_last_step_sees(model, data.table(test)))
    else:
        predicted, shares = classify(model, data.table(test))
        training, y = shares[:0], predicted[:0]
        if isinstance(final, AutoRPClassifier):
            training, y = final.training_shares_, final.training_classes_
        elif holdout.round_size == 1:  # no other fold can set a working point
            training, y = classify(model, data.table(train))[1], data.y[train]
        votes = FoldVotes(predicted, shares, plurality(len(data.classes)), training, y)
    return replace(votes, seconds=time.thread_time() - start)


def _prepared_split(
    estimator: BaseEstimator, holdout: Holdout, number: int
) -> tuple[Any, tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """The unfitted last step, and for it the training X, y and subjects, and the held-out X."""
    data, (train, test) = holdout.data, holdout.splits[number]
    model = fresh_copy(estimator, holdout)
    training = np.asarray(prepare_rows(model, holdout, train), float)
    held_out = np.asarray(as_last_step_sees(model, data.table(test)), float)
    return last_step(model), (training, data.y[train], data.subjects[train]), held_out


def vote_at_each_budget(
    estimator: BaseEstimator, holdout: Holdout, number: int, budgets: Sequence[int]
) -> list[FoldVotes]:
    """One split's votes for each B2, up to the ensemble's own, from its one search."""
    ensemble, training, held_out = _prepared_split(estimator, holdout, number)
    fitted = ensemble.fit_with_smaller_blocks(*training, budgets)
    return [_ensemble_votes(each, held_out) for each in fitted]


def _members_on_split(
    estimator: BaseEstimator, holdout: Holdout, number: int
) -> tuple[np.ndarray, float]:
    start = time.thread_time()
    auto, training, held_out = _prepared_split(estimator, holdout, number)
    votes = auto.member_votes(*training, held_out, number, len(holdout.data.y))
    return votes, time.thread_time() - start


def out_of_fold_votes(holdout: Holdout, each: list[np.ndarray], first: int = 0) -> OutOfFoldVotes:
    """Join the members' votes on consecutive splits, from number `first` on."""
    tests = [test for _, test in holdout.splits[first : first + len(each)]]
    rows, fold = (
        np.concatenate(tests),
        np.repeat(first + np.arange(len(each)), list(map(len, tests))),
    )
    votes = np.concatenate(each, axis=1)
    return OutOfFoldVotes(votes, holdout.data.y[rows], holdout.data.subjects[rows], fold)


def _stacked(
    auto: AutoRPClassifier, holdout: Holdout, first: int, results: list[tuple[np.ndarray, float]]
) -> list[FoldVotes]:
    """Auto's members voted once on each fold, so only their weights are cross-validated."""
    votes = out_of_fold_votes(holdout, [members for members, _ in results], first)
    even = plurality(len(holdout.data.classes))
    return [
        FoldVotes(shares.argmax(axis=1), shares, even, training, votes.y[rows], seconds, None, each)
        for (shares, training, rows), (each, seconds) in zip(
            auto.held_out_probabilities(votes), results, strict=True
        )
    ]


def cross_validate(
    estimator: BaseEstimator,
    holdout: Holdout,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[list[FoldVotes]]:
    """Yield the votes of all splits so far, each time that a round of folds is complete."""
    final = last_step(fresh_copy(estimator, holdout))
    if is_own(estimator):
        # Ours need no names, and checking thousands in each fold takes as long as the fit.
        numbers_only = holdout.data._replace(variables=pd.RangeIndex(len(holdout.data.variables)))
        holdout = replace(holdout, data=numbers_only)
    is_stacked = isinstance(final, AutoRPClassifier) and holdout.round_size > 1
    task = partial(_members_on_split if is_stacked else vote_on_split, estimator, holdout)
    numbers = range(len(holdout.splits))
    finished: list[FoldVotes] = []
    pending: list[Any] = []
    for result in stream_tasks(task, numbers, n_jobs, local=holdout.is_fresh):
        pending.append(result)
        if progress:
            progress(len(finished) + len(pending), len(numbers))
        if len(pending) == holdout.round_size:
            finished += _stacked(final, holdout, len(finished), pending) if is_stacked else pending
            pending = []
            yield list(finished)


def _fit_from_folds(
    estimator: BaseEstimator, holdout: Holdout, rows: np.ndarray, folds: Sequence[FoldVotes]
) -> Any:
    """Auto weighs its members by their votes on these rows, if `folds` holds them."""
    each = [fold.member_votes for fold in folds if fold.member_votes is not None]
    if not each:
        return fit_rows(estimator, holdout, rows)
    data, model = holdout.data, fresh_copy(estimator, holdout)
    votes = out_of_fold_votes(holdout, each)
    votes = votes.take(np.flatnonzero(np.isin(holdout.held_out[: len(votes.y)], rows)))
    table = prepare_rows(model, holdout, rows), data.classes[data.y[rows]], data.subjects[rows]
    last_step(model).fit_from_votes(*table, votes, len(data.y) * (len(rows) < len(data.y)))
    return model


def fit_split(
    estimator: BaseEstimator, holdout: Holdout, number: int, folds: Sequence[FoldVotes]
) -> Any:
    """One split's model, fitted again. Auto refits only the members that get a weight."""
    return _fit_from_folds(estimator, holdout, holdout.splits[number][0], folds)


def fit_all_rows(
    estimator: BaseEstimator, holdout: Holdout, folds: Sequence[FoldVotes] = ()
) -> Any:
    """The model for new samples."""
    rows = holdout.splits[0][0] if holdout.is_fresh else np.arange(len(holdout.data.y))
    return _fit_from_folds(estimator, holdout, rows, folds or ())
