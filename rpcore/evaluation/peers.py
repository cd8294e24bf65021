"""The methods that the ensemble is compared with. Each tunes itself on its training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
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
from threadpoolctl import threadpool_limits

from rpcore.data.resampling import folds, subject_numbers, subjects_per_class
from rpcore.evaluation.comparators import OTE, SDR, ESknn, PenalisedLDA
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


class Tuned(GridSearchCV):
    """A grid search whose folds keep subjects together. Ties go to the earlier setting."""

    def fit(self, X: np.ndarray, y: np.ndarray, groups: Any = None) -> Self:
        codes, subjects = np.unique(y, return_inverse=True)[1], subject_numbers(groups, len(y))
        _require(subjects_per_class(codes, subjects).min() > 1, "A class is too small to tune it.")
        splits = folds(codes, subjects, INNER_FOLDS, 0)
        self.set_params(cv=splits, scoring=_accuracy, error_score="raise")
        return super().fit(X, y)


class Centroids(NearestCentroid):
    """scikit-learn's `predict` stops dividing by the pooled variances when classes are equal."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise NotApplicable(reason)


@dataclass(frozen=True)
class Peer:
    """How to build a method for n training rows and p variables, and when it cannot be used.

    Attributes:
        most_rows, most_variables: beyond these, it would take too long.
        inverts: any covariance matrix that it inverts: that of "all" rows or of "each class".
    """

    build: Callable[[int, int], Any]
    most_rows: float = np.inf
    most_variables: float = np.inf
    inverts: str = ""

    def __call__(self, n: int, p: int, smallest_class: int) -> Any:
        slow = "It would take too long with more than"
        _require(n <= self.most_rows, f"{slow} {self.most_rows:,} rows.")
        _require(p <= self.most_variables, f"{slow} {self.most_variables:,} variables.")
        rows = {"all": n - 1, "each class": smallest_class}.get(self.inverts, np.inf)
        _require(p < rows, f"It needs more training rows in {self.inverts} than variables.")
        return self.build(n, p)


def _knn(n: int, p: int) -> Tuned:
    counts = [k for k in (11, 9, 7, 5, 3, 1) if k <= max(n / 3, 1)]
    return Tuned(KNeighborsClassifier(), {"n_neighbors": counts})


def _linear_svm(n: int, p: int) -> Tuned:
    return Tuned(SVC(kernel="linear", max_iter=200_000), {"C": [c / p for c in (0.1, 1, 10, 100)]})


def _radial_svm(n: int, p: int) -> Tuned:
    grid = {"C": [1, 10, 100], "gamma": [g / p for g in (0.1, 0.3, 1, 3)]}
    return Tuned(SVC(max_iter=200_000), grid)


def _shrunken_centroids(n: int, p: int) -> Tuned:
    return Tuned(Centroids(priors="empirical"), {"shrink_threshold": [4, 3, 2, 1.5, 1, 0.5, 0.01]})


def _lasso(n: int, p: int) -> Tuned:
    # Before scikit-learn 1.8, `penalty` chose the lasso; since then, `l1_ratio` does.
    l1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1}
    lasso = OneVsRestClassifier(LogisticRegression(**l1, solver="liblinear", random_state=0))
    return Tuned(lasso, {"estimator__C": [c / np.sqrt(n) for c in (0.3, 0.6, 1, 2, 5, 15, 100)]})


def _gaussian_process(n: int, p: int) -> GaussianProcessClassifier:
    return GaussianProcessClassifier(ConstantKernel(4.0) * RBF(np.sqrt(p)))


def _boosting(n: int, p: int) -> Boosted:
    return Boosted(min_samples_leaf=int(np.clip(n // 20, 1, 20)))


PEERS = {
    BASELINE: Peer(lambda n, p: DummyClassifier()),
    "LDA alone": Peer(lambda n, p: LDA(), inverts="all"),
    "QDA alone": Peer(lambda n, p: QDA(tol=1e-10), inverts="each class"),
    "kNN alone": Peer(_knn),
    "Random forest": Peer(lambda n, p: Forest(500)),
    "Linear SVM": Peer(_linear_svm, most_rows=3000),
    "Radial SVM": Peer(_radial_svm, most_rows=3000),
    "Gaussian process": Peer(_gaussian_process, most_rows=1000),
    "Nearest shrunken centroids": Peer(_shrunken_centroids),
    "L1 logistic regression": Peer(_lasso),
    "Shrinkage LDA": Peer(lambda n, p: LDA("lsqr", shrinkage="auto"), most_variables=4000),
    "Independence rule": Peer(lambda n, p: Centroids(priors="empirical")),
    "Gradient boosting": Peer(_boosting, most_variables=2500),
    "PenLDA": Peer(lambda n, p: Tuned(PenalisedLDA(), {"penalty": [0.3, 0.1, 0.03, 0.01, 0.001]})),
    "SDR5-LDA": Peer(lambda n, p: make_pipeline(SDR(), LDA()), 3000, inverts="all"),
    "SDR5-knn": Peer(lambda n, p: make_pipeline(SDR(), _knn(n, 5)), 3000, inverts="all"),
    "OTE": Peer(lambda n, p: OTE()),
    "ESknn": Peer(lambda n, p: ESknn(), most_rows=1000),
}
