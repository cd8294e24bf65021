"""Random-projection ensembles of many kinds, weighted by how they do out of fold."""

from functools import partial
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
from rpcore.ensemble.members import FALLBACK, MEMBERS, interpret, sized_for, trial_of
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.stacking import Stack, fit_stack
from rpcore.parallel import run_tasks, serial_blas
from rpcore.preparation.scaling import Preprocessor

N_FOLDS = 5
FEWEST_SUBJECTS = 16
MOST_JUDGING_ROWS = 1500
FALLBACK_SLOPE = 2.0  # a unanimous vote of two classes then counts as 88% sure


def _trial_shares(
    X: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    recipes: list[Recipe],
    task: tuple[int, Split],
) -> list[np.ndarray]:
    """Each member's vote shares on one fold."""
    seed, (train, test) = task
    prepared = {}
    for method in {recipe.preprocessing for recipe in recipes}:
        preprocessor = Preprocessor(method).fit(X[train])
        prepared[method] = preprocessor.transform(X[train]), preprocessor.transform(X[test])
    shares = []
    for position, recipe in enumerate(recipes):
        training, held_out = prepared[recipe.preprocessing]
        trial = trial_of(recipe).classifier(seed + position).set_params(threshold=0.5)
        shares.append(trial.fit(training, y[train], subjects[train]).vote_shares(held_out))
    return shares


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

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(
            self, X, plain_labels(y), dtype=np.float64, ensure_all_finite="allow-nan"
        )
        self.classes_, codes = encode_classes(labels)
        subjects = independent_units(values, groups)
        seed = int(check_random_state(self.random_state).randint(2**30))
        splits = _judging_splits(codes, subjects, seed)
        second_largest = np.sort(subjects_per_class(codes, subjects))[-2]
        self.is_fallback_ = bool(
            subjects.max() + 1 < FEWEST_SUBJECTS or second_largest < 4 or not splits
        )
        with serial_blas():
            if not self.is_fallback_:
                self._choose(values, codes, subjects, splits, seed)
            else:
                self.recipes_, self.weights_ = [FALLBACK], np.ones(1)
                self.stack_ = Stack(np.array([FALLBACK_SLOPE]), np.zeros(len(self.classes_)))

        def refit(position: int) -> Pipeline:
            member = self.recipes_[position].estimator(seed + 1000 + position)
            return member.fit(values, codes, ensemble__groups=subjects)

        self.members_ = run_tasks(refit, range(len(self.recipes_)), self.n_jobs, local=True)
        if self.is_fallback_:
            self.training_shares_, self.training_classes_ = self._probabilities(values), codes
        return self

    def _choose(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, splits: list[Split], seed: int
    ) -> None:
        recipes = [sized_for(recipe, len(splits[0][0]), X.shape[1]) for recipe in MEMBERS]
        tasks = [(seed + 100 * fold, split) for fold, split in enumerate(splits)]
        trials = run_tasks(
            partial(_trial_shares, X, y, subjects, recipes), tasks, self.n_jobs, local=True
        )
        shares, judged = (
            np.concatenate(trials, axis=1),
            np.concatenate([test for _, test in splits]),
        )
        # A subject's rows together are one subject's worth of evidence.
        row_weights = np.full(len(judged), len(np.unique(subjects[judged])) / len(judged))
        stack, weights = fit_stack(shares, y[judged], row_weights)
        self.training_shares_, self.training_classes_ = stack.probabilities(shares), y[judged]
        used = np.argsort(-weights, kind="stable")[: max(np.count_nonzero(weights), 1)]
        self.recipes_ = [recipes[member] for member in used]
        self.weights_ = weights[used] / (weights.sum() or 1)
        self.stack_ = Stack(stack.slopes[used], stack.intercepts)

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
        """What the choice suggests about the data."""
        if self.is_fallback_:
            return (
                "There are too few subjects for Auto to choose, so it uses one plain LDA ensemble."
            )
        if not self.weights_.any():
            return "No ensemble did better than luck, so Auto always predicts the largest class."
        meaning = interpret(self.recipes_, self.weights_)
        return f"If there is a signal, Auto's choice suggests {meaning}."


def auto_seconds(n: int, p: int, n_predicted: int = 0) -> float:
    """Roughly how long one core takes. About half of the members are refitted."""
    recipes, judged = [sized_for(r, n, p) for r in MEMBERS], min(n, MOST_JUDGING_ROWS)
    trials = sum(trial_of(r).seconds(judged * 4 // 5, p, judged // 5) for r in recipes)
    return N_FOLDS * trials + sum(recipe.seconds(n, p, n_predicted) for recipe in recipes) / 2
