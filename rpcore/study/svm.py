"""A linear SVM on standardised variables, its cost tuned on one Gram matrix."""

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


def _best_cost(gram: np.ndarray, y: np.ndarray) -> float:
    """Cross-validate the costs. Once no row's weight reaches the cost, the rule stays the same."""
    folds, mistakes = assign_folds(y), np.zeros(len(COSTS))
    for fold in range(FOLDS):
        held, train = folds == fold, folds != fold
        is_binding = True
        for place, cost in enumerate(COSTS):
            if is_binding:
                dual, intercept = _solve(gram[np.ix_(train, train)], y[train], cost)
                is_binding = np.abs(dual).max() >= cost
            predicted = gram[np.ix_(held, train)] @ dual + intercept >= 0
            mistakes[place] += np.sum(predicted != (y[held] == 2))
    return float(COSTS[np.argmin(mistakes)])


def tuned_svm(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the weights and intercept, in X's units, of a rule that is positive for class 2."""
    centre, scale = X.mean(axis=0), X.std(axis=0, ddof=1)
    Z = (X - centre) / scale
    gram = Z @ Z.T
    dual, intercept = _solve(gram, y, COSTS[0])
    # In high dimensions the smallest cost seldom binds, and then all costs give the same rule.
    if np.abs(dual).max() >= COSTS[0]:
        dual, intercept = _solve(gram, y, _best_cost(gram, y))
    weights = dual @ Z / scale
    return weights, float(intercept - weights @ centre)
