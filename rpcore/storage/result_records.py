"""How the results of an analysis are stored.

They are read against `known["table"]`, the Holdout whose rows their splits refer to.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from rpcore.data.labelled import Labelled
from rpcore.data.resampling import Split
from rpcore.ensemble.threshold import TIE_MARGIN
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.importance.result import NO_CURVES, UNTESTED, Importance
from rpcore.panel.search import PANEL_METHODS
from rpcore.panel.selection import Panel
from rpcore.panel.winners_curse import Discounted
from rpcore.prediction.validation import Validation
from rpcore.storage.estimator_records import Estimator
from rpcore.storage.schema import (
    ANY_FLOAT,
    ANY_INTEGER,
    Array,
    Document,
    Known,
    Many,
    Record,
    Stored,
    as_record,
    floats,
    integers,
    one_of,
    require,
)
from rpcore.storage.table_records import Table, Values
from rpcore.storage.voter_records import StoredThreshold

Figures: TypeAlias = dict[str, tuple[float] | tuple[float, float, float]]
"""Each measure's value and, where it has one, its interval."""


def about(table: Holdout) -> Known:
    """What must be known to read results about these rows."""
    data = table.data
    return {"table": table, "n": len(data.y), "k": len(data.classes)}


class WorkingPointRecord(Record):
    describes = WorkingPoint
    rule: Literal["error", "balanced", "costs", "sensitivity", "threshold"]
    value: float | tuple[float, ...]
    positive: int | None
    is_plain: bool = False

    def build(self, known: Known) -> WorkingPoint:
        require(self.positive in (None, *range(known["k"])), "class to detect")
        require(np.shape(self.value) == (known["k"],) * (self.rule == "costs"), "working point")
        return super().build(known)


StoredPoint: TypeAlias = Annotated[WorkingPoint, as_record(WorkingPointRecord)]


class FoldRecord(Record):
    """With its rows, so that it stays whole if a later release would draw other folds."""

    training_rows: Annotated[Array, integers("training", "n", may_be_empty=True)]
    held_out_rows: Annotated[Array, integers("held", "n")]
    predicted: Annotated[Array, integers("held", "k", ANY_INTEGER)]
    shares: Annotated[Array, floats("held k", ANY_FLOAT)]
    threshold: StoredThreshold
    training_shares: Annotated[Array, floats("used k", ANY_FLOAT, may_be_empty=True)]
    training_classes: Annotated[Array, integers("used", "k", ANY_INTEGER, may_be_empty=True)]
    seconds: float
    member_votes: Array | None

    def build(self, known: Known) -> tuple[Split, FoldVotes]:
        fields = dict(self)
        split = fields.pop("training_rows"), fields.pop("held_out_rows")
        if known.get("is_another_release"):  # Auto may have other members now
            fields["member_votes"] = None
        return split, FoldVotes(**fields)

    @classmethod
    def derive(cls, part: tuple[Split, FoldVotes]) -> Document:
        (train, test), fold = part
        return vars(fold) | {"training_rows": train, "held_out_rows": test}


def _with_pooled_threshold(result: Evaluation) -> Evaluation:
    """Keep the threshold that a project of format 1 predicted with: it came from all the votes."""
    point = result.working_point
    if point.rule == "error" or result.holdout.is_fresh:
        return result
    if point.rule == "sensitivity":  # it lay at a known case's vote, and never between two
        places = np.sum(result.truth == point.positive) + 1
        place = np.clip(np.floor(places * np.subtract(1, point.value) + TIE_MARGIN), 1, places - 1)
        point = replace(point, value=float(1 - place / places))
    return replace(result, fixed_threshold=point.choose(result.shares, result.truth))


StoredEvaluation: TypeAlias = Annotated[
    Evaluation,
    Stored(lambda d, k: EvaluationRecord.read(d, k), lambda e: EvaluationRecord.write(e)),
]


