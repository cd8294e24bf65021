"""The study's classifiers, with the settings of the paper's footnote 2. Classes are 1 and 2."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.study.svm import tuned_svm


class LinearRule(NamedTuple):
    """Class 2 where `x @ weights + intercept >= 0`. Its error needs no test sample."""

    weights: np.ndarray
    intercept: float


Rule = LinearRule | Callable[[np.ndarray], np.ndarray]
"""A fitted classifier. A callable takes float32 rows and says which it puts in class 2."""


class Classifier(NamedTuple):
    """`fit(X, y, seed)` is not applicable when a class has fewer rows than `min_class_size`."""

    title: str
    fit: Callable[[np.ndarray, np.ndarray, int], Rule]
    min_class_size: int = 1


def _log_odds(y: np.ndarray) -> float:
    return float(np.log(np.sum(y == 2) / np.sum(y == 1)))


def fit_lda(X: np.ndarray, y: np.ndarray, seed: int, diagonal: bool = False) -> Rule:
    """Fit LDA with a pseudo-inverse or, with a `diagonal` covariance, the independence rule."""
    means = np.stack([X[y == 1].mean(axis=0), X[y == 2].mean(axis=0)])
    residuals = (X - means[y - 1]) / np.sqrt(len(y) - 2)
    scale = np.linalg.norm(residuals, axis=0)
    direction = (means[1] - means[0]) / scale
    if not diagonal:
        # The correlation matrix is Z'Z, whose Moore–Penrose inverse is Z' (ZZ')⁺ (ZZ')⁺ Z.
        Z = residuals / scale
        values, vectors = np.linalg.eigh(Z @ Z.T)
        rank = values > 1e-10 * values[-1]
        root = (vectors[:, rank] / values[rank]).T @ Z
        direction = root.T @ (root @ direction)
    weights = direction / scale
    return LinearRule(weights, _log_odds(y) - weights @ means.mean(axis=0))


def fit_naive_bayes(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    """Fit Gaussian naive Bayes, as a quadratic form that is quick on the large test sample."""
    means = np.stack([X[y == k].mean(axis=0) for k in (1, 2)])
    precisions = 1 / np.stack([X[y == k].var(axis=0, ddof=1) for k in (1, 2)])
    contrast = np.array([-1, 1])
    quadratic = (-contrast @ precisions / 2).astype(np.float32)
    linear = (contrast @ (precisions * means)).astype(np.float32)
    constant = _log_odds(y) + np.sum(contrast @ (np.log(precisions) - precisions * means**2)) / 2
    return lambda rows: np.square(rows) @ quadratic + rows @ linear + constant >= 0


def fit_nearest_neighbour(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    train = X.astype(np.float32)
    half_norms = np.sum(train**2, axis=1) / 2
    return lambda rows: y[np.argmax(rows @ train.T - half_norms, axis=1)] == 2


def fit_svm(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    return LinearRule(*tuned_svm(X, y))


def fit_tree(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    tree = DecisionTreeClassifier(min_samples_split=4, min_samples_leaf=2, random_state=seed)
    # A tied leaf takes the first label, which must be the larger class.
    tree.fit(X.astype(np.float32), y == 1, check_input=False)
    return lambda rows: ~tree.predict(rows, check_input=False)


def fit_largest_class(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    return LinearRule(np.zeros(X.shape[1]), _log_odds(y))


def fit_ensemble(X: np.ndarray, y: np.ndarray, seed: int) -> Rule:
    ensemble = RPEnsembleClassifier(n_jobs=1, random_state=seed).fit(X, y)
    return lambda rows: ensemble.predict(rows) == 2


CLASSIFIERS = {
    "lda": Classifier("LDA", fit_lda),
    "ir": Classifier("Independence rule", partial(fit_lda, diagonal=True)),
    "nb": Classifier("Naive Bayes", fit_naive_bayes, min_class_size=2),
    "1nn": Classifier("Nearest neighbour", fit_nearest_neighbour),
    "svm": Classifier("Linear SVM", fit_svm, min_class_size=2),
    "tree": Classifier("Tree", fit_tree),
    "largest": Classifier("Largest class", fit_largest_class),
    "ensemble": Classifier("RP ensemble", fit_ensemble),
}
PAPER_CLASSIFIERS = ("lda", "ir", "nb", "1nn", "svm", "tree")
