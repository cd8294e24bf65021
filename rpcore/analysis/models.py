"""An analysis's classifiers, with all that is needed to use them on other samples."""

import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.analysis.steps import Steps
from rpcore.data.categories import as_word, categories_of
from rpcore.data.dataset import Dataset
from rpcore.data.labelled import Labelled
from rpcore.data.roles import Roles
from rpcore.evaluation.result import Evaluation
from rpcore.importance.black_box import BlackBox
from rpcore.panel.selection import Panel
from rpcore.prediction.model import FittedModel, ModelCard
from rpcore.prediction.training_range import TrainingRange
from rpcore.preparation.encoding import only


def _training_range(steps: Steps, estimator: BaseEstimator, data: Labelled) -> TrainingRange:
    values = BlackBox(estimator).normalised(data.X)
    return TrainingRange.of(values, data, steps.plan.measurement)


def fitted_model(steps: Steps, ranking: pd.DataFrame | None) -> FittedModel:
    estimator = steps.estimator()
    known = steps.once("training range", lambda: _training_range(steps, estimator, steps.plan.data))
    return _equipped(steps, estimator, steps.evaluation(), known, steps.method, ranking)


def panel_model(steps: Steps, panel: Panel) -> FittedModel:
    data = steps.plan.data
    data = only(data, data.variables.get_indexer(panel.variables))
    known = _training_range(steps, panel.model, data)
    return _equipped(steps, panel.model, panel.evaluation, known, "A panel", None)


def _roles(data: Dataset) -> Roles:
    """Keep the roles by which new samples are read. A model file holds no sample's name."""
    roles = data.roles or Roles({})
    columns = dict(roles.columns)
    for name, dtype in categories_of(data.X).items():
        role, names = "ordered" if dtype.ordered else "category", map(as_word, dtype.categories)
        columns[name] = roles.column(name)._replace(role=role, categories=tuple(names))
    subject = () if roles.same_subject else roles.subject
    return Roles(columns, subject=subject, kind=roles.kind)


def _equipped(
    steps: Steps,
    estimator: BaseEstimator,
    result: Evaluation,
    training_range: TrainingRange,
    method: str,
    ranking: pd.DataFrame | None,
) -> FittedModel:
    """Give a fitted estimator its threshold, its training range and its card."""
    listed = pd.DataFrame()
    if ranking is not None:
        listed = ranking.loc[ranking["selected"], ["role", "higher_in", "effect"]]
        listed.attrs = {"contrast": steps.contrast}
    figures = {name: (v, *result.intervals.get(name, ())) for name, v in result.summary.items()}
    X = steps.data.X
    reading = {"names_from": X.index.name, "decimal": X.attrs.get("decimal")}
    facts = steps.data.label, steps.data.name, method, result.verdict, result.holdout.description
    card = ModelCard(*facts, figures, steps.plan.measurement, listed, reading, _roles(steps.data))
    point = result.working_point
    return FittedModel(estimator, result.model_threshold, point, training_range, card)
