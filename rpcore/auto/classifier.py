"""Projection ensembles, ridge regressions and boosted trees, weighted by their held-out votes."""

import math
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.members import (
    DESIGNS,
    ENSEMBLES,
    N_FALLBACK_MEMBERS,
    designs_for,
    fit_members,
    votes_of,
)
from rpcore.auto.stacking import OutOfFoldVotes, Stack, fit_stack
from rpcore.data.labelled import encode_classes, plain_labels
from rpcore.data.resampling import Split, folds, independent_units, subjects_per_class
from rpcore.ensemble.memory import require_memory
from rpcore.ensemble.recipe import Recipe
from rpcore.parallel import run_tasks, serial_blas

N_FOLDS = 5
FEWEST_SUBJECTS, FEWEST_IN_A_CLASS = 16, 4
ENOUGH_JUDGES = 2000  # held-out subjects, to weigh the members
FALLBACK_SLOPE = 2.0  # a unanimous vote of two classes then counts as 88% sure


def _too_few(votes: OutOfFoldVotes) -> bool:
    if len(np.unique(votes.subjects)) < FEWEST_SUBJECTS or len(np.unique(votes.y)) < 2:
        return True
    return bool(np.sort(subjects_per_class(votes.y, votes.subjects))[-2] < FEWEST_IN_A_CLASS)


def _stack(votes: OutOfFoldVotes, is_fallback: bool) -> tuple[Stack, np.ndarray]:
    if not is_fallback and len(votes.y):
        return fit_stack(votes)
    weights = (np.arange(len(votes.votes)) < N_FALLBACK_MEMBERS) / N_FALLBACK_MEMBERS
    return Stack(FALLBACK_SLOPE * weights, np.zeros(votes.votes.shape[2])), weights


def _judging_splits(y: np.ndarray, subjects: np.ndarray, seed: int) -> list[Split]:
    """Five folds, or a long table's first few. A class of one subject is never held out."""
    splits = []
    n_wanted = math.ceil(N_FOLDS * ENOUGH_JUDGES / (subjects.max() + 1))
    for train, test in folds(y, subjects, N_FOLDS, seed)[:n_wanted]:
        needed = np.isin(subjects[test], subjects[test][~np.isin(y[test], y[train])])
        if not needed.all():
            splits.append((np.r_[train, test[needed]], test[~needed]))
    return splits


