"""The regressions and the views, against slow and obvious references."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import RidgeCV

from rpcore import RPEnsembleClassifier
from rpcore.auto.emphasis import EMPHASES, TrainingSet
from rpcore.auto.ridge import PENALTIES, Ridge, fit_ridge
from rpcore.ensemble.rows import Rows


def problem(n=30, p=6, n_classes=3):
    rng, y = np.random.default_rng(0), np.sort(np.arange(n) % n_classes)
    Z = rng.normal(size=(n, p)) + 0.7 * y[:, None]
    return Z - Z.mean(axis=0), Rows(y, np.arange(n)), rng.normal(size=(200, p))


@pytest.mark.parametrize("p", [6, 50])
def test_ridge_regression_is_tuned_by_leave_one_out(p):
    Z, rows, new = problem(p=p)
    ridge = RidgeCV(PENALTIES["linear"] * (Z**2).sum() / len(Z)).fit(Z, np.eye(3)[rows.y])
    expected = new @ ridge.coef_.T
    scores = fit_ridge(Ridge("linear", "none"), Z, rows, 0).scores(new)
    np.testing.assert_allclose(scores / scores.std(), expected / expected.std(), atol=1e-4)


def test_an_unselected_ensemble_tends_to_ridge_regression():
    Z, rows, new = problem(40, 100, 2)
    ensemble = RPEnsembleClassifier("lda", 15, 2000, 1, random_state=0).fit(Z, rows.y)
    scores = fit_ridge(Ridge("ridge", "none"), Z, rows, 0).scores(new)
    assert np.corrcoef(scores[:, 1], ensemble.vote_shares(new)[:, 1])[0, 1] > 0.97


@pytest.mark.parametrize("kind", ["gaussian", "laplace"])
def test_kernel_ridge_regression_is_scaled_by_really_leaving_one_out(kind):
    Z, rows, new = problem()
    n, targets = len(Z), np.eye(3)[rows.y] - 1 / 3
    unit = np.sqrt(np.median(cdist(Z, Z, "sqeuclidean")[~np.eye(n, dtype=bool)]))

    def kernel(A, B):
        distances = cdist(A, B) / unit
        return np.exp(-distances if kind == "laplace" else -2 * distances**2)

    def predict(kept, queries):
        gram = kernel(Z[kept], Z[kept]) + PENALTIES[kind] * (1 - kernel(Z, Z).mean()) * np.eye(
            len(kept)
        )
        system = np.block([[gram, np.ones((len(kept), 1))], [np.ones(len(kept)), 0]])
        solution = np.linalg.solve(system, np.vstack([targets[kept], np.zeros(3)]))
        return kernel(queries, Z[kept]) @ solution[:-1] + solution[-1]

    left_out = np.vstack([predict(np.delete(np.arange(n), i), Z[[i]]) for i in range(n)])
    expected = predict(np.arange(n), new) / (left_out + targets / (n - 1)).std()
    scores = fit_ridge(Ridge(kind, "none"), Z, rows, 0).scores(new)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize("emphasis", EMPHASES)
def test_a_view_keeps_the_distances_to_the_training_rows(emphasis):
    X, rows, new = problem(p=80)
    view, Z = TrainingSet(X, rows.y, rows.subjects, len(X)).view("robust", emphasis)
    full = [view.preprocessor.transform(A[:, view.columns]) * view.weights for A in (new, X)]
    assert (view.basis is None) == (emphasis == "screened")
    np.testing.assert_allclose(cdist(view.transform(new), Z), cdist(*full), rtol=1e-4)


def test_rare_values_that_go_together_are_no_evidence():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = (rng.random((200, 300)) < 0.015) * 1.0
    X[:, 0] = rng.random(200) < 0.05 + 0.3 * y
    assert TrainingSet(X, y, np.arange(200), 200).evidence.argmax() == 0


@pytest.mark.parametrize("kind", ["ridge", "linear"])
def test_copies_of_each_row_do_not_weaken_the_penalty(kind):
    Z, rows, new = problem(p=25)
    copies = np.repeat(np.arange(len(Z)), 4)
    once = fit_ridge(Ridge(kind, "none"), Z, rows, 0).scores(new)
    repeated = fit_ridge(Ridge(kind, "none"), Z[copies], rows.take(copies), 0).scores(new)
    assert np.corrcoef(once.ravel(), repeated.ravel())[0, 1] > 0.98
