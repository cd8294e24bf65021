"""Score a fitted model on a second, labelled cohort, without refitting it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.categories import UNSEEN
from rpcore.data.classes import position_of, positive_class
from rpcore.data.dataset import DataError, Dataset, Question
from rpcore.data.labelled import Labelled
from rpcore.data.resampling import independent_units, subjects_per_class
from rpcore.data.words import counted, quoted
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import error_in_words, measure_title, measures_table, shown
from rpcore.prediction.model import FittedModel, as_fitted_model
from rpcore.prediction.new_samples import Samples, new_samples
from rpcore.preparation.encoding import as_frame, is_category, numbers_of
from rpcore.reading.source import recorded
from rpcore.variables.ranking import rank_variables

UNNAMED = "the new cohort"
REPEAT_P = 0.05
FEWEST_TO_REPEAT = 3  # subjects of each class, for the variables to be tested again
MOST_SEEN = 0.1  # a cohort with more training samples than this is no test
NOTABLE_LOSS = 0.1  # of accuracy: less could be a cohort's luck even where it is significant


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Evaluation):
    """An Evaluation on a second cohort. Start with `answer`, `table` and `replication`.

    Attributes:
        cohort: its name.
        expected: the model's own held-out measures, each with its interval's ends.
        is_cross_validated: whether those come from cross-validation, and not from a test set.
        n_outside: how many samples `predict_samples` would withhold. They are scored all the same.
        n_seen: how many are identical to a training sample.
        replication: for each variable that the model's study listed, whether its effect repeats.
        arguments: those of `Analysis.validate` that give this again, if the cohort was a file.
    """

    cohort: str = UNNAMED
    expected: dict[str, tuple[float, ...]] = field(default_factory=dict)
    n_outside: int = 0
    n_seen: int = 0
    replication: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    is_cross_validated: bool = True
    arguments: dict[str, object] | None = None

    @property
    def is_judged_balanced(self) -> bool:
        """A cohort that lacks a class has no balanced error to compare."""
        return super().is_judged_balanced and len(np.unique(self.truth)) == len(self.classes)

    @property
    def carries_over(self) -> bool | None:
        """Whether the cohort's error bears out the model's own; None if that is unclear."""
        value, (low, high) = self.judged_error, self.judged_interval
        guessing = self.guessing_error
        expected, _, expected_high = self.expected.get(self.judged_measure, (np.nan,) * 3)
        if self.n_seen > MOST_SEEN * len(self.truth):
            return None
        if low > expected and value > min(expected_high, expected + NOTABLE_LOSS):
            return False
        if self.has_skill and (high < guessing or value <= expected_high):
            return True
        return False if value >= guessing > expected_high else None

    @property
    def answer(self) -> str:
        """Whether the model carries over, in words."""
        figures = error_in_words(self)
        if expected := self.expected.get(self.judged_measure):
            source = "in cross-validation" if self.is_cross_validated else "on the test set"
            figures += f", against {expected[0]:.1%} {source}"
        opening = {
            True: f"The model carries over to {self.cohort}",
            False: f"The model does not carry over to {self.cohort}",
            None: f"It is not clear that the model works on {self.cohort}",
        }[self.carries_over]
        if self.carries_over is False and self.judged_interval[1] < self.guessing_error:
            opening = f"The model carries over only in part to {self.cohort}"
        answer = f"{opening}: {figures}."
        if self.n_seen:
            answer += f" It was trained on {self.n_seen:,} of these samples, which flatters it."
        elif not self.carries_over and self.has_skill:
            answer += f" Its votes do put the samples in a useful order (AUC {self.auc:.2f})."
        if self.n_outside:
            answer += (
                f" Of the {len(self.truth):,} samples, {self.n_outside:,} would get no prediction, "
                "for being unlike the training samples or too incomplete."
            )
        return answer

    @property
    def verdict(self) -> str:
        return self.answer

    @property
    def table(self) -> pd.DataFrame:
        """The measures as text, beside the model's own."""
        table = measures_table(self).rename(columns={"value": "this cohort"})
        earlier = {
            measure_title(name, self.positive): shown(name, figures[0])
            for name, figures in self.expected.items()
        }
        title = "cross-validated" if self.is_cross_validated else "test set"
        return table.assign(**{title: earlier} if earlier else {})

    def methods_sentence(self) -> str:
        scored = f"scored on {self.holdout.description} from {self.cohort}"
        retested = (
            " The listed variables were tested again there, and counted as repeated if "
            f"they differed in the same way, with an unadjusted p-value of at most {REPEAT_P}."
        ) * (not self.replication.empty)
        return f"The model was fitted to all samples and, unchanged, {scored}.{retested}"

    def supersedes(self, other: "Validation") -> bool:
        """Tell whether both are of one cohort. Tables without a name are known by their votes."""
        is_named = self.cohort not in (UNNAMED, Dataset.name)
        is_same = is_named or np.array_equal(self.shares, other.shares)
        return self.cohort == other.cohort and is_same

    @property
    def paired_effects(self) -> pd.DataFrame:
        """The rows of `replication` with an effect in both cohorts. A category has none."""
        return self.replication.dropna(subset=["effect", "cohort_effect"])

    @property
    def replication_answer(self) -> str | None:
        if self.replication.empty:
            return None
        counts = self.replication["outcome"].value_counts()
        parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        listed = counted(len(self.replication), "variable")
        return f"The training data showed a difference in {listed}. In this cohort: {parts}."