class AutoRPClassifier(ClassifierMixin, BaseEstimator):
    """A random-projection classifier with nothing to tune.

    Up to 24 members vote on five folds: random-projection ensembles that differ in base classifier,
    projection, d and preprocessing; ridge and kernel ridge regressions; and gradient-boosted trees
    on selected projections. A logistic regression with non-negative weights combines them
    (stacking), and those that get a weight are refitted. Gaps are allowed.

    Args:
        n_jobs: the number of threads, or -1 for all. It does not change the result.
        random_state: the seed.

    Attributes:
        classes_: the sorted labels.
        members_: the members in use, the heaviest first. `choices()` lists them.
        weights_: their shares of the weight.
        leader_: the `Recipe` of the heaviest projection ensemble or, if none has weight, of the one
            whose votes were best.
        is_fallback_: whether there were too few subjects to choose, so that an LDA ensemble and
            two ridge regressions are used. The probabilities are then cautious, not calibrated.

    Example:
        >>> from rpcore import simulate
        >>> data = simulate(1, 100, 20, random_state=0)
        >>> AutoRPClassifier(random_state=0).fit(data.X, data.y).predict_proba(data.X).shape
        (100, 2)
    """

    def __init__(self, n_jobs: int | None = None, random_state: Any = None) -> None:
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**30))

    def _validated(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, labels = validate_data(
            self, X, plain_labels(y), dtype=np.float64, ensure_all_finite="allow-nan"
        )
        self.classes_, codes = encode_classes(labels)
        n, p = values.shape
        require_memory(n, p, len(self.classes_), 10, 1000, 30, "gaussian")  # the members, roughly
        return values, codes, independent_units(values, groups)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Vote on five folds, then `fit_from_votes`. `groups` names each row's subject."""
        values, codes, subjects = self._validated(X, y, groups)
        seed = self._seed()
        splits, seeded = _judging_splits(codes, subjects, seed), AutoRPClassifier(None, seed)

        def vote(fold: int) -> np.ndarray:
            train, test = splits[fold]
            training = values[train], codes[train], subjects[train]
            return seeded.member_votes(*training, values[test], fold, len(values))

        no_votes = np.zeros((len(designs_for(len(codes))), 0, len(self.classes_)))
        each = run_tasks(vote, range(len(splits)), self.n_jobs, local=True)
        rows = np.concatenate([np.zeros(0, int), *(test for _, test in splits)])
        fold = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
        shares = np.concatenate([no_votes, *each], axis=1)
        votes = OutOfFoldVotes(shares, codes[rows], subjects[rows], fold)
        return self._refit(values, codes, subjects, votes, seed)

    def member_votes(
        self,
        X_train: np.ndarray,
        y_train: np.ndarray,
        subjects: np.ndarray,
        X_test: np.ndarray,
        fold: int,
        n_rows: int,
    ) -> np.ndarray:
        """Fit every member to one training fold, and let it vote. The estimator is not changed.

        Args:
            X_train, X_test: float arrays, which may have gaps.
            y_train: classes 0, 1, …, all of which are present.
            subjects: each training row's subject, as a whole number.
            fold: the split's number, for the seeds.
            n_rows: of the whole table, so that all folds have the same members.

        Returns:
            The votes (members, test rows, classes).
        """
        seed = self._seed() + 100 * fold
        X, y, k = X_train, y_train, int(y_train.max()) + 1
        designs = [design.sized_for(n_rows, X.shape[1], k) for design in designs_for(n_rows)]
        with serial_blas():
            members = fit_members(designs, TrainingSet(X, y, subjects, n_rows), seed)
        return votes_of(members, X_test, k)

    def held_out_probabilities(
        self, votes: OutOfFoldVotes
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Cross-validate the stack over one round of folds. The estimator is not changed.

        Returns:
            For each fold in order: the probabilities of its rows, from a stack fitted without
            them; that stack's probabilities of the other rows; and their positions in `votes`.
        """
        results = []
        for fold in np.unique(votes.fold):
            others = np.flatnonzero(votes.fold != fold)
            with serial_blas():
                stack, _ = _stack(votes.take(others), _too_few(votes))
                probabilities = stack.probabilities(votes.votes)
            results.append((probabilities[votes.fold == fold], probabilities[others], others))
        return results

    def fit_from_votes(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        votes: OutOfFoldVotes,
        fold_of: int = 0,
    ) -> Self:
        """Weigh the members by their `member_votes` on this table, and refit them to all of it.

        Args:
            fold_of: if X is a training fold, the whole table's rows. Members keep their trial size.
        """
        return self._refit(*self._validated(X, y, groups), votes, self._seed(), fold_of)

    def _refit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        subjects: np.ndarray,
        votes: OutOfFoldVotes,
        seed: int,
        fold_of: int = 0,
    ) -> Self:
        self.is_fallback_, k = _too_few(votes), len(self.classes_)
        n, p = fold_of or len(X), X.shape[1]
        voted = designs_for(n)
        if len(voted) != len(votes.votes):  # in an older project file, all that there were voted
            voted = list(DESIGNS[: len(votes.votes)])
        with serial_blas():
            stack, weights = _stack(votes, self.is_fallback_)
            weights = weights / weights.sum()
            used = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
            shares = [None] * len(voted) if fold_of else weights.tolist()
            designs = [d.sized_for(n, p, k, w) for d, w in zip(voted, shares, strict=True)]
            training = TrainingSet(X, y, subjects, n)
            chosen = [designs[m] for m in used]
            self.members_ = fit_members(chosen, training, seed + 2**30, self.n_jobs)
            self.training_shares_ = stack.probabilities(votes.votes)
        self.training_classes_ = votes.y
        self.weights_, self.stack_ = weights[used], Stack(stack.slopes[used], stack.intercepts)
        right = (votes.votes.argmax(axis=2) == votes.y).sum(axis=1)
        ranked = (designs[m].settings for m in np.lexsort((-right, -weights)))
        self.leader_ = next(settings for settings in ranked if isinstance(settings, Recipe))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's probability (rows, classes), calibrated on out-of-fold votes."""
        check_is_fitted(self, "members_")
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        votes = votes_of(self.members_, values, len(self.classes_), self.n_jobs)
        return self.stack_.probabilities(votes)

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[choices]

    @property
    def feature_importances_(self) -> np.ndarray:
        """The members' own, by weight. Untested: `rank_variables` says what is beyond chance."""
        check_is_fitted(self, "members_")
        with serial_blas():
            each = [member.importances(self.n_features_in_) for member in self.members_]
        return np.average(each, axis=0, weights=self.weights_ if self.weights_.any() else None)

    def choices(self) -> pd.DataFrame:
        """The members in use and their shares of the weight, the heaviest first."""
        names = [member.design.describe() for member in self.members_]
        return pd.DataFrame({"member": names, "weight": self.weights_})

    def describe_weights(self) -> str:
        """How the weight is shared among the kinds of member, in a sentence."""
        shares = dict.fromkeys([ENSEMBLES], 0.0)
        for member, weight in zip(self.members_, self.weights_, strict=True):
            shares[member.design.family] = shares.get(member.design.family, 0) + weight
        others = [f"{name} {share:.0%}" for name, share in shares.items() if name != ENSEMBLES]
        first = f"{ENSEMBLES.capitalize()} have {shares[ENSEMBLES]:.0%} of the weight"
        return "; ".join([first, *others]) + "."

    def describe(self) -> str:
        """What Auto chose, and what share of the weight the projection ensembles have."""
        heaviest, count = self.members_[0].design.describe(), len(self.members_)
        if not self.weights_.any():
            return "No ensemble did better than luck, so Auto always predicts the largest class."
        choice = (
            f"Auto combines {count} members. The heaviest has {self.weights_[0]:.0%}: {heaviest}."
        )
        if self.is_fallback_:
            used = "one plain LDA ensemble" + " and ridge regression" * (count > 1)
            choice = f"There are too few subjects for Auto to choose, so it uses {used}."
        elif count == 1:
            choice = f"Auto chose one member: {heaviest}."
        elif np.ptp(self.weights_) == 0:
            choice = (
                f"No choice did clearly better than luck, so Auto weighs {count} members alike."
            )
        return f"{choice} {self.describe_weights()}"
