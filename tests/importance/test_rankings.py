from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from rpcore import Analysis, Recipe, RPEnsembleClassifier, simulate
from rpcore.ensemble.evidence import ALONE, class_evidence
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.inspection.winners import leaning_winners

SMALL = Recipe("qda", "gaussian", 2, 20, "none", 80)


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


def test_axis_aligned_winners_count_by_their_gain():
    data = simulate(1, 200, 100, random_state=0)
    model = RPEnsembleClassifier("qda", 2, 200, 200, "axis", random_state=0).fit(data.X, data.y)
    assert set(np.argsort(model.importances())[-2:]) == {0, 1}
    assert set(np.argsort(model.importances("frequency"))[-2:]) != {0, 1}


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_only_true_variables_stand_above_the_shuffles(is_shuffled):
    data = simulate(1, 200, 12, shuffle_labels=is_shuffled, random_state=0)
    ranking = Analysis(data, SMALL).views.ranking()
    assert set(ranking.values.index[ranking.stands_out]) == (set() if is_shuffled else {"X1", "X2"})
    assert ("no variable" in ranking.answer) == is_shuffled
    assert ("the top 2 of 12" in ranking.truth_in_words(["X1", "X2"])) != is_shuffled


@pytest.mark.parametrize("projection", ["gaussian", "axis"])
def test_the_build_up_is_the_ranking_of_each_smaller_ensemble(projection):
    data, recipe = simulate(2, 60, 8, random_state=0), replace(SMALL, projection=projection)
    analysis = Analysis(data, recipe)
    selection = analysis.views.importances()
    sizes = selection.build_up(data.X.columns)
    for size in sizes.index[[3, -3, -1]]:
        smaller = analysis.with_choices(model=replace(recipe, n_estimators=int(size)))
        np.testing.assert_allclose(
            sizes.loc[size] / sizes.loc[size].sum(), smaller.steps.reliance()
        )
    shares = selection.winners("X1")["share"]
    assert shares.mean() * 2 == pytest.approx(selection.importances("frequency").values["X1"])
    assert shares[leaning_winners(selection, "X1")[0].block] == pytest.approx(shares.max())
