"""The methods that the ensemble is compared with. Each tunes itself on its training rows."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.metaestimators import available_if
from threadpoolctl import threadpool_limits

from rpcore.data.resampling import folds, subject_numbers, subjects_per_class
from rpcore.evaluation.comparators import (
    NeighbourSubsets,
    OptimalTrees,
    PenalisedLDA,
    SufficientReduction,
)
from rpcore.parallel import check_cancelled

INNER_FOLDS = 5
TREES_AT_A_TIME = 50
BASELINE = "Always the largest class"


class NotApplicable(ValueError):
    """The method cannot be fitted to this table. The message says why."""


def _accuracy(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    check_cancelled()  # a whole search is too long to wait for
    return float(np.mean(model.predict(X) == y))


class Forest(RandomForestClassifier):
    """Grown a few trees at a time, so that it can be cancelled. The trees are the same."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        wanted = self.n_estimators
        for size in range(TREES_AT_A_TIME, wanted + TREES_AT_A_TIME, TREES_AT_A_TIME):
            check_cancelled()
            self.set_params(n_estimators=min(size, wanted), warm_start=size > TREES_AT_A_TIME)
            super().fit(X, y)
        return self


class Boosted(HistGradientBoostingClassifier):
    """On one thread, like the other methods: the folds share the cores."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        with threadpool_limits(1, "openmp"):
            return super().fit(X, y)


class Tuned(ClassifierMixin, BaseEstimator):
    """A grid search whose folds keep subjects together. Ties go to the earlier setting."""

    def __init__(self, estimator: Any, grid: dict[str, list[Any]]) -> None:
        self.estimator = estimator
        self.grid = grid

    def fit(self, X: np.ndarray, y: np.ndarray, groups: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        subjects = subject_numbers(groups, len(y))
        if subjects_per_class(codes, subjects).min() < 2:
            raise NotApplicable("A class is too small for tuning inside the folds.")
        splits = folds(codes, subjects, INNER_FOLDS, 0)
        self.search_ = GridSearchCV(
            clone(self.estimator), self.grid, scoring=_accuracy, cv=splits, error_score="raise"
        )
        self.search_.fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.search_.predict(X)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.search_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.search_.decision_function(X)


class Centroids(NearestCentroid):
    """scikit-learn's `predict` stops dividing by the pooled variances when classes are equal."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise NotApplicable(reason)


def _lda(n: int, p: int, smallest: int) -> Any:
    _require(p <= n - 2, "It needs more training rows than variables.")
    return LinearDiscriminantAnalysis()


def _qda(n: int, p: int, smallest: int) -> Any:
    _require(p < smallest, "It needs more training rows in each class than there are variables.")
    return QuadraticDiscriminantAnalysis(tol=1e-10)


def _knn(n: int, p: int, smallest: int) -> Any:
    return Tuned(
        KNeighborsClassifier(),
        {"n_neighbors": [k for k in (11, 9, 7, 5, 3, 1) if k <= max(n / 3, 1)]},
    )


def _svm(n: int, kernel: str, grid: dict[str, list[float]]) -> Any:
    _require(n <= 3000, "Tuning it on more than 3,000 rows would take too long.")
    return Tuned(SVC(kernel=kernel, max_iter=200_000), grid)


def _linear_svm(n: int, p: int, smallest: int) -> Any:
    return _svm(n, "linear", {"C": [c / p for c in (0.1, 1, 10, 100)]})


def _radial_svm(n: int, p: int, smallest: int) -> Any:
    return _svm(n, "rbf", {"C": [1, 10, 100], "gamma": [g / p for g in (0.1, 0.3, 1, 3)]})


def _gaussian_process(n: int, p: int, smallest: int) -> Any:
    _require(n <= 1000, "Fitting it to more than 1,000 rows would take too long.")
    return GaussianProcessClassifier(ConstantKernel(4.0) * RBF(np.sqrt(p)))


def _shrunken_centroids(n: int, p: int, smallest: int) -> Any:
    return Tuned(Centroids(priors="empirical"), {"shrink_threshold": [4, 3, 2, 1.5, 1, 0.5, 0.01]})


def _lasso(n: int, p: int, smallest: int) -> Any:
    # Before scikit-learn 1.8, `penalty` chose the lasso; since then, `l1_ratio` does.
    l1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1}
    lasso = OneVsRestClassifier(LogisticRegression(**l1, solver="liblinear", random_state=0))
    return Tuned(lasso, {"estimator__C": [c / np.sqrt(n) for c in (0.3, 0.6, 1, 2, 5, 15, 100)]})


def _shrinkage_lda(n: int, p: int, smallest: int) -> Any:
    _require(p <= 4000, "Its covariance matrix is too large beyond 4,000 variables.")
    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")


def _boosting(n: int, p: int, smallest: int) -> Any:
    _require(p <= 2500, "Fitting it to more than 2,500 variables would take too long.")
    return Boosted(min_samples_leaf=int(np.clip(n // 20, 1, 20)))


def _penalised_lda(n: int, p: int, smallest: int) -> Any:
    return Tuned(PenalisedLDA(), {"penalty": [0.3, 0.1, 0.03, 0.01, 0.001]})


def _after_reduction(peer: Callable[[int, int, int], Any], n: int, p: int, smallest: int) -> Any:
    _require(p < n, "It needs more training rows than variables.")
    _require(n <= 3000, "Fitting it to more than 3,000 rows would take too long.")
    return make_pipeline(SufficientReduction(), peer(n, min(p, 5), smallest))


def _neighbour_subsets(n: int, p: int, smallest: int) -> Any:
    _require(n <= 1000, "Fitting it to more than 1,000 rows would take too long.")
    return NeighbourSubsets()


PEERS: dict[str, Callable[[int, int, int], Any]] = {
    BASELINE: lambda n, p, smallest: DummyClassifier(),
    "LDA alone": _lda,
    "QDA alone": _qda,
    "kNN alone": _knn,
    "Random forest": lambda n, p, smallest: Forest(500),
    "Linear SVM": _linear_svm,
    "Radial SVM": _radial_svm,
    "Gaussian process": _gaussian_process,
    "Nearest shrunken centroids": _shrunken_centroids,
    "L1 logistic regression": _lasso,
    "Shrinkage LDA": _shrinkage_lda,
    "Independence rule": lambda n, p, smallest: Centroids(priors="empirical"),
    "Gradient boosting": _boosting,
    "PenLDA": _penalised_lda,
    "SDR5-LDA": partial(_after_reduction, _lda),
    "SDR5-knn": partial(_after_reduction, _knn),
    "OTE": lambda n, p, smallest: OptimalTrees(),
    "ESknn": _neighbour_subsets,
}
"""Each takes the numbers of training rows, of variables, and of rows in the smallest class."""
