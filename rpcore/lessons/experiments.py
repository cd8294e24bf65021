"""The experiments behind the lessons. Each takes a few seconds at most."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.random_projection import johnson_lindenstrauss_min_dim

from rpcore.data.origin import Origin
from rpcore.ensemble.recipe import BASE_NAMES, Recipe
from rpcore.evaluation.cross_validation import Outcome, cast_ballot, hold_election
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.settings import Settings
from rpcore.inspection.ensemble_size import SizeCurves, size_curves
from rpcore.inspection.gallery import Gallery, fit_gallery
from rpcore.inspection.threshold_curves import ThresholdCurves, threshold_curves
from rpcore.parallel import run_tasks

JOBS = -1
PLAIN = Recipe("qda", "gaussian", 2, 50, "none", 100)


def pose(model: int, n: int, p: int, seed: int, prior: float = 0.5) -> Problem:
    return Problem.pose(
        Origin.of("simulate", model=model, n=n, p=p, prior=prior, random_state=seed), seed
    )


def _outcome(recipe: Recipe, holdout: Holdout, seed: int) -> Outcome:
    return hold_election(Settings(recipe, seed), holdout, JOBS).outcome(recipe.n_estimators)


def distortion(n: int, p: int, seed: int) -> pd.DataFrame:
    """How much squared distances change under a Gaussian projection, for each d."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    dimensions = [2, 5, 10, 20, 50, 100, 200, 500, 1000]
    Z, true = X @ rng.standard_normal((p, dimensions[-1])), pdist(X, "sqeuclidean")
    changes = np.abs([pdist(Z[:, :d], "sqeuclidean") / d / true - 1 for d in dimensions])
    tolerances = np.linspace(0.99, 0.05, 400)
    needed = johnson_lindenstrauss_min_dim(n, eps=tolerances)
    columns = {
        "worst pair": changes.max(axis=1),
        "typical pair": np.median(changes, axis=1),
        "Johnson–Lindenstrauss bound": np.interp(dimensions, needed, tolerances, left=np.nan),
    }
    return pd.DataFrame(columns, pd.Index(dimensions, name="d"))


def three_galleries(p: int, n_candidates: int, seed: int) -> dict[str, Gallery]:
    holdout = pose(1, 200, p, seed).holdout
    recipe = replace(PLAIN, projection="haar", n_candidates=n_candidates, n_estimators=16)
    return {base: fit_gallery(replace(recipe, base=base), seed, holdout) for base in BASE_NAMES}


def select_then_vote(model: int, base: str, seed: int) -> tuple[pd.Series, Problem]:
    problem, recipe = pose(model, 100, 20, seed), replace(PLAIN, base=base)
    holdout, (train, test) = problem.holdout, problem.holdout.splits[0]
    unselected = cast_ballot(replace(recipe, n_candidates=1), seed, holdout, (train, test), JOBS)
    fitted = fit_rows(recipe.estimator(seed, JOBS), holdout.data, train)
    new, truth = holdout.data.table(test), holdout.data.y[test]
    votes = fitted[-1].individual_votes(as_last_step_sees(fitted, new))
    errors = {
        "One random projection": np.mean(unselected.votes != truth[:, None]),
        "Vote without selection (B2 = 1)": np.mean(
            unselected.count(recipe.n_estimators).predicted != truth
        ),
        "The single best of all 5,000": np.mean(
            votes[:, fitted[-1].voters_.errors.argmin()] != truth
        ),
        "Select, then vote": np.mean(fitted.predict(new) != holdout.data.classes[truth]),
    }
    return pd.Series(errors, name="held-out error"), problem


