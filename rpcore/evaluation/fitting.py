"""Fitting any estimator to a split's training rows, and asking it about the others."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from rpcore.auto.classifier import AutoRPClassifier
from rpcore.ensemble.bases.split import seeded_clone
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.threshold import decide
from rpcore.evaluation.holdout import Holdout
from rpcore.preparation.scaling import Preprocessor


def steps_of(model: BaseEstimator) -> list[tuple[str, Any]]:
    return model.steps if isinstance(model, Pipeline) else [("classifier", model)]


def last_step(model: BaseEstimator) -> Any:
    return steps_of(model)[-1][1]


def with_fitted_names(model: BaseEstimator, X: np.ndarray) -> np.ndarray | pd.DataFrame:
    """Name the columns, if the model's first step was fitted to named ones."""
    names = getattr(steps_of(model)[0][1], "feature_names_in_", None)
    return X if names is None else pd.DataFrame(X, columns=names, copy=False)


def as_last_step_sees(model: BaseEstimator, X: Any) -> Any:
    """Pass rows through all of a fitted pipeline's steps but the last."""
    return model[:-1].transform(X) if len(steps_of(model)) > 1 else X


def fills_gaps(model: BaseEstimator) -> bool:
    """Say whether the model takes missing values."""
    return _first_to_refuse_gaps(model) is None


def _first_to_refuse_gaps(model: BaseEstimator) -> int | None:
    for position, (_, step) in enumerate(steps_of(model)):
        if isinstance(step, Preprocessor):
            return None
        may_impute = step in (None, "passthrough") or isinstance(step, ColumnTransformer)
        if not may_impute and not get_tags(step).input_tags.allow_nan:
            return position
    return None


def fresh_copy(estimator: BaseEstimator, holdout: Holdout) -> Any:
    """Make an unfitted, seeded copy. Gaps are filled just before a step that refuses them."""
    if not is_classifier(estimator):
        raise ValueError(f"{type(last_step(estimator)).__name__} is not a scikit-learn classifier.")
    model = seeded_clone(estimator, holdout.seed)
    position, steps = _first_to_refuse_gaps(model), steps_of(model)
    if position is None or not np.isnan(holdout.data.X).any():
        return model
    return Pipeline([*steps[:position], ("fill gaps", Preprocessor("none")), *steps[position:]])


def _keywords(model: Any, holdout: Holdout, rows: np.ndarray, prefix: str = "") -> dict[str, Any]:
    """Pass the subjects and the covariates to each step that asks for them."""
    keywords: dict[str, Any] = {}
    if isinstance(model, Pipeline):
        for name, step in model.steps:
            keywords |= _keywords(step, holdout, rows, f"{prefix}{name}__")
        return keywords
    splits_by_group = "Group" in type(getattr(model, "cv", None)).__name__
    if splits_by_group or has_fit_parameter(model, "groups"):
        keywords[f"{prefix}groups"] = holdout.data.subjects[rows]
    if holdout.covariates and has_fit_parameter(model, "covariates"):
        keywords[f"{prefix}covariates"] = holdout.covariates.matrix[rows]
    return keywords


def _call_on_rows(model: Any, method: str, holdout: Holdout, rows: np.ndarray) -> Any:
    data, keywords = holdout.data, _keywords(model, holdout, rows)
    with config_context(enable_metadata_routing=False):  # the keywords name their steps
        return getattr(model, method)(data.table(rows), data.classes[data.y[rows]], **keywords)


def fit_rows(estimator: BaseEstimator, holdout: Holdout, rows: np.ndarray) -> Any:
    """Fit a copy of the estimator to these rows alone."""
    return _call_on_rows(fresh_copy(estimator, holdout), "fit", holdout, rows)


def prepare_rows(model: BaseEstimator, holdout: Holdout, rows: np.ndarray) -> Any:
    """Fit all steps but the last, in place, and return the rows as the last step sees them."""
    if len(steps_of(model)) == 1:
        return holdout.data.table(rows)
    preparation = model[:-1]
    prepared = _call_on_rows(preparation, "fit_transform", holdout, rows)
    model.steps[:-1] = preparation.steps
    return prepared


def share_columns(classes: np.ndarray) -> list[str]:
    return [f"vote share: {name}" for name in classes]


def classify(model: BaseEstimator, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the predicted positions in `classes_`, and the vote shares or their equivalent."""
    final, X = last_step(model), as_last_step_sees(model, X)
    if isinstance(final, RPEnsembleClassifier):
        shares = final.vote_shares(X)
        return decide(shares, final.threshold_), shares
    if isinstance(final, AutoRPClassifier):
        shares = final.predict_proba(X)
        return shares.argmax(axis=1), shares
    predicted = np.searchsorted(final.classes_, final.predict(X))
    if hasattr(final, "predict_proba"):
        return predicted, final.predict_proba(X)
    is_pairwise = getattr(final, "decision_function_shape", None) == "ovo"
    if is_pairwise or not hasattr(final, "decision_function"):
        return predicted, np.eye(len(final.classes_))[predicted]
    scores = final.decision_function(X)
    return predicted, softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
