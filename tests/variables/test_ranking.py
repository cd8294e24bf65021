from itertools import product

import numpy as np
import pandas as pd
import pytest
from rpcore.variables.explanation import examine_variables
from scipy import stats

from rpcore import RPEnsembleClassifier, rank_variables, simulate
from rpcore.ensemble.evidence import ALONE, class_evidence
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.variables.ranking import score_variables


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


def test_the_cross_is_found_with_its_pair_and_its_copy():
    data = simulate(1, 100, 15, random_state=0)
    X = data.X.assign(copy=-3 * data.X["X1"], constant=1.0, empty=np.nan)
    X = X.mask(np.outer(np.arange(100) % 17 == 0, X.columns == "X2"))
    tested = examine_variables(X, data.y, random_state=0)
    ranking = tested.ranking
    assert list(ranking)[:4] == ["score", "stability", "p_value", "selected"]
    assert set(ranking.query("selected").index) == {"X1", "X2", "copy"}
    assert ranking["score"]["X1"] == pytest.approx(ranking["score"]["copy"], rel=1e-3)
    assert ranking["stability"]["X2"] > 0.9
    assert ranking["score"].is_monotonic_decreasing
    assert set(tested.pairs.iloc[0, :2]) == {"X1", "X2"}
    assert set(tested.copies.iloc[0, :2]) == {"X1", "copy"}


def test_neither_units_nor_workers_matter():
    data = simulate(4, 50, 12, random_state=0)
    X = data.X.to_numpy()
    plain = rank_variables(X, data.y, random_state=1)
    rescaled = rank_variables(X * np.geomspace(1e-6, 1e6, 12) + 5, data.y, n_jobs=2, random_state=1)
    pd.testing.assert_frame_equal(plain.iloc[:, :8], rescaled.iloc[:, :8], rtol=1e-3)


def test_column_order_matters_no_more_than_the_seed():
    data = simulate(4, 150, 30, random_state=0)
    X = data.X.to_numpy()
    first, reseeded = (score_variables(X, data.y, random_state=seed) for seed in (0, 1))
    reversed_ = score_variables(X[:, ::-1], data.y, random_state=0)[::-1]
    assert np.abs(first - reversed_).mean() < 2 * np.abs(first - reseeded).mean() + 0.1


def test_unrelated_labels_select_nothing_even_with_replicates():
    alarms, naive = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        subjects = np.arange(96) // 6
        X = rng.normal(size=(16, 10))[subjects] + 0.2 * rng.normal(size=(96, 10))
        alarms.append(
            rank_variables(X, subjects % 2, subjects, random_state=seed)["selected"].any()
        )
        naive.append(score_variables(X, subjects % 2, random_state=seed).max() > 10)
    assert sum(alarms) <= 1
    assert all(naive)


def test_paired_rows_are_compared_within_their_subject():
    rng = np.random.default_rng(0)
    subjects, y = np.arange(24) // 2, np.arange(24) % 2
    X = rng.normal(size=(12, 8))[subjects] + 0.1 * rng.normal(size=(24, 8))
    X[:, 3] += 0.6 * y
    assert rank_variables(X, y, subjects, random_state=0).query("selected").index.tolist() == [3]


def test_rows_that_are_alike_by_chance_count_as_samples():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(100, 3))
    y = X[:, 1] + 0.4 * rng.normal(size=100) > 0.5
    assert rank_variables(X, y, random_state=0).query("selected").index.tolist() == [1]


def test_four_classes_and_a_change_of_spread():
    y = np.arange(160) % 4
    X = np.random.default_rng(1).normal(size=(160, 8))
    X[:, 2] += 1.5 * (y == 3)
    X[:, 5] *= np.where(y < 2, 1, 4)
    assert set(rank_variables(X, y, random_state=0).query("selected").index) == {2, 5}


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
