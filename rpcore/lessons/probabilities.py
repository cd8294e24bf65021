"""Gneiting and Lerch's point: a share of the votes is no probability until it is calibrated."""

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import expit

from rpcore.analysis import Analysis
from rpcore.data.simulation import MODELS
from rpcore.evaluation.assessment import vote
from rpcore.evaluation.result import Evaluation
from rpcore.figures.lessons import panels
from rpcore.lessons.lesson import B2_TITLE, Control, Finding, Setting, model_control
from rpcore.lessons.measures import by_change, first_below

N_DRAWN = 800
SUREST = 1e-3  # no probability is claimed to be nearer to 0 or 1
SUITED = {1: ("qda", 10), 3: ("qda", 50), 4: ("knn", 50)}
"""A base classifier and a p for each model whose densities read the variables as they are."""
CONTROLS = model_control("model12", 1, SUITED), Control("search12", B2_TITLE, (1, 10, 100), 10)
EXERCISE = Setting(1, 200, 10, page="threshold").with_recipe(n_candidates=1)


def beta_calibration(shares: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Fit the shapes of the beta distribution function with the best logarithmic score."""

    def score(logs: np.ndarray) -> float:
        claimed = stats.beta.cdf(shares, *np.exp(logs)).clip(SUREST, 1 - SUREST)
        return -np.log(np.where(y == 1, claimed, 1 - claimed)).mean()

    a, b = np.exp(optimize.minimize(score, np.zeros(2), bounds=[(-4, 6)] * 2).x)
    return a, b


def run(seed: int, model: int, n_candidates: int) -> Finding:
    """Set vote shares against the true probabilities, before and after beta calibration."""
    base, p = SUITED[model]
    setting = Setting(model, 200, p, seed=seed, page="threshold")
    setting = setting.with_recipe(base=base, n_candidates=n_candidates)
    analysis = setting.analysis()
    assert analysis.test is not None
    result, fresh, density = analysis.evaluate(), analysis.test.X.values, MODELS[model].log_density
    truth = expit(density(fresh, 1) - density(fresh, 0))
    folds = analysis.plan.folds.first_rounds()
    known = Evaluation(folds, vote(analysis.plan.pipeline(setting.recipe), folds))
    shares = result.shares[:, 1]
    calibrate = stats.beta(*beta_calibration(known.shares[:, 1], known.truth)).cdf
    calibrated = calibrate(shares)
    before, after = (np.abs(claimed - truth).mean() for claimed in (shares, calibrated))
    effect = by_change(before, after, "brings that down to", "changes little:", "raises that to")
    takeaway = (
        f"The vote gets {result.error:.1%} wrong. Read as probabilities, its shares miss the true "
        f"ones by {100 * before:.0f} points on average. Calibration {effect} {100 * after:.0f}. "
        f"After it, 70% of the votes mean a probability of {calibrate(0.7):.0%}."
    )
    tables = {}
    for title, name, claimed in (
        ("Before calibration", "Share of the votes for class 1", shares),
        ("After calibration", "Calibrated probability of class 1", calibrated),
    ):
        table = pd.DataFrame({"A fresh point": truth, "Exactly right": claimed}, claimed)
        tables[title] = table.head(N_DRAWN).sort_index().rename_axis(name)
    exhibit = panels(tables, "True probability", "points", ["Exactly right"])
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    def undecided(analysis: Analysis) -> float:
        return float(np.mean(np.abs(analysis.evaluate().shares[:, 1] - 0.5) < 1 / 6))

    when = first_below(0.2, setting, undecided)
    return f"The middle third of the histogram first holds under a fifth of the points {when}."
