"""A linear SVM on standardised variables, its cost tuned on one Gram matrix."""

from collections.abc import Iterator

import numpy as np
from sklearn.svm import SVC

COSTS = 2.0 ** np.arange(-4, 5)
FOLDS = 3


def assign_folds(y: np.ndarray) -> np.ndarray:
    """Deal the rows to the folds class by class, so every fold leaves both classes to train on."""
    return np.argsort(np.argsort(y, kind="stable")) % FOLDS


def _solve(gram: np.ndarray, y: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    svm = SVC(C=cost, kernel="precomputed", random_state=0).fit(gram, y)
    dual = np.zeros(len(y))
    dual[svm.support_] = svm.dual_coef_[0]
    return dual, svm.intercept_[0]


def _cost_path(gram: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """The solution at each cost. Once no row's weight reaches the cost, it no longer changes."""
    binding = True
    for cost in COSTS:
        if binding:
            dual, intercept = _solve(gram, y, cost)
            binding = np.abs(dual).max() >= cost
        yield dual, intercept


def _best_cost(gram: np.ndarray, y: np.ndarray) -> float:
    folds = assign_folds(y)
    mistakes = np.zeros(len(COSTS))
    for fold in range(FOLDS):
        held, train = folds == fold, folds != fold
        across, truth = gram[np.ix_(held, train)], y[held] == 2
        path = _cost_path(gram[np.ix_(train, train)], y[train])
        mistakes += [np.sum((across @ dual + intercept >= 0) != truth) for dual, intercept in path]
    return float(COSTS[np.argmin(mistakes)])


def tuned_svm(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights and intercept, in the units of X, of the rule that is positive for class 2."""
    centre, scale = X.mean(axis=0), X.std(axis=0, ddof=1)
    Z = (X - centre) / scale
    gram = Z @ Z.T
    dual, intercept = _solve(gram, y, COSTS[0])
    # In high dimensions the smallest cost seldom binds, and then all costs give the same rule.
    if np.abs(dual).max() >= COSTS[0]:
        dual, intercept = _solve(gram, y, _best_cost(gram, y))
    weights = dual @ Z / scale
    return weights, float(intercept - weights @ centre)
