"""Fitting any estimator to a split's training rows, and asking it about the others."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from rpcore.analysis.inputs import Labelled
from rpcore.ensemble.bases.split import seeded_clone
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.preprocessing import Preprocessor
from rpcore.ensemble.threshold import decide


def last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def as_last_step_sees(model: Any, X: Any) -> Any:
    return model[:-1].transform(X) if isinstance(model, Pipeline) and len(model) > 1 else X


def fit_rows(estimator: Any, data: Labelled, rows: np.ndarray, seed: int = 0) -> Any:
    """A fitted clone. It fills gaps from these rows, and is told the subjects if it asks."""
    model = seeded_clone(estimator, seed)
    final = last_step(model)
    if not fills_gaps(model) and np.isnan(data.X).any():
        steps = model.steps if isinstance(model, Pipeline) else [("classifier", model)]
        model = Pipeline([*steps[:-1], ("fill gaps", Preprocessor("none")), steps[-1]])
    keywords = {}
    if has_fit_parameter(final, "groups"):
        prefix = f"{model.steps[-1][0]}__" if isinstance(model, Pipeline) else ""
        keywords[f"{prefix}groups"] = data.subjects[rows]
    return model.fit(data.table(rows), data.classes[data.y[rows]], **keywords)


def fills_gaps(model: Any) -> bool:
    is_prepared = isinstance(model, Pipeline) and isinstance(model[0], Preprocessor)
    return is_prepared or get_tags(last_step(model)).input_tags.allow_nan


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
    if not hasattr(final, "decision_function"):
        return predicted, np.eye(len(final.classes_))[predicted]
    scores = final.decision_function(X)
    return predicted, softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
