"""A fitted classifier with all that is needed to use it safely on other samples."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags

from rpcore.data.dataset import DataError
from rpcore.data.words import counted
from rpcore.ensemble.threshold import Threshold, class_scores, decide
from rpcore.evaluation.cross_validation import plurality
from rpcore.evaluation.fitting import classify, fills_gaps, last_step, steps_of
from rpcore.evaluation.verdict import measure_title, shown
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.panel.classifier import PanelClassifier
from rpcore.prediction.training_range import TrainingRange, gaps_of, too_many_gaps
from rpcore.preparation.normalising import Normaliser


@dataclass(frozen=True, eq=False)
class ModelCard:
    """What a model says of itself.

    Attributes:
        source: the name of the training data.
        figures: each held-out measure's value and, where it has one, its interval's ends.
        measurement: a kind of `Normaliser`.
        listed: the variables that passed the test, with `role`, `higher_in` and `effect`.
        reading: how the training file was read: `names_from` and `decimal`.
    """

    label: str
    source: str
    method: str
    verdict: str
    measured_on: str
    figures: dict[str, tuple[float, ...]]
    measurement: str
    listed: pd.DataFrame
    reading: dict[str, str | None]


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """What `Analysis.fitted_model` returns, and `load_model` for a file that an Analysis saved.

    It has a classifier's `predict`, `predict_proba` and `score`, at the analysis's working point.
    Those answer for every row. `predict_samples` also withholds the rows that it cannot judge.
    """

    estimator: BaseEstimator
    threshold: Threshold | None = None  # None leaves the estimator's own
    working_point: WorkingPoint = field(default_factory=WorkingPoint)
    training_range: TrainingRange | None = None
    card: ModelCard | None = None

    def __repr__(self) -> str:
        return f"<FittedModel: {self.summary}>"

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)

    def __getattr__(self, name: str) -> Any:
        """The classifier's fitted attributes, and Auto's `describe` and `choices`."""
        if name in ("describe", "choices") or (name.endswith("_") and not name.startswith("_")):
            owner = self.estimator if hasattr(self.estimator, name) else last_step(self.estimator)
            return getattr(owner, name)
        raise AttributeError(f"A FittedModel has no attribute {name!r}.")

    @property
    def positive(self) -> object:
        position = self.working_point.positive
        return None if position is None else self.classes_.tolist()[position]

    @property
    def threshold_in_use(self) -> Threshold:
        if self.threshold is not None:
            return self.threshold
        return getattr(last_step(self.estimator), "threshold_", plurality(len(self.classes_)))

    @property
    def summary(self) -> str:
        """What the model predicts, from what, and how well it did."""
        classes = ", ".join(f"'{name}'" for name in self.classes_)
        count = counted(self.n_features_in_, "variable")
        if (card := self.card) is None:
            return (
                f"The model tells {classes} apart by {count}. Its file records no held-out error."
            )
        figures = ", ".join(
            f"{measure_title(name, self.positive)}: {shown(name, card.figures[name][0])}"
            for name in ("error", "sensitivity", "specificity", "auc")
        )
        return (
            f"The model predicts '{card.label}' ({classes}) from {count}, and was trained on "
            f"{card.source}. {figures}."
        )

    def _at_working_point(self, estimator: Any, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        predicted, shares = classify(estimator, X)
        return predicted if self.threshold is None else decide(shares, self.threshold), shares

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self._at_working_point(self.estimator, X)[0]]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Rescaled so that the class with the largest is the one that `predict` gives."""
        if self.threshold is None:
            return self.estimator.predict_proba(X)
        return class_scores(self.vote_shares(X), self.threshold)

    def vote_shares(self, X: ArrayLike) -> np.ndarray:
        return classify(self.estimator, X)[1]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def examine(
        self, X: pd.DataFrame, absent: list[str]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's class (a position), its shares, and the reason, if any, to withhold them.

        The `absent` variables were not measured, which is not the same as not being detected.
        """
        if X.isna().any(axis=None) and not fills_gaps(self.estimator):
            raise DataError(
                f"'{X.columns[X.isna().any()][0]}' has gaps, and this model was fitted without "
                "the Preprocessor that fills them."
            )
        is_absent = X.columns.isin(absent)
        rest, values = levelled(self.estimator, X)
        values = np.where(is_absent, np.nan, values)
        gaps = gaps_of(X.to_numpy(float), self.card.measurement if self.card else "none")
        has_names = hasattr(steps_of(rest)[0][1], "feature_names_in_")
        filled = values
        if absent and self.training_range and isinstance(rest, PanelClassifier):
            filled = np.where(is_absent, self.training_range.typical_values, values)
        rows = pd.DataFrame(filled, columns=X.columns, copy=False) if has_names else filled
        predicted, shares = self._at_working_point(rest, rows)
        if self.training_range is None:
            return predicted, shares, too_many_gaps(gaps.mean(axis=1))
        return predicted, shares, self.training_range.reasons(values, gaps, X.columns.to_numpy())


def levelled(estimator: Any, X: pd.DataFrame | np.ndarray) -> tuple[Any, np.ndarray]:
    """The steps that follow any Normaliser, and the values that they are given."""
    first = steps_of(estimator)[0][1]
    if not isinstance(first, Normaliser):
        return estimator, np.asarray(X, float)
    rows = X if hasattr(first, "feature_names_in_") else np.asarray(X, float)
    return estimator[1:], np.asarray(first.transform(rows))


def as_fitted_model(model: FittedModel | BaseEstimator) -> FittedModel:
    return model if isinstance(model, FittedModel) else FittedModel(model)
