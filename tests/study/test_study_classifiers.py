import numpy as np
import pytest
from scipy.stats import norm
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from rpcore.data.weihs_kassner import BlockModel
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.selection import relief
from rpcore.study.svm import COSTS, assign_folds


@pytest.fixture(params=[(12, 12), (12, 120), (40, 6)], ids=str)
def problem(request):
    n, p = request.param
    model = BlockModel("A", p, 2, 0.5, 0.3, 0.25)
    rng = np.random.default_rng(1)
    return *model.sample(n, rng), model.sample(400, rng, np.float32)[0]


@pytest.mark.parametrize("name", ["lda", "ir"])
def test_discriminants_match_the_dense_formula(problem, name):
    X, y, _ = problem
    one, two = X[y == 1], X[y == 2]
    pooled = ((len(one) - 1) * np.cov(one.T) + (len(two) - 1) * np.cov(two.T)) / (len(y) - 2)
    scales = np.outer(*[np.sqrt(np.diag(pooled))] * 2)
    correlation = pooled / scales if name == "lda" else np.eye(len(pooled))
    weights = np.linalg.pinv(correlation, 1e-10) / scales @ (two.mean(0) - one.mean(0))
    intercept = np.log(len(two) / len(one)) - weights @ (one.mean(0) + two.mean(0)) / 2
    rule = CLASSIFIERS[name].fit(X, y, 0)
    assert rule.weights == pytest.approx(weights)
    assert rule.intercept == pytest.approx(intercept)


def test_naive_bayes_matches_a_product_of_densities(problem):
    X, y, rows = problem
    one, two = (
        norm.logpdf(rows, X[y == k].mean(0), X[y == k].std(0, ddof=1)).sum(1) + np.log(sum(y == k))
        for k in (1, 2)
    )
    assert np.array_equal(CLASSIFIERS["nb"].fit(X, y, 0)(rows), two > one)


def test_nearest_neighbour_matches_scikit_learn(problem):
    X, y, rows = problem
    expected = KNeighborsClassifier(1).fit(X, y).predict(rows) == 2
    assert np.array_equal(CLASSIFIERS["1nn"].fit(X, y, 0)(rows), expected)


def test_svm_matches_a_search_over_every_cost(problem):
    X, y, rows = problem
    centre, scale = X.mean(0), X.std(0, ddof=1)
    Z, folds = (X - centre) / scale, PredefinedSplit(assign_folds(y))
    svms = [SVC(kernel="linear", C=cost) for cost in COSTS]
    best = min(svms, key=lambda svm: np.sum(cross_val_predict(svm, Z, y, cv=folds) != y))
    expected = best.fit(Z, y).decision_function((rows - centre) / scale)
    rule = CLASSIFIERS["svm"].fit(X, y, 0)
    assert rows @ rule.weights + rule.intercept == pytest.approx(expected, abs=0.01)


def test_the_tree_splits_off_two_rows_but_never_one():
    X = np.arange(12.0)[:, None]
    rows = X.astype(np.float32)
    two, one = np.repeat([1, 2], [2, 10]), np.repeat([1, 2], [1, 11])
    assert np.array_equal(CLASSIFIERS["tree"].fit(X, two, 0)(rows), two == 2)
    assert CLASSIFIERS["tree"].fit(X, one, 0)(rows).all()


def test_relief_matches_a_worked_example():
    # In units of the range, the nearest hit differs by (0, 1) and the nearest miss by (1, 0).
    X = np.array([[0.0, 0], [0, 50], [2, 0], [2, 50]])
    assert relief(X, np.array([1, 1, 2, 2]), neighbours=1) == pytest.approx([1, -1])
