"""An analysis's classifiers, with all that is needed to use them on other samples."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.analysis.steps import Steps
from rpcore.evaluation.result import Evaluation
from rpcore.panel.selection import Panel
from rpcore.parallel import Progress
from rpcore.prediction.model import FittedModel, ModelCard, levelled
from rpcore.prediction.training_range import TrainingRange


def fitted_model(
    steps: Steps, ranking: pd.DataFrame | None, progress: Progress | None
) -> FittedModel:
    result, estimator, data = (
        steps.evaluation(progress=progress),
        steps.estimator(),
        steps.plan.data,
    )

    def training_range() -> TrainingRange:
        values = levelled(estimator, data.table(np.arange(len(data.y))))[1]
        return TrainingRange.of(values, data.X, steps.plan.measurement)

    known = steps.once("training range", training_range)
    return _equipped(steps, estimator, result, known, steps.method, ranking)


def panel_model(steps: Steps, panel: Panel) -> FittedModel:
    values = steps.plan.data.X[:, steps.plan.data.variables.get_indexer(panel.variables)]
    known = TrainingRange.of(values, values, steps.plan.measurement)
    return _equipped(steps, panel.model, panel.evaluation, known, "A panel", None)


def _equipped(
    steps: Steps,
    estimator: BaseEstimator,
    result: Evaluation,
    training_range: TrainingRange,
    method: str,
    ranking: pd.DataFrame | None,
) -> FittedModel:
    threshold = None
    if (point := result.working_point).rule != "error":
        threshold = result.folds[0].threshold
        if not result.holdout.is_fresh:
            threshold = point.choose(result.shares, result.truth)
    listed = pd.DataFrame()
    if ranking is not None:
        listed = ranking.loc[ranking["selected"], ["role", "higher_in", "effect"]]
        listed.attrs = {"contrast": steps.contrast}
    figures = {name: (v, *result.intervals.get(name, ())) for name, v in result.summary.items()}
    X = steps.data.X
    reading = {"names_from": X.index.name, "decimal": X.attrs.get("decimal")}
    facts = steps.data.label, steps.data.name, method, result.verdict, result.holdout.description
    card = ModelCard(*facts, figures, steps.plan.measurement, listed, reading)
    return FittedModel(estimator, threshold, point, training_range, card)
