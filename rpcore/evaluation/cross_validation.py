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
from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.stacking import OutOfFoldVotes, cross_validate_stack
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.threshold import Threshold, decide, fit_threshold, tally
from rpcore.evaluation import fitting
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
        """Recount, as an ensemble of B1 = `count` with the paper's threshold would have voted."""
        assert self.voters is not None
        y, k = self.training_classes, self.shares.shape[1]
        voters = self.voters[0][:, :count], self.voters[1][:, :count]
        training, shares = (tally(votes, k) for votes in voters)
        threshold = fit_threshold(training, y)[0]
        seconds = self.seconds * count / self.voters[0].shape[1]
        return FoldVotes(decide(shares, threshold), shares, threshold, training, y, seconds, voters)


def plurality(n_classes: int) -> Threshold:
    """Return the threshold by which the largest share wins."""
    return 0.5 if n_classes == 2 else np.full(n_classes, 1 / n_classes)


def _ensemble_votes(ensemble: RPEnsembleClassifier, held_out: Any) -> FoldVotes:
    voters = ensemble.training_votes_, ensemble.individual_votes(held_out)
    training, shares = (tally(votes, len(ensemble.classes_)) for votes in voters)
    threshold, y = ensemble.threshold_, ensemble.training_classes_
    return FoldVotes(decide(shares, threshold), shares, threshold, training, y, voters=voters)


def vote_on_split(estimator: BaseEstimator, holdout: Holdout, number: int) -> FoldVotes:
    """Fit one split's training rows, and classify the others."""
    # A lone split spreads its fit over threads of its own, whose time must count.
    clock = time.process_time if holdout.is_fresh else time.thread_time
    start, data, (train, test) = clock(), holdout.data, holdout.splits[number]
    model = fitting.fit_rows(estimator, holdout, train)
    final = fitting.last_step(model)
    if isinstance(final, RPEnsembleClassifier) and final.vote_weights == "equal":
        votes = _ensemble_votes(final, fitting.as_last_step_sees(model, data.table(test)))
    else:
        predicted, shares = fitting.classify(model, data.table(test))
        training, y = shares[:0], predicted[:0]
        if isinstance(final, AutoRPClassifier):
            training, y = final.training_shares_, final.training_classes_
        elif holdout.round_size == 1:  # no other fold can set a working point
            training, y = fitting.classify(model, data.table(train))[1], data.y[train]
        votes = FoldVotes(predicted, shares, plurality(len(data.classes)), training, y)
    return replace(votes, seconds=clock() - start)


def _prepared_split(estimator: BaseEstimator, holdout: Holdout, number: int) -> tuple:
    """Return the unfitted last step, its training X, y and subjects, and its held-out X."""
    data, (train, test) = holdout.data, holdout.splits[number]
    model = fitting.fresh_copy(estimator, holdout)
    training = np.asarray(fitting.prepare_rows(model, holdout, train), float)
    held_out = np.asarray(fitting.as_last_step_sees(model, data.table(test)), float)
    return fitting.last_step(model), (training, data.y[train], data.subjects[train]), held_out


def vote_at_each_budget(
    estimator: BaseEstimator, holdout: Holdout, number: int, budgets: Sequence[int]
) -> list[FoldVotes]:
    """Find one split's votes for each B2, up to the ensemble's own, from one search."""
    ensemble, training, held_out = _prepared_split(estimator, holdout, number)
    fitted = ensemble.fit_with_smaller_blocks(*training, budgets)
    return [_ensemble_votes(each, held_out) for each in fitted]


def _members_on_split(estimator: BaseEstimator, holdout: Holdout, number: int) -> tuple:
    """Return the votes of Auto's members on one split, and the seconds that they took."""
    start = time.thread_time()
    auto, (X, y, subjects), held_out = _prepared_split(estimator, holdout, number)
    votes = auto.member_votes(TrainingSet(X, y, subjects, len(holdout.data.y)), held_out, number)
    return votes, time.thread_time() - start


def _stacked(holdout: Holdout, end: int, results: list[tuple]) -> Iterator[FoldVotes]:
    """Cross-validate Auto's weights over the round of folds that stops before split `end`."""
    data, splits = holdout.data, holdout.splits[end - len(results) : end]
    votes = OutOfFoldVotes.of([each for each, _ in results], splits, data.y, data.subjects)
    even = plurality(len(data.classes))
    for (is_own, shares), (each, seconds) in zip(cross_validate_stack(votes), results, strict=True):
        own, others = shares[is_own], (shares[~is_own], votes.y[~is_own])
        yield FoldVotes(own.argmax(axis=1), own, even, *others, seconds, member_votes=each)


def cross_validate(
    estimator: BaseEstimator,
    holdout: Holdout,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[list[FoldVotes]]:
    """Yield the votes of all splits so far, each time that a round of folds is complete."""
    if all(type(step).__module__.startswith("rpcore.") for _, step in fitting.steps_of(estimator)):
        # Ours need no names, and checking thousands in each fold takes as long as the fit.
        numbers_only = holdout.data._replace(variables=pd.RangeIndex(len(holdout.data.variables)))
        holdout = replace(holdout, data=numbers_only)
    splits, size = holdout.splits, holdout.round_size
    is_stacked = isinstance(fitting.last_step(estimator), AutoRPClassifier) and size > 1
    task = partial(_members_on_split if is_stacked else vote_on_split, estimator, holdout)
    results: list[Any] = []
    for result in stream_tasks(task, range(len(splits)), n_jobs, local=holdout.is_fresh):
        results.append(result)
        if progress:
            progress(len(results), len(splits))
        if len(results) % size == 0:
            if is_stacked:
                results[-size:] = _stacked(holdout, len(results), results[-size:])
            yield list(results)


def refit(
    estimator: BaseEstimator, holdout: Holdout, folds: Sequence[FoldVotes], split: int | None = None
) -> Any:
    """Fit one split's training rows again or, by default, the model for new samples.

    Auto weighs its members by their votes on those rows, if `folds` holds them.
    """
    data, is_whole = holdout.data, split is None and not holdout.is_fresh
    rows = data.rows if is_whole else holdout.splits[split or 0][0]
    each = [fold.member_votes for fold in folds if fold.member_votes is not None]
    if not each:
        return fitting.fit_rows(estimator, holdout, rows)
    model = fitting.fresh_copy(estimator, holdout)
    votes = OutOfFoldVotes.of(each, holdout.splits[: len(each)], data.y, data.subjects)
    votes = votes.take(np.isin(holdout.held_out[: len(votes.y)], rows))
    table = fitting.prepare_rows(model, holdout, rows), data.classes[data.y[rows]]
    fold_of = 0 if is_whole else len(data.y)
    fitting.last_step(model).fit_from_votes(*table, data.subjects[rows], votes, fold_of)
    return model
