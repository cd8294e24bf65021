"""The results behind the four views, against plain refits."""

from dataclasses import replace

import numpy as np
import pytest

from rpcore.data.origin import Origin
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.cross_validation import hold_election
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.result import assess
from rpcore.evaluation.settings import Settings
from rpcore.inspection.ensemble_size import size_curves
from rpcore.inspection.gallery import fit_gallery, separating_plane
from rpcore.inspection.importances import fit_twins
from rpcore.inspection.threshold_curves import threshold_curves
from rpcore.variables.panel import kept_curve

RECIPE = Recipe("qda", "gaussian", 2, 8, "standardise", 30)
WINE = Origin.of("load_example", name="wine")
CROSS = Origin.of("simulate", model=1, n=120, p=6, prior=0.5, random_state=0)


@pytest.mark.parametrize("origin", [WINE, CROSS])
def test_a_smaller_ensemble_needs_no_refit(origin):
    holdout = Problem.pose(origin, 0).holdout.first_round()
    outcome = hold_election(Settings(RECIPE, 4), holdout).outcome(7)
    refit = assess(replace(RECIPE, n_estimators=7).estimator(4), holdout)
    assert (outcome.evaluation.predicted == refit.predicted).all()
    curves = next(size_curves([RECIPE] * 5, holdout, 4))
    assert curves.errors[0, curves.sizes == 7] == pytest.approx(refit.error)
    assert curves.up_to(7).sizes[-1] == 7


def test_another_threshold_needs_no_refit():
    holdout = Problem.pose(CROSS, 0).holdout
    curves = threshold_curves(hold_election(Settings(RECIPE), holdout).outcome(30))
    refit = assess(RECIPE.estimator(0).set_params(ensemble__threshold=0.3), holdout)
    assert curves.confusion_at(0.3).equals(refit.confusion)
    assert curves.error_at(curves.chosen) == curves.evaluation.error


@pytest.mark.parametrize("focus", range(3))
def test_each_of_three_classes_has_a_threshold_that_gives_the_weighted_vote(focus):
    holdout = Problem.pose(WINE, 0).holdout.with_training_size(40, 1)
    curves = threshold_curves(hold_election(Settings(RECIPE), holdout).outcome(29), focus)
    assert curves.error_at(curves.chosen) == pytest.approx(curves.evaluation.error, abs=0.008)


def test_the_plane_shows_a_difference_in_spread_alone():
    data = Problem.pose(CROSS, 0).data
    plane = separating_plane(data.X, data.y)
    assert (plane[:2] ** 2).sum() > 0.7 * (plane**2).sum()


@pytest.mark.parametrize("base", ["lda", "qda", "knn"])
@pytest.mark.parametrize("d", [1, 2, 4])
def test_panels_show_the_ensembles_own_voters(base, d):
    holdout, recipe = Problem.pose(CROSS, 0).holdout, replace(RECIPE, base=base, d=d)
    view = fit_gallery(replace(recipe, n_estimators=16), 0, holdout).view(5)
    votes = hold_election(Settings(recipe), holdout).ballots[0].votes[:, 5]
    assert view.winner.held_out_error == np.mean(votes != holdout.data.y[holdout.held_out])
    assert view.first.estimated_error == view.candidate_errors[0]
    assert view.winner.estimated_error == view.candidate_errors.min()
    if d <= 2:
        panel, points = view.winner, view.winner.points
        across = np.abs(points["x"].to_numpy()[:, None] - panel.grid_x).argmin(axis=1)
        up = np.abs(points["y"].to_numpy()[:, None] - panel.grid_y).argmin(axis=1)
        shaded_wrong = (panel.regions[up, across] != points["class"])[points["held out"]]
        assert shaded_wrong.mean() == pytest.approx(panel.held_out_error, abs=0.12)


@pytest.mark.parametrize("projection", ["gaussian", "adaptive"])
def test_only_the_cross_rises_above_chance(projection):
    data = Problem.pose(Origin.of("simulate", model=1, n=200, p=20, random_state=0), 0).data
    found = fit_twins(Recipe("qda", projection, 5, 50, "none", 100), 0, data).importances()
    assert set(found.values.index[found.values > found.chance]) == {"X1", "X2"}


def test_variables_are_chosen_inside_each_fold():
    X = np.random.default_rng(0).normal(size=(40, 400))
    holdout = Holdout.cross_validation(X, np.arange(40) % 2, random_state=0).first_round()
    curve = kept_curve([replace(RECIPE, base="lda")] * 5, holdout, 0)
    assert curve.table["error"].min() > 0.3
    assert curve.answer.startswith("With no number of variables")


def test_two_variables_are_enough_for_the_cross():
    assert kept_curve([RECIPE], Problem.pose(CROSS, 0).holdout, 0).answer.startswith("2 variables")
