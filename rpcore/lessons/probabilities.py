"""Gneiting and Lerch's point: a share of the votes is no probability until it is calibrated."""

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import expit

from rpcore.analysis import Analysis
from rpcore.data.simulation import MODELS
from rpcore.evaluation.assessment import vote
from rpcore.evaluation.result import Evaluation
from rpcore.lessons.answers import first_below
from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Control, Finding, Lesson, by_change, model_control
from rpcore.lessons.setting import Setting

SHOWN = 800
SUREST = 1e-3
SUITED = {1: ("qda", 10), 3: ("qda", 50), 4: ("knn", 50)}
"""A base classifier and a p for each model whose densities read the variables as they are."""


def beta_calibration(shares: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The shapes of the beta distribution function with the best logarithmic score."""

    def score(logs: np.ndarray) -> float:
        claimed = stats.beta.cdf(shares, *np.exp(logs)).clip(SUREST, 1 - SUREST)
        return -np.log(np.where(y == 1, claimed, 1 - claimed)).mean()

    a, b = np.exp(optimize.minimize(score, np.zeros(2), bounds=[(-4, 6)] * 2).x)
    return a, b


def run(seed: int, model: int, n_candidates: int) -> Finding:
    base, p = SUITED[model]
    setting = Setting(model, 200, p, seed=seed, page="threshold")
    setting = setting.with_recipe(base=base, n_candidates=n_candidates)
    analysis = setting.analysis()
    assert analysis.test is not None
    result, fresh, density = (
        analysis.evaluate(),
        analysis.test.X.to_numpy(),
        MODELS[model].log_density,
    )
    truth = expit(density(fresh, 1) - density(fresh, 0))
    folds = analysis.plan.folds.first_rounds()
    known = Evaluation(folds, vote(analysis.plan.pipeline(setting.recipe), folds))
    shares = result.shares[:, 1]
    calibrated = stats.beta.cdf(shares, *beta_calibration(known.shares[:, 1], known.truth))
    before, after = (np.abs(claimed - truth).mean() for claimed in (shares, calibrated))
    effect = by_change(before, after, "brings that down to", "changes little:", "raises that to")
    takeaway = (
        f"The vote gets {result.error:.1%} wrong. Read as probabilities, its shares miss the true "
        f"ones by {100 * before:.0f} points on average. Calibration {effect} {100 * after:.0f}."
    )
    tables = {
        title: pd.DataFrame(
            {"A fresh point": truth[:SHOWN], "Exactly right": claimed[:SHOWN]},
            pd.Index(claimed[:SHOWN], name=name),
        ).sort_index()
        for title, name, claimed in (
            ("Before calibration", "Share of the votes for class 1", shares),
            ("After calibration", "Calibrated probability of class 1", calibrated),
        )
    }
    return Finding(
        takeaway, Panels(tables, "True probability", "points", ("Exactly right",)), setting
    )


def solve(setting: Setting) -> str:
    def undecided(analysis: Analysis) -> float:
        return float(np.mean(np.abs(analysis.evaluate().shares[:, 1] - 0.5) < 1 / 6))

    when = first_below(0.2, setting, undecided)
    return f"The middle third of the histogram first holds under a fifth of the points {when}."


LESSON = Lesson(
    question="Are votes probabilities?",
    guess="A sample gets 70% of the votes for class 1. How likely is it to belong there?",
    controls=(
        model_control("model12", 1, tuple(SUITED)),
        Control("search12", "Candidates per block (B2)", (1, 10, 100), 10),
    ),
    run=run,
    reading="In a simulated model, each point's true probability of class 1 is known. If vote "
    "shares were probabilities, the points would lie on the diagonal. Where voters are weak, they "
    "disagree even about plain cases, and the shares crowd around the middle. As Gneiting and "
    "Lerch propose, a beta distribution function is fitted to cross-validated votes of the 200 "
    "training rows. It can bend the cloud, but cannot add what the votes never saw: the scatter.",
    exercise="Watch the histogram of votes as B2 goes from 1 to 1,000. When does it split?",
    exercise_setting=Setting(1, 200, 10, page="threshold").with_recipe(n_candidates=1),
    solve=solve,
)
