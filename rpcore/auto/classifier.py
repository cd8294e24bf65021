"""Projection ensembles, ridge regressions and boosted trees, weighted by their held-out votes."""

import math
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.members import ENSEMBLES, MEMBER_SPECS, fit_members, specs_for, votes_of
from rpcore.auto.stacking import FALLBACK_REASON, OutOfFoldVotes, Stack, are_too_few, fit_stack
from rpcore.data.labelled import encode_classes, plain_labels
from rpcore.data.resampling import Split, folds, independent_units
from rpcore.ensemble.memory import require_memory
from rpcore.ensemble.recipe import Recipe
from rpcore.parallel import run_tasks, serial_blas
from rpcore.preparation.missing import AcceptsMissing

STACKING_FOLDS = 5
MOST_SUBJECTS_FOR_TWO_ROUNDS = 250  # with so few, the luck of one split sways the weights
LEAST_SHARE_IN_A_FOLD = 0.1  # such a model is asked about many redrawn rows, so it is kept light
ENOUGH_HELD_OUT = 2000  # subjects, to weigh the members


def _stacking_splits(y: np.ndarray, subjects: np.ndarray, seed: int) -> list[Split]:
    """Make five folds, twice in a short table, or only the first few in a long one.

    A class of one subject is never held out. If no row can be, the training rows stand in.
    """
    n_subjects, splits = subjects.max() + 1, []
    candidates = folds(y, subjects, STACKING_FOLDS, seed)
    if n_subjects <= MOST_SUBJECTS_FOR_TWO_ROUNDS and not are_too_few(y, subjects):
        candidates += folds(y, subjects, STACKING_FOLDS, seed + 1)
    for train, test in candidates[: math.ceil(STACKING_FOLDS * ENOUGH_HELD_OUT / n_subjects)]:
        needed = np.isin(subjects[test], subjects[test][~np.isin(y[test], y[train])])
        if not needed.all():
            splits.append((np.r_[train, test[needed]], test[~needed]))
    return splits or [(np.arange(len(y)), np.arange(len(y)))]


