"""Fitting any estimator to a split's training rows, and asking it about the others."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from rpcore.data.labelled import Labelled
from rpcore.ensemble.bases.split import seeded_clone
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.threshold import decide
from rpcore.preparation.scaling import Preprocessor


def last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def as_last_step_sees(model: Any, X: Any) -> Any:
    return model[:-1].transform(X) if isinstance(model, Pipeline) and len(model) > 1 else X


def fit_rows(estimator: Any, data: Labelled, rows: np.ndarray, seed: int = 0) -> Any:
    """A fitted clone. It fills gaps from these rows, and is told the subjects if it asks."""
    if not is_classifier(estimator):
        raise ValueError(f"{type(last_step(estimator)).__name__} is not a scikit-learn classifier.")
    model = seeded_clone(estimator, seed)
    if not _is_prepared(model) and np.isnan(data.X).any():
        model = _with_gap_filler(model)
    keywords = dict.fromkeys(_group_keywords(model), data.subjects[rows])
    return model.fit(data.table(rows), data.classes[data.y[rows]], **keywords)


def _with_gap_filler(model: Any) -> Any:
    """It goes before the first step that cannot take gaps, so a user's own imputer comes first."""
    steps = model.steps if isinstance(model, Pipeline) else [("classifier", model)]
    for position, (_, step) in enumerate(steps):
        may_impute = step in (None, "passthrough") or isinstance(step, ColumnTransformer)
        if not may_impute and not get_tags(step).input_tags.allow_nan:
            return Pipeline(
                [*steps[:position], ("fill gaps", Preprocessor("none")), *steps[position:]]
            )
    return model


def _group_keywords(model: Any) -> list[str]:
    if isinstance(model, Pipeline):
        return [f"{model.steps[-1][0]}__{name}" for name in _group_keywords(model[-1])]
    splits_by_group = "Group" in type(getattr(model, "cv", None)).__name__
    return ["groups"] if splits_by_group or has_fit_parameter(model, "groups") else []


def _is_prepared(model: Any) -> bool:
    return isinstance(model, Pipeline) and isinstance(model[0], Preprocessor)


def fills_gaps(model: Any) -> bool:
    return _is_prepared(model) or get_tags(last_step(model)).input_tags.allow_nan


def share_columns(classes: np.ndarray) -> list[str]:
    return [f"vote share: {name}" for name in classes]


def poll(model: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """The predicted positions in `classes_`, and each class's vote share or nearest equivalent."""
    final, X = last_step(model), as_last_step_sees(model, X)
    if isinstance(final, RPEnsembleClassifier):
        shares = final.vote_shares(X)
        return decide(shares, final.threshold_), shares
    predicted = np.searchsorted(final.classes_, final.predict(X))
    if hasattr(final, "predict_proba"):
        return predicted, final.predict_proba(X)
    is_pairwise = getattr(final, "decision_function_shape", None) == "ovo"
    if is_pairwise or not hasattr(final, "decision_function"):
        return predicted, np.eye(len(final.classes_))[predicted]
    scores = final.decision_function(X)
    return predicted, softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