def _outcome(before: pd.Series, after: pd.Series, has_two_sides: bool) -> str:
    """Say whether one variable's effect repeats, from its rows in the two lists."""
    if pd.isna(after["raw_p_value"]):
        return "not measured"
    is_clear = after["raw_p_value"] <= REPEAT_P
    if before["role"] not in ("level", "detection"):  # the others have no direction
        return "repeated" if is_clear and before["role"] == after["role"] else "not shown again"
    if str(before["higher_in"]) == str(after["higher_in"]):
        return "repeated" if is_clear else "in the same direction only"
    changed = "reversed" if has_two_sides else "highest in another class"
    return changed if is_clear else "not shown again"


def _replication(
    model: FittedModel, data: Labelled, batches: pd.DataFrame, absent: list[str], n_jobs: int | None
) -> pd.DataFrame:
    """Test the model's listed variables again in the cohort, within its own batches."""
    card, sizes = model.card, subjects_per_class(data.y, data.subjects)
    if not card or card.listed.empty or len(sizes) < len(data.classes):
        return pd.DataFrame()
    if sizes.min() < FEWEST_TO_REPEAT:
        return pd.DataFrame()
    is_unseen = is_category(data) & (data.X == UNSEEN)
    X = as_frame(data._replace(X=np.where(is_unseen, np.nan, data.X))).drop(columns=absent)
    can_normalise = card.measurement in ("spectra", "logged") or not (numbers_of(data).X < 0).any()
    again = rank_variables(
        X,
        data.classes[data.y],
        data.subjects,
        n_jobs,
        0,
        covariates=batches if batches.size else None,
        normalise=card.measurement if can_normalise else "none",
        contrast=card.listed.attrs.get("contrast"),
    ).reindex(card.listed.index)
    facts, again.attrs = again.attrs, {}
    table = card.listed[["higher_in", "effect"]].join(
        again[["effect", "effect_low", "effect_high", "raw_p_value"]].add_prefix("cohort_")
    )
    if facts["is_confounded"]:
        return table.assign(outcome="not separable from the batch")
    rows = ((card.listed.loc[name], again.loc[name]) for name in table.index)
    return table.assign(outcome=[_outcome(*pair, len(facts["classes"]) == 2) for pair in rows])