class EvaluationRecord(Record):
    folds: Many[Annotated[Any, as_record(FoldRecord)]]
    round_size: PositiveInt
    scheme: str
    working_point: StoredPoint
    label: str | None
    baseline: StoredEvaluation | None
    row_wise_error: float | None = None
    fixed_threshold: StoredThreshold | None = None

    def build(self, known: Known) -> Evaluation:
        require(self.folds and len(self.folds) % self.round_size == 0, "number of folds")
        fields = dict(self)
        splits, folds = map(list, zip(*fields.pop("folds"), strict=True))
        layout = {name: fields.pop(name) for name in ("round_size", "scheme")}
        result = Evaluation(replace(known["table"], splits=splits, **layout), folds, **fields)
        return _with_pooled_threshold(result) if known.get("version") == 1 else result

    @classmethod
    def derive(cls, result: Evaluation) -> Document:
        holdout = result.holdout
        folds = list(zip(holdout.splits, result.folds, strict=True))
        return {"folds": folds, "round_size": holdout.round_size, "scheme": holdout.scheme}


class ShufflesRecord(Record):
    errors: Annotated[Array, floats("shuffles")]

    def build(self, known: Known) -> Array:
        return self.errors

    @classmethod
    def derive(cls, errors: Array) -> Document:
        return {"errors": errors}


class ImportanceRecord(Record):
    describes = Importance
    table: Table
    curves: Table

    def build(self, known: Known) -> Importance:
        require(set(UNTESTED) <= set(self.table) and "obstacle" in self.table.attrs, "table")
        require(set(self.curves) == set(NO_CURVES), "table")
        return super().build(known)


class PanelRecord(Record):
    """A panel or, as a `reason`, the sentence that says why there is none."""

    variables: list[Any]
    frequency: Table
    evaluation: StoredEvaluation
    luck: float = Field(0.0, ge=0, le=1)
    model: Estimator
    curve: Table
    method: Annotated[str, one_of(("", *PANEL_METHODS))] = ""

    def build(self, known: Known) -> Panel:
        frequency = self.frequency["share"].rename(None)
        evaluation = Discounted.of(self.evaluation, self.luck)
        return Panel(self.variables, frequency, evaluation, self.model, self.curve, self.method)

    @classmethod
    def derive(cls, panel: Panel) -> Document:
        return {"frequency": panel.frequency.to_frame("share")}

    @classmethod
    def read(cls, document: Any, known: Known) -> Panel | str:
        return str(document["reason"]) if "reason" in document else super().read(document, known)

    @classmethod
    def write(cls, panel: Panel | str) -> Document:
        return {"reason": panel} if isinstance(panel, str) else super().write(panel)


class ValidationRecord(Record):
    """What a second cohort has beside an evaluation's fields. Its values are not kept."""

    classes: Values
    samples: Table
    cohort: str
    expected: Figures
    n_outside: int
    n_seen: int
    replication: Table
    notes: Many[str]
    is_cross_validated: bool
    arguments: Document | None

    @classmethod
    def derive(cls, result: Validation) -> Document:
        data = result.holdout.data
        return {"samples": pd.DataFrame({"class": data.y, "subject": data.subjects}, data.samples)}

    @classmethod
    def read(cls, document: Any, known: Known) -> Validation:
        fields = dict(cls.model_validate(document, context={}))
        samples, classes = fields.pop("samples"), fields.pop("classes")
        y, subjects = (samples[name].to_numpy(int) for name in ("class", "subject"))
        nothing = np.zeros((len(y), 0))
        data = Labelled(nothing, y, classes, subjects, samples.index, pd.RangeIndex(0), {})
        scored = EvaluationRecord.read(document, about(Holdout.without_training(data)))
        return Validation(**vars(scored), **fields)

    @classmethod
    def write(cls, result: Validation) -> Document:
        return EvaluationRecord.write(result) | super().write(result)