class AutoRPClassifier(ClassifierMixin, AcceptsMissing):
    """A random-projection classifier with nothing to tune.

    Up to 24 members vote on held-out folds: random-projection ensembles that differ in base,
    projection, d and preprocessing; ridge and kernel ridge regressions; and gradient-boosted trees
    on selected projections. A logistic regression with non-negative weights combines them
    (stacking), and those that get a weight are refitted. X may have missing values.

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

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**30))

    def _validated(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> tuple:
        """Return X as floats, the classes as 0, 1, …, and each row's subject."""
        values, labels = validate_data(
            self, X, plain_labels(y), dtype=np.float64, ensure_all_finite="allow-nan"
        )
        (n, p), (self.classes_, codes) = values.shape, encode_classes(labels)
        require_memory(n, p, len(self.classes_), 10, 1000, 30, "gaussian")  # the members, roughly
        return values, codes, independent_units(values, groups)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Let the members vote on folds, and weigh them. `groups` names each row's subject."""
        values, codes, subjects = self._validated(X, y, groups)
        seed = self._seed()
        splits, seeded = _stacking_splits(codes, subjects, seed), AutoRPClassifier(None, seed)

        def vote(fold: int) -> np.ndarray:
            train, test = splits[fold]
            training = TrainingSet(values[train], codes[train], subjects[train], len(values))
            return seeded.member_votes(training, values[test], fold)

        each = run_tasks(vote, range(len(splits)), self.n_jobs, local=True)
        return self.fit_from_votes(X, y, groups, OutOfFoldVotes.of(each, splits, codes, subjects))

    @serial_blas()
    def member_votes(self, training: TrainingSet, X_test: np.ndarray, fold: int) -> np.ndarray:
        """Fit every member to one fold's training rows, and return its votes on the others.

        The estimator is not changed. The votes have the shape (members, test rows, classes).
        """
        n, p, k = training.n_rows, X_test.shape[1], training.rows.n_classes
        specs = [spec.sized_for(n, p, k) for spec in specs_for(n)]
        return votes_of(fit_members(specs, training, self._seed() + 100 * fold), X_test, k)

    @serial_blas()
    def fit_from_votes(
        self, X: ArrayLike, y: ArrayLike, groups: Any, votes: OutOfFoldVotes, fold_of: int = 0
    ) -> Self:
        """Weigh the members by their `member_votes` on this table, and refit them to all of it.

        Args:
            fold_of: if X is a training fold, the whole table's rows. Members keep their trial size,
                and those with little weight are left out.
        """
        values, codes, subjects = self._validated(X, y, groups)
        n, p, k = fold_of or len(values), values.shape[1], len(self.classes_)
        specs = specs_for(n)
        if len(specs) != len(votes.votes):  # in an older project file, all that there were voted
            specs = list(MEMBER_SPECS[: len(votes.votes)])
        self.is_fallback_ = are_too_few(votes.y, votes.subjects)
        stack, weights = fit_stack(votes, self.is_fallback_, LEAST_SHARE_IN_A_FOLD * bool(fold_of))
        weights = weights / weights.sum()
        used = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        sized = [s.sized_for(n, p, k, None if fold_of else weights[m]) for m, s in enumerate(specs)]
        training, seed = TrainingSet(values, codes, subjects, n), self._seed() + 2**30
        self.members_ = fit_members([sized[m] for m in used], training, seed, self.n_jobs)
        self.training_shares_, self.training_classes_ = stack.probabilities(votes.votes), votes.y
        self.weights_, self.stack_ = weights[used], Stack(stack.slopes[used], stack.intercepts)
        right = (votes.votes.argmax(axis=2) == votes.y).sum(axis=1)
        ranked = (sized[m].settings for m in np.lexsort((-right, -weights)))
        self.leader_ = next(settings for settings in ranked if isinstance(settings, Recipe))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give each class's probability (rows, classes), calibrated on out-of-fold votes."""
        values = self._checked(X)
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
        """List the members in use and their shares of the weight, the heaviest first."""
        names = [member.spec.describe() for member in self.members_]
        return pd.DataFrame({"member": names, "weight": self.weights_})

    def describe_weights(self) -> str:
        """Say how the weight is shared among the kinds of member."""
        shares = pd.Series(self.weights_).groupby([m.spec.family for m in self.members_]).sum()
        first = f"{ENSEMBLES.capitalize()} have {shares.get(ENSEMBLES, 0):.0%} of the weight"
        others = [f"{name} {share:.0%}" for name, share in shares.items() if name != ENSEMBLES]
        return "; ".join([first, *others]) + "."

    def describe(self) -> str:
        """Say what Auto chose. `choices()` has each member's settings."""
        if not self.weights_.any():  # only in the oldest model files
            return "No ensemble did better than luck, so Auto always predicts the largest class."
        count = len(self.members_)
        choice = f"Auto combines {count} classifiers, and gives the better ones more weight."
        if self.is_fallback_:
            choice = "There are too few subjects for Auto to choose, so it uses a fixed mix."
        elif count == 1:
            choice = "Auto chose a single classifier."
        elif np.ptp(self.weights_) == 0:
            choice = f"No choice clearly beat luck, so Auto weighs {count} classifiers alike."
        return f"{choice} {self.describe_weights()}"

    def methods_sentence(self) -> str:
        """Describe the fitted stack for a paper's methods."""
        if self.is_fallback_:
            return (
                "Samples were classified by rpcore's Auto. With too few subjects to choose "
                f"({FALLBACK_REASON}), it gave equal weight to one random-projection ensemble with "
                "LDA (Cannings and Samworth, 2017) and to two ridge regressions. Any missing value "
                "was replaced by the variable's median."
            )
        return (
            "Samples were classified by rpcore's Auto, a stack of random-projection ensembles "
            "(Cannings and Samworth, 2017), ridge and kernel ridge regressions and, from 100 rows "
            "on, gradient-boosted trees (Friedman, 2001), each with its own scaling. They were "
            "weighted by logistic regression on their votes in other folds, or alike where no "
            f"weights did clearly better than luck. {self.describe_weights()} Any missing value "
            "was replaced by the variable's median, except that the trees set common ones apart."
        )