def _class_codes(
    labels: list[Any], classes: np.ndarray, renames: Mapping[str, str]
) -> tuple[np.ndarray, list[str]]:
    """Give each label its position among the model's classes, or −1 with a note."""
    codes, strangers = {}, []
    for label in dict.fromkeys(each for each in labels if not pd.isna(each)):
        try:
            codes[label] = position_of(renames.get(str(label), label), classes)
        except DataError:
            strangers.append(label)
    y = np.array([codes.get(label, -1) for label in labels])
    lacking = [str(name) for k, name in enumerate(classes) if k not in codes.values()]
    for stranger in (str(each) for each in strangers if lacking and str(each) not in renames):
        raise Question(
            f"The cohort has the class '{stranger}', and the model has {quoted(classes)}. Which "
            "is it?",
            {name: {"renames": {stranger: name}} for name in lacking[:5]}
            | {"None of them": {"renames": {stranger: ""}}},
        )
    if not codes:
        found = f", but {quoted(strangers[:5])}" if strangers else ""
        raise DataError(f"The cohort has none of the model's classes ({quoted(classes)}){found}.")
    if (y >= 0).all():
        return y, []
    unknown = f", or a class that the model lacks ({quoted(strangers[:5])})" if strangers else ""
    return y, [f"Set aside {counted(int(np.sum(y < 0)), 'sample')} with no label{unknown}."]


def validate_model(
    model: FittedModel | BaseEstimator,
    cohort: Samples,
    label: str | None = None,
    *,
    renames: Mapping[str, str] | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> Validation:
    """Score a fitted model on labelled samples that played no part in making it.

    Args:
        model: from `load_model`, from `Analysis.fitted_model`, or any fitted classifier.
        cohort: a file, a DataFrame or a Dataset.
        label: the cohort's column of classes. By default, it has the training label's name.
        renames: the model's name for each class that the cohort spells otherwise, or "" for none.
        reading: options of `read_samples`, such as `labels_from`, `group` or `sheet`.
    """
    model = as_fitted_model(model)
    label = label or (model.card.label if model.card else None)
    samples = new_samples(model, cohort, label=label, **reading)
    if samples.labels is None:
        raise DataError("Name the cohort's column of classes.")
    y, notes = _class_codes(samples.labels, model.classes_, renames or {})
    X, absent = samples.X[y >= 0], samples.missing
    groups = samples.groups and np.asarray(samples.groups, object)[y >= 0]
    batches = pd.DataFrame(samples.batches, range(len(y)))[y >= 0].reset_index(drop=True)
    values, y = X.to_numpy(float), y[y >= 0]
    subjects = independent_units(values, groups)
    data = Labelled(values, y, model.classes_, subjects, X.index, X.columns, model.categories)
    predicted, shares, reasons = model.examine(X, absent)
    point = model.working_point
    if point.positive is None:
        point = replace(point, positive=positive_class(model.classes_, y))
    name = getattr(cohort, "name", cohort) if not isinstance(cohort, pd.DataFrame) else None
    replication = _replication(model, data, batches, absent, n_jobs)
    if replication.size and batches.size:
        notes.append(f"The effects are tested within this cohort's {quoted(batches.columns)}.")
    return Validation(
        Holdout.without_training(data._replace(X=values[:, :0], variables=X.columns[:0])),
        [FoldVotes(predicted, shares, model.threshold_in_use, shares[:0], y[:0])],
        point,
        label,
        cohort=PurePath(name).name if isinstance(name, str) else UNNAMED,
        expected=model.card.figures if model.card else {},
        n_seen=model.training_range.count_seen(values) if model.training_range else 0,
        n_outside=int(reasons.astype(bool).sum()),
        replication=replication,
        notes=[*samples.notes, *notes],
        is_cross_validated=not model.card or "cross-validation" in model.card.measured_on,
        arguments=recorded({"cohort": cohort, "label": label, "renames": renames, **reading}),
    )
