"""The steps of an analysis that plan the next study."""

from collections.abc import Sequence
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from rpcore.analysis.choices import Choices
from rpcore.analysis.plan import Plan
from rpcore.analysis.steps import Steps
from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError
from rpcore.data.words import quoted
from rpcore.evaluation.assessment import judge, vote
from rpcore.evaluation.comparison import CURRENT
from rpcore.evaluation.fitting import steps_of
from rpcore.evaluation.result import Evaluation
from rpcore.panel.search import as_votes
from rpcore.parallel import Progress
from rpcore.planning.added_value import AddedValue, BeyondBaseline, stacked
from rpcore.planning.learning_curve import SHARES, LearningCurve
from rpcore.preparation.scaling import Preprocessor


def baseline_of(steps: Steps, choices: Choices) -> list[str]:
    """The chosen baseline, with the covariates that are adjusted for, if there are any."""
    covariates = steps.plan.folds.covariates
    adjusted = [name for name in covariates.names if name not in covariates.batch_names]
    return list(dict.fromkeys([*choices.baseline, *adjusted]))


def added_value(
    steps: Steps, choices: Choices, names: str | Sequence[str] | None, progress: Progress | None
) -> AddedValue:
    """All that is adjusted for joins the baseline, so that the variables get no credit for it."""
    names = (
        baseline_of(steps, choices)
        if names is None
        else [names]
        if isinstance(names, str)
        else list(names)
    )
    if not names:
        raise DataError("Name the baseline's columns, such as age and sex.")
    if unknown := [name for name in names if name not in (*steps.data.samples, *steps.data.X)]:
        raise DataError(f"There is no column {quoted(unknown)} for the baseline.")
    adjust_for = ["none", *names, *steps.plan.folds.covariates.names]
    plan = Plan.of(
        steps.data, replace(choices, adjust_for=adjust_for, normalise=steps.plan.measurement), None
    )
    holdout, covariates = steps.plan.folds, plan.folds.covariates
    known = covariates.matrix[:, np.count_nonzero(covariates.matrix, axis=0) > 1]
    if not known.size:
        raise DataError(f"{quoted(names)} cannot be a baseline: it is the same for all samples.")

    def votes(part: str, estimator: BaseEstimator, X: np.ndarray) -> Evaluation:
        data = plan.data._replace(X=X, variables=pd.RangeIndex(X.shape[1]), categories={})
        table = replace(holdout, data=data, covariates=Covariates())

        def compute() -> Evaluation:
            return Evaluation(holdout, vote(estimator, table, steps.n_jobs, progress))

        return steps.once("added value", compute, part, joblib.hash(known), *covariates.names)

    # A straight baseline alone would let any variable that echoes a curved effect seem to add.
    straight = votes("logistic", LogisticRegression(max_iter=1000), known)
    flexible = votes("auto", plan.classifier("auto"), known)
    pairs = zip(straight.folds, flexible.folds, strict=True)
    alone = Evaluation(holdout, [as_votes((a.shares + b.shares) / 2) for a, b in pairs])
    preparation = Pipeline([*plan.preparation(), ("fill gaps", Preprocessor("none"))])
    first = "beyond the baseline", BeyondBaseline(preparation, known.shape[1])
    model = Pipeline([first, *steps_of(plan.classifier(steps.model))])
    beyond = votes("variables", model, np.c_[plan.data.X, known])
    both = (
        judge(holdout, folds, steps.point_for_others)
        for folds in (alone.folds, stacked(alone, beyond))
    )
    return AddedValue(covariates.names, *both)


def learning_curve(steps: Steps, progress: Progress | None) -> LearningCurve:
    """The analysis's own classifier, trained on fewer of each fold's subjects."""
    curve = {share: steps.evaluation(CURRENT, share, progress) for share in SHARES}
    return LearningCurve(curve | {1: steps.evaluation(CURRENT, "folds", progress)})
