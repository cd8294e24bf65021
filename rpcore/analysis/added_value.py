"""Cross-validate a baseline, and the variables beyond it, for `Analysis.added_value`."""

from functools import partial

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from rpcore.analysis.choices import PlanChoices
from rpcore.analysis.plan import Plan
from rpcore.analysis.steps import Steps
from rpcore.data.dataset import DataError
from rpcore.data.words import quoted
from rpcore.evaluation.assessment import judge, vote
from rpcore.evaluation.fitting import steps_of
from rpcore.evaluation.result import Evaluation
from rpcore.panel.search import as_votes
from rpcore.parallel import Progress
from rpcore.planning.added_value import AddedValue, BeyondBaseline, stacked
from rpcore.preparation.scaling import Preprocessor


def added_value(steps: Steps, names: list[str], progress: Progress | None) -> AddedValue:
    """Cross-validate the baseline alone and with the variables, on the same folds.

    All that is adjusted for joins the baseline, so that the variables get no credit for it.
    """
    if not names:
        raise DataError("Name the baseline's columns, such as age and sex.")
    if unknown := [name for name in names if name not in (*steps.data.samples, *steps.data.X)]:
        raise DataError(f"There is no column {quoted(unknown)} for the baseline.")
    adjust_for = ["none", *names, *steps.plan.folds.covariates.names]
    choices = PlanChoices(adjust_for, steps.plan.measurement, steps.plan.seed)
    plan = Plan.of(steps.data, choices, None)
    holdout, covariates = steps.plan.folds, plan.folds.covariates
    known = covariates.matrix[:, np.count_nonzero(covariates.matrix, axis=0) > 1]
    if not known.size:
        raise DataError(f"{quoted(names)} cannot be a baseline: it is the same for all samples.")

    def votes(part: str, estimator: BaseEstimator, X: np.ndarray) -> Evaluation:
        def compute() -> Evaluation:
            return Evaluation(
                holdout, vote(estimator, holdout.with_values(X), steps.n_jobs, progress)
            )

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
    judged = partial(judge, holdout, point=steps.point_for_others)
    return AddedValue(covariates.names, judged(alone.folds), judged(stacked(alone, beyond)))
