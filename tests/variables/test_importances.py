from itertools import product

import numpy as np
import pytest
from scipy import stats

from rpcore import RPEnsembleClassifier, simulate
from rpcore.ensemble.evidence import ALONE, class_evidence
from rpcore.ensemble.projections import PROJECTIONS


def test_evidence_is_the_f_test_of_nested_regressions():
    rng = np.random.default_rng(0)
    Z, y, weights = rng.normal(size=(120, 5)), np.arange(120) % 3, rng.uniform(0.5, 2, 120)
    Z[:, 0] += 0.5 * Z[:, 1] * (y == 1) + 0.3 * y
    alone = class_evidence(Z, y, np.arange(5), np.ones(120), ALONE)
    anova = stats.f_oneway(*(Z[y == r] for r in range(3))).pvalue
    np.testing.assert_allclose(alone, -np.log(anova), rtol=0.01)

    shared = np.c_[np.ones(120), Z[:, 1], Z[:, 2], Z[:, 1] * Z[:, 2]]
    separate = np.hstack([shared * (y == r)[:, None] for r in range(3)])
    small, full = (
        np.linalg.lstsq(A * weights[:, None], Z[:, 0] * weights)[1][0] for A in (shared, separate)
    )
    expected = -stats.f.logsf((small - full) / 8 / (full / 108), 8, 108)
    found = class_evidence(Z, y, np.array([0]), weights, np.array([[1, 2]]))
    assert found[0] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("projection", "measure"),
    [
        *product(PROJECTIONS, ["default"]),
        *product(["gaussian", "haar", "axis"], ["frequency", "vip"]),
    ],
)
def test_the_ensembles_own_ranking_finds_the_cross(projection, measure):
    data = simulate(1, 200, 12, random_state=0)
    model = RPEnsembleClassifier("qda", 3, 100, 50, projection, random_state=0).fit(data.X, data.y)
    assert set(np.argsort(model.importances(measure))[-2:]) == {0, 1}


@pytest.mark.parametrize("base", ["lda", "qda", "knn"])
def test_the_ensembles_own_ranking_works_in_the_row_span(base):
    y = np.arange(50) % 2
    X = np.random.default_rng(0).normal(size=(50, 300))
    X[:, [7, 100, 250]] += 2.5 * y[:, None]
    model = RPEnsembleClassifier(base, random_state=0).fit(X, y)
    assert set(np.argsort(model.feature_importances_)[-3:]) == {7, 100, 250}


@pytest.mark.parametrize("projection", ["gaussian", "sparse"])
def test_vip_and_frequency_against_their_definitions(projection):
    data = simulate(2, 40, 6, random_state=0)
    model = RPEnsembleClassifier("lda", 2, 21, 5, projection, random_state=0).fit(data.X, data.y)
    A = model.projection_matrices()
    scaled = np.abs(A) * data.X.std().to_numpy()
    vip = np.median((scaled / np.linalg.norm(scaled, axis=2, keepdims=True)).sum(axis=1), axis=0)
    np.testing.assert_allclose(model.importances("vip"), vip, rtol=1e-5)
    frequency = (A**2 / (A**2).sum(axis=2, keepdims=True)).sum(axis=1).mean(axis=0)
    np.testing.assert_allclose(model.importances("frequency"), frequency)
