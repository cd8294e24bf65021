"""The results behind the method's figures, against plain refits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from rpcore import Analysis, Dataset, Recipe, figures, fresh_points, load_example, simulate
from rpcore.figures.planes import axis_title
from rpcore.inspection.distances import distortion
from rpcore.inspection.gallery import axes_table, points_table
from rpcore.inspection.planes import separating_plane

RECIPE = Recipe("qda", "gaussian", 2, 8, "standardise", 30)
WINE, CROSS = load_example("wine"), simulate(1, 120, 6, random_state=0)


def analysis_of(data=CROSS, seed=0, **changes):
    test = fresh_points(data, 1000)
    return Analysis(data, replace(RECIPE, **changes), test=test, random_state=seed)


@pytest.mark.parametrize("data", [WINE, CROSS], ids=["folds", "fresh"])
@pytest.mark.parametrize("balance", [False, True])
def test_fig_2_draws_the_headlines_own_ensemble(data, balance):
    def analysis(size):
        return analysis_of(data, 4, n_estimators=size).with_choices(balance=balance)

    curves = analysis(10).views.size_curves()
    assert curves.table["headline"][[7, 10]].tolist() == [
        analysis(k).evaluate().judged_error for k in (7, 10)
    ]
    drawn = next(t for t in figures.ensemble_size_figure(curves).data if "Your model" in t.name)
    assert drawn.y[-1] == analysis(10).evaluate().judged_error


def test_each_cell_of_the_map_is_what_those_sizes_give():
    found = analysis_of().views.size_map()
    assert found.table.index[-1] == (10, 50)
    for B2, B1 in (8, 30), (2, 10), (10, 50):
        analysis, cell = analysis_of(n_estimators=B1, n_candidates=B2), found.table.loc[B2, B1]
        assert cell["held-out error"] == analysis.evaluate().error
        recipe = analysis.choices.model
        fits = [recipe.estimator(seed).fit(CROSS.X, CROSS.y) for seed in range(3)]
        assert cell["training estimate"] == pytest.approx(fits[0][-1].estimated_error_)
        predictions = [fit.predict(analysis.test.X) for fit in fits]
        assert cell["predictions changed by the seed"] == pytest.approx(
            pdist(predictions, "hamming").mean()
        )
    assert f"the error is {analysis_of().evaluate().error:.1%}" in found.answer
    assert len(figures.size_map_figure(found).layout.shapes) == 3


@pytest.mark.parametrize("balance", [False, True])
def test_one_setting_has_one_error_under_repeated_folds(balance):
    data = replace(CROSS, X=CROSS.X[:40], y=CROSS.y[:40])
    analysis = Analysis(data, replace(RECIPE, n_estimators=5, n_candidates=2), balance=balance)
    result, views = analysis.evaluate(), analysis.views
    cell, curves = views.size_map().table.loc[2, 5], views.threshold_curves()
    drawn = figures.threshold_figure(curves, curves.chosen).data
    marker = next(trace for trace in drawn if trace.name == "As chosen")
    assert result.holdout.n_rounds > 1
    assert cell.iloc[0] == marker.y[0] == views.size_curves().errors[0, -1] == result.judged_error
    assert cell["training estimate"] != pytest.approx(
        result.judged_error
    )  # not the held-out rows' again


@pytest.mark.parametrize("projection", ["gaussian", "axis"])
def test_a_category_is_one_variable_under_its_own_name(projection):
    rng = np.random.default_rng(0)
    plan = pd.Categorical(rng.choice(["basic", "plus", "gold", "trial"], 200))
    X = pd.DataFrame({"plan": plan, "age": rng.normal(size=200), "spend": rng.normal(size=200)})
    data = Dataset(X, (plan == "gold") ^ (rng.random(200) < 0.05))
    views = Analysis(data, replace(RECIPE, base="lda", projection=projection)).views
    gallery, found = views.gallery(), views.consensus()
    axes = axes_table(gallery.blocks)
    assert set(axes["variable"]) <= set(X)
    shares = axes.groupby(["block", "projection", "axis"])["share"].sum()
    assert shares.tolist() == pytest.approx([1] * 12)
    assert (found.arrows.index[0], found.arrows["column"].iloc[0]) == ("plan", "plan = gold")
    winner = min((block.winner for block in gallery.blocks), key=lambda w: w.estimated_error)
    assert not winner.points[["x", "y"]].duplicated().any()
    if projection == "axis":
        assert "plan = gold" in map(axis_title, winner.axes)
    assert views.distortion().n == 200


def test_the_map_says_when_a_larger_search_helps():
    data = simulate(1, 200, 10, random_state=0)
    small = analysis_of(data, n_estimators=2, n_candidates=1, preprocessing="none")
    large = analysis_of(data, n_estimators=100, n_candidates=20, preprocessing="none")
    assert "search lowers the error" in small.views.size_map().answer
    assert "does not clearly lower" in large.views.size_map().answer


def test_adopting_a_threshold_moves_neither_curve():
    analysis = Analysis(CROSS, RECIPE, positive=1)
    adopted = analysis.with_choices(threshold=0.3)
    assert adopted.views.threshold_curves().table.equals(analysis.views.threshold_curves().table)


def test_another_threshold_needs_no_refit():
    analysis = analysis_of()
    curves = analysis.views.threshold_curves(1)
    refit = analysis.with_choices(model=RECIPE.estimator(0).set_params(ensemble__threshold=0.3))
    assert curves.outcome(0.3)[1].equals(refit.evaluate().confusion)
    assert curves.error_at(curves.chosen) == curves.evaluation.error


@pytest.mark.parametrize("focus", range(3))
def test_each_of_three_classes_has_a_threshold_that_gives_the_weighted_vote(focus):
    training = replace(WINE, X=WINE.X[::4], y=WINE.y[::4])
    curves = Analysis(training, RECIPE, test=WINE).views.threshold_curves(focus)
    assert curves.error_at(curves.chosen) == pytest.approx(curves.evaluation.error, abs=0.012)


def test_the_plane_shows_a_difference_in_spread_alone():
    plane = separating_plane(CROSS.X.to_numpy(), CROSS.y)
    assert (plane[:2] ** 2).sum() > 0.7 * (plane**2).sum()


@pytest.mark.parametrize("base", ["lda", "qda", "knn", "best"])
@pytest.mark.parametrize("d", [1, 2, 4])
def test_panels_show_the_ensembles_own_voters(base, d):
    analysis = analysis_of(base=base, d=d)
    (view,), result = analysis.views.gallery(range(21, 22)).blocks, analysis.evaluate()
    votes, panel = result.folds[0].voters[1][:, 21], view.winner
    points = panel.points[panel.points["held out"]]
    assert panel.held_out_error == np.mean(votes != result.truth)
    assert (points["vote"] == votes[points["sample"] - len(CROSS.y) - 1]).all()
    assert view.first.estimated_error == view.candidate_errors[0]
    assert panel.estimated_error == view.candidate_errors.min()
    if d <= 2:
        across = np.abs(points["x"].to_numpy()[:, None] - panel.grid[0]).argmin(axis=1)
        up = np.abs(points["y"].to_numpy()[:, None] - panel.grid[1]).argmin(axis=1)
        assert np.mean(panel.regions[up, across] == points["vote"]) > 0.85


@pytest.mark.parametrize("projection", ["gaussian", "sparse", "axis"])
@pytest.mark.parametrize("d", [2, 4])
def test_an_axis_is_the_sum_that_its_weights_say(projection, d):
    data = simulate(1, 120, 5, random_state=0, first_scale=3)
    gallery = analysis_of(data, projection=projection, d=d, preprocessing="none").views.gallery()
    panel = gallery.blocks[1].winner
    points = panel.points[~panel.points["held out"]]
    scaled = (data.X / data.X.std()).loc[points["sample"]]
    for side, axis in zip("xy", panel.axes, strict=True):
        rebuilt = scaled[axis.weights.index] @ axis.weights
        assert np.corrcoef(rebuilt, points[side])[0, 1] == pytest.approx(1)
    shares = axes_table(gallery.blocks).groupby(["block", "projection", "axis"])["share"].sum()
    assert shares.tolist() == pytest.approx([1] * 12)


def test_a_variable_in_large_units_takes_over_the_axes():
    data = simulate(2, 50, 20, random_state=0, first_scale=1000)
    (view, *_) = analysis_of(data, preprocessing="none").views.gallery().blocks
    assert axis_title(view.first.axes[0]) == "X1 100%"


def test_hovering_names_a_sample_and_its_votes():
    analysis = Analysis(replace(WINE, X=WINE.X.rename(index="<w{}>".format)), RECIPE)
    gallery, votes = analysis.views.gallery(), analysis.evaluate().votes
    figure = figures.projections_figure(gallery.blocks, gallery.classes, votes)
    text = figure.data[1].customdata[0]
    name = "<w" + text.partition("&lt;w")[2].partition("&gt;")[0] + ">"
    assert f"{votes.loc[name].iloc[-3:].max():.0%} for " in text
    assert set(points_table(gallery.blocks, gallery.classes)["vote"]) <= set(WINE.y)


def test_distortion_is_that_of_a_real_gaussian_matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 400))
    true = pdist(X, "sqeuclidean")
    real = np.abs(pdist(X @ rng.normal(size=(400, 50)), "sqeuclidean") / 50 / true - 1)
    table = distortion(np.r_[X, X[:1]], 3, 0).table  # a repeated row has no distance to keep
    assert table.loc[50, "typical pair"] == pytest.approx(np.median(real), rel=0.15)
    assert table.loc[1000, "worst pair"] < table.iloc[-1, 2]


def test_importances_rank_the_cross_first_and_claim_nothing():
    data = simulate(1, 200, 20, random_state=0)
    found = analysis_of(data, d=5, n_candidates=50, n_estimators=100).views.importances()
    assert set(found.importances().values.index[:2]) == {"X1", "X2"}
    assert "X" not in found.importances().answer
    assert "all the dimensions" in analysis_of(d=6).views.importances().importances().answer
