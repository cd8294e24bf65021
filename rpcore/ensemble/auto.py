"""Random-projection ensembles of many kinds, weighted by how they do out of fold."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.labelled import encode_classes, plain_labels
from rpcore.data.resampling import Split, folds, independent_units, subjects_per_class, subsample
from rpcore.ensemble.members import FALLBACK, MEMBERS, sized_for, trial_of
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.stacking import OutOfFoldVotes, Stack, fit_stack
from rpcore.parallel import run_tasks, serial_blas
from rpcore.preparation.scaling import Preprocessor

N_FOLDS = 5
FEWEST_SUBJECTS = 16
MOST_JUDGING_ROWS = 1500
FALLBACK_SLOPE = 2.0  # a unanimous vote of two classes then counts as 88% sure


def _recipes(n_rows: int, n_variables: int) -> list[Recipe]:
    n = min(n_rows, MOST_JUDGING_ROWS) * (N_FOLDS - 1) // N_FOLDS
    return [*(sized_for(recipe, n, n_variables) for recipe in MEMBERS), FALLBACK]


def _too_few(votes: OutOfFoldVotes) -> bool:
    if len(np.unique(votes.subjects)) < FEWEST_SUBJECTS or len(np.unique(votes.y)) < 2:
        return True
    return bool(np.sort(subjects_per_class(votes.y, votes.subjects))[-2] < 4)


def _stack(votes: OutOfFoldVotes, is_fallback: bool) -> tuple[Stack, np.ndarray]:
    if not is_fallback and len(votes.y):
        return fit_stack(votes)
    weights = np.eye(len(votes.votes))[-1]
    return Stack(FALLBACK_SLOPE * weights, np.zeros(votes.votes.shape[2])), weights


def _judging_splits(y: np.ndarray, subjects: np.ndarray, seed: int) -> list[Split]:
    """Folds of at most about 1,500 rows. A class that has one subject is never held out."""
    share = min(1, MOST_JUDGING_ROWS / len(y))
    rows = subsample(y, subjects, share, np.random.default_rng(seed))
    splits = []
    for train, test in folds(y[rows], subjects[rows], N_FOLDS, seed):
        train, test = rows[train], rows[test]
        needed = np.isin(subjects[test], subjects[test][~np.isin(y[test], y[train])])
        if not needed.all():
            splits.append((np.r_[train, test[needed]], test[~needed]))
    return splits


class AutoRPClassifier(ClassifierMixin, BaseEstimator):
    """A random-projection classifier with nothing to tune.

    Sixteen ensembles, which differ in base classifier, projection, d and preprocessing, vote on
    five folds. A logistic regression with non-negative weights combines them, and those that get a
    weight are refitted to all rows. Gaps are allowed.

    Attributes:
        recipes_: the settings of the members in use, the heaviest first.
        weights_: their shares of the weight.
        members_: the fitted pipelines.
        is_fallback_: whether there were too few subjects to choose, so that one plain LDA
            ensemble is used. Its probabilities are cautious, not calibrated.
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

        no_votes = np.zeros((len(_recipes(*values.shape)), 0, len(self.classes_)))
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
        share = min(1, MOST_JUDGING_ROWS * (N_FOLDS - 1) / N_FOLDS / len(y_train))
        rows = subsample(y_train, subjects, share, np.random.default_rng(seed))
        X, y, subjects = X_train[rows], y_train[rows], subjects[rows]
        recipes, prepared = _recipes(n_rows, X.shape[1]), {}
        for method in {recipe.preprocessing for recipe in recipes}:
            preprocessor = Preprocessor(method).fit(X)
            prepared[method] = preprocessor.transform(X), preprocessor.transform(X_test)
        shares = []
        for position, recipe in enumerate(recipes):
            training, held_out = prepared[recipe.preprocessing]
            trial = trial_of(recipe).classifier(seed + position).set_params(threshold=0.5)
            shares.append(trial.fit(training, y, subjects).vote_shares(held_out))
        return np.array(shares)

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
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, votes: OutOfFoldVotes
    ) -> Self:
        """Weigh the members by their `member_votes` on this table, and refit them to all of it."""
        return self._refit(*self._validated(X, y, groups), votes, self._seed())

    def _refit(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, votes: OutOfFoldVotes, seed: int
    ) -> Self:
        recipes, self.is_fallback_ = _recipes(*X.shape), _too_few(votes)
        with serial_blas():
            stack, weights = _stack(votes, self.is_fallback_)
        used = np.argsort(-weights, kind="stable")[: max(np.count_nonzero(weights), 1)]
        self.recipes_ = [recipes[member] for member in used]
        self.weights_ = weights[used] / (weights.sum() or 1)
        self.stack_ = Stack(stack.slopes[used], stack.intercepts)

        def refit(position: int) -> Pipeline:
            member = self.recipes_[position].estimator(seed + 1000 + position)
            member[-1].fit(member[0].fit_transform(X), y, subjects)
            return member

        self.members_ = run_tasks(refit, range(len(self.recipes_)), self.n_jobs, local=True)
        if self.is_fallback_:
            self.training_shares_, self.training_classes_ = self._probabilities(X), y
        else:
            self.training_shares_ = stack.probabilities(votes.votes)
            self.training_classes_ = votes.y
        return self

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        def shares_of(member: Pipeline) -> np.ndarray:
            return member[-1].vote_shares(member[0].transform(values))

        return self.stack_.probabilities(
            np.array(run_tasks(shares_of, self.members_, self.n_jobs, local=True))
        )

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "members_")
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        return self._probabilities(values)

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[choices]

    @property
    def leader_(self) -> Recipe:
        return self.recipes_[0]

    @property
    def feature_importances_(self) -> np.ndarray:
        """The members' own, by weight."""
        check_is_fitted(self, "members_")
        each = [member[-1].feature_importances_ for member in self.members_]
        return np.average(each, axis=0, weights=self.weights_ if self.weights_.any() else None)

    def choices(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"member": [r.describe() for r in self.recipes_], "weight": self.weights_}
        )

    def describe(self) -> str:
        """What Auto chose."""
        if self.is_fallback_:
            return (
                "There are too few subjects for Auto to choose, so it uses one plain LDA ensemble."
            )
        if not self.weights_.any():
            return "No ensemble did better than luck, so Auto always predicts the largest class."
        return f"Auto gave most weight ({self.weights_[0]:.0%}) to {self.leader_.describe()}."


def auto_seconds(n: int, p: int, n_predicted: int = 0) -> float:
    """Roughly how long one core takes. About half of the members are refitted."""
    recipes, judged = [sized_for(r, n, p) for r in MEMBERS], min(n, MOST_JUDGING_ROWS)
    trials = sum(trial_of(r).seconds(judged * 4 // 5, p, judged // 5) for r in recipes)
    return N_FOLDS * trials + sum(recipe.seconds(n, p, n_predicted) for recipe in recipes) / 2