def how_many(model: int, seed: int) -> tuple[dict[str, SizeCurves], pd.DataFrame, Problem]:
    """Fig. 2 for each base, and what a majority of B1 voters loses against infinitely many."""
    problem = pose(model, 50, 20, seed)
    holdout = problem.holdout
    sizes = np.array([1, 3, 5, 9, 15, 25, 51, 101])
    curves, excess = {}, {}
    for base, name in BASE_NAMES.items():
        recipe = replace(PLAIN, base=base, n_candidates=20, n_estimators=64)
        curves[name] = list(size_curves([recipe], holdout, seed, JOBS))[-1]
        ballot = cast_ballot(
            replace(recipe, n_estimators=1001), seed, holdout, holdout.splits[0], JOBS
        )
        wrong = np.mean(ballot.votes != holdout.data.y[holdout.held_out, None], axis=1)
        # Given the data, the voters are independent, so the wrong votes on a row are binomial.
        expected = stats.binom.sf(sizes[:, None] // 2, sizes[:, None], wrong).mean(axis=1)
        excess[name] = expected - np.mean(wrong > 0.5)
    return curves, pd.DataFrame(excess, pd.Index(sizes, name="B1")), problem


def six_thresholds(prior: float, seed: int) -> dict[str, ThresholdCurves]:
    return {
        f"n = {n}, class 1: {share:.0%}": threshold_curves(
            _outcome(replace(PLAIN, n_estimators=200), pose(3, n, 100, seed, share).holdout, seed)
        )
        for share in (0.5, prior)
        for n in (50, 200, 1000)
    }


def _grid_cell(holdout: Holdout, seed: int, recipe: Recipe) -> dict[str, float]:
    (train, test), data = holdout.splits[0], holdout.data
    fitted = fit_rows(recipe.estimator(seed), data, train)
    return {
        "d": recipe.d,
        "B2": recipe.n_candidates,
        "held-out error": 1 - fitted.score(data.table(test), data.classes[data.y[test]]),
        "own estimate": fitted[-1].estimated_error_,
    }


def choosing(model: int, base: str, seed: int) -> pd.DataFrame:
    recipes = [
        replace(PLAIN, base=base, d=d, n_candidates=b2, n_estimators=96)
        for d in (2, 5, 10)
        for b2 in (1, 2, 5, 20, 100)
    ]
    task = partial(_grid_cell, pose(model, 100, 50, seed).holdout, seed)
    return pd.DataFrame(run_tasks(task, recipes, JOBS)).set_index(["d", "B2"])


def fooling(n: int, n_candidates: int, seed: int) -> tuple[Gallery, dict[str, float]]:
    holdout = pose(2, n, 100, seed).holdout.shuffled(0)
    recipe = replace(PLAIN, base="lda", d=5, n_candidates=n_candidates)
    return fit_gallery(replace(recipe, n_estimators=16), seed, holdout), _grid_cell(
        holdout, seed, recipe
    )


def _errors(cases: dict[str, tuple[Recipe, Holdout]], seed: int) -> pd.Series:
    errors = {name: _outcome(*case, seed).evaluation.error for name, case in cases.items()}
    return pd.Series(errors, name="held-out error")


def rescaled_variable(seed: int) -> tuple[pd.Series, Problem]:
    problem, recipe = pose(2, 100, 50, seed), replace(PLAIN, base="knn", d=5)
    data = problem.holdout.data
    stretched = replace(problem.holdout, data=data._replace(X=data.X * np.r_[1000, np.ones(49)]))
    cases = {
        "Every variable in its own units": (recipe, problem.holdout),
        "One variable multiplied by 1,000": (recipe, stretched),
        "The same, standardised": (replace(recipe, preprocessing="standardise"), stretched),
    }
    return _errors(cases, seed), problem


def heavy_tails(seed: int) -> tuple[pd.Series, Problem]:
    problem, recipe = pose(4, 200, 100, seed), replace(PLAIN, base="lda", d=5)
    recipes = {
        "LDA on the raw values": recipe,
        "LDA on ranks": replace(recipe, preprocessing="ranks"),
        "kNN on axis-aligned projections": replace(recipe, base="knn", projection="axis"),
    }
    return _errors({name: (each, problem.holdout) for name, each in recipes.items()}, seed), problem


def needles(seed: int) -> tuple[pd.Series, Problem]:
    few, many = pose(1, 100, 20, seed), pose(1, 100, 2000, seed)
    cases = {
        "2 signals among 20 variables": (PLAIN, few.holdout),
        "2 signals among 2,000": (PLAIN, many.holdout),
        "The same, with adaptive axes": (replace(PLAIN, projection="adaptive"), many.holdout),
    }
    return _errors(cases, seed), many
