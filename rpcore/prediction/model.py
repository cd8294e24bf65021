"""A fitted classifier with all that is needed to use it safely on other samples."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags

from rpcore.data.categories import UNSEEN, Categories, as_codes
from rpcore.data.dataset import DataError
from rpcore.data.roles import Roles
from rpcore.data.words import counted
from rpcore.ensemble.threshold import Threshold, class_scores, decide
from rpcore.evaluation.cross_validation import plurality
from rpcore.evaluation.fitting import classify, fills_gaps, last_step, with_fitted_names
from rpcore.evaluation.verdict import measure_title, shown, warning_in
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.importance.black_box import BlackBox
from rpcore.importance.sentences import first_few
from rpcore.prediction.training_range import TrainingRange, gaps_of, too_many_gaps

# How far a sample's missing values may sway its vote, against what all variables together can.
MOST_SWAY, MOST_SWAY_ACROSS = 0.5, 0.25  # the second holds where its class would change


@dataclass(frozen=True, eq=False)
class ModelCard:
    """What a model says of itself.

    Attributes:
        source: the name of the training data.
        figures: each held-out measure's value and, where it has one, its interval's ends.
        measurement: a kind of `Normaliser`.
        listed: the variables that passed the test, with `role`, `higher_in` and `effect`.
        reading: how the training file was read: `names_from` and `decimal`.
        roles: those of the training table's columns, by which new samples are read.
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
    roles: Roles | None = None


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
            return f"The model tells {classes} apart by {count}. No held-out error is recorded."
        figures = ", ".join(
            f"{measure_title(name, self.positive)}: {shown(name, card.figures[name][0])}"
            for name in ("error", "sensitivity", "specificity", "auc")
        )
        return (
            f"The model predicts '{card.label}' ({classes}) from {count}, and was trained on "
            f"{card.source}. {figures}."
        )

    @property
    def warning(self) -> str | None:
        """The verdict on the model, if that was a bad one."""
        return self.card and warning_in(self.card.verdict)  # type: ignore[return-value]

    @property
    def opening(self) -> str:
        """What stands before the model's output: a bad verdict, the summary, the working point."""
        parts = self.warning, self.summary, self.working_point.describe(self.classes_)
        return " ".join(filter(None, parts))

    @property
    def categories(self) -> Categories:
        """The categories of each of its variables that is not a number."""
        roles, names = self.card and self.card.roles, set(getattr(self, "feature_names_in_", ()))
        return {
            name: pd.CategoricalDtype(column.categories, column.role == "ordered")
            for name, column in (roles.columns if roles else {}).items()
            if column.role in ("category", "ordered") and name in names
        }

    def _coded(self, X: ArrayLike) -> ArrayLike:
        """Turn a DataFrame's categories into codes. An array holds the codes already."""
        return as_codes(X, self.categories) if isinstance(X, pd.DataFrame) else X

    def _at_working_point(self, estimator: Any, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        predicted, shares = classify(estimator, X)
        return predicted if self.threshold is None else decide(shares, self.threshold), shares

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self._at_working_point(self.estimator, self._coded(X))[0]]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the vote shares, rescaled so that the largest is the predicted class's."""
        if self.threshold is None:
            return self.estimator.predict_proba(self._coded(X))
        return class_scores(self.vote_shares(X), self.threshold)

    def vote_shares(self, X: ArrayLike) -> np.ndarray:
        return classify(self.estimator, self._coded(X))[1]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def examine(
        self, X: pd.DataFrame, absent: list[str]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's class (a position), its shares, and any reason to withhold them.

        X holds categories as their codes. The `absent` variables were not measured,
        which is not the same as not being detected.
        """
        if X.isna().any(axis=None) and not fills_gaps(self.estimator):
            raise DataError(
                f"'{X.columns[X.isna().any()][0]}' has gaps, and this model was fitted without "
                "the Preprocessor that fills them."
            )
        is_absent, is_code = X.columns.isin(absent), X.columns.isin(list(self.categories))
        model, known, as_read = BlackBox(self.estimator), self.training_range, X.to_numpy(float)
        kind, rest = self.card.measurement if self.card else "none", model.rest
        gaps = gaps_of(as_read, kind, is_code)
        values = np.where(is_absent, np.nan, model.normalised(as_read))

        def call(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return self._at_working_point(rest, with_fitted_names(rest, rows))

        if known is None:
            return *call(values), too_many_gaps(gaps.mean(axis=1))
        is_far, reasons = known.inspect(values, gaps | is_code)  # a code has no range
        # Without a Normaliser, a gap among intensities would be read as a non-detect.
        is_replaced = is_far | (is_absent & ~is_code & (rest is self.estimator and kind != "none"))
        values = np.where(is_replaced, known.typical_values, values)
        predicted, shares = call(values)
        is_far |= is_code & (as_read == UNSEEN)
        is_unknown = is_far | known.unusual_gaps(gaps) | is_absent
        rows = np.flatnonzero(is_unknown.any(axis=1) & ~reasons.astype(bool))
        if not len(rows):
            return predicted, shares, reasons
        # How much the model relies on those values shows when plausible ones take their place.
        profiles = known.plausible_rows.astype(float)
        tries = [call(np.where(is_unknown[rows], profile, values[rows])) for profile in profiles]
        calls, votes = (
            np.array(part) for part in zip((predicted[rows], shares[rows]), *tries, strict=True)
        )
        sway = np.ptp(votes, axis=0).max(axis=1) / (np.ptp(call(profiles)[1], axis=0).max() + 1e-9)
        for row in rows[sway > np.where(np.ptp(calls, axis=0), MOST_SWAY_ACROSS, MOST_SWAY)]:
            reasons[row] = _reason(
                X.columns[is_unknown[row] & ~is_far[row]], X.columns[is_far[row]]
            )
        return predicted, shares, reasons


def _reason(missing: pd.Index, far: pd.Index) -> str:
    """Say which missing or wild values a sample is withheld for."""

    faults = {"missing": missing, "far outside the training samples' range": far}
    found = (f"{fault} ({first_few(names)})" for fault, names in faults.items() if len(names))
    return f"The model relies on values that are {' or '.join(found)}."


def as_fitted_model(model: FittedModel | BaseEstimator) -> FittedModel:
    return model if isinstance(model, FittedModel) else FittedModel(model)
