"""Results to plain records and back. Every name that a file uses is spelled out here."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.labelled import Labelled
from rpcore.ensemble.threshold import Threshold
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.importance.result import NO_CURVES, UNTESTED, Importance
from rpcore.prediction.validation import Validation
from rpcore.storage.record_fields import Record, count, field, floats, option, require
from rpcore.storage.table_records import frame_from, frame_record, values_from, values_record


class Finished(NamedTuple):
    """One result of an analysis: its kind, and what it was asked for with."""

    kind: str
    arguments: tuple[Hashable, ...]
    result: Any


def _positions(record: Record, name: str, below: int, length: int | None = None) -> np.ndarray:
    values = field(record, name, np.ndarray)
    require(values.dtype.kind == "i" and values.ndim == 1 and length in (None, len(values)), name)
    require(((values >= 0) & (values < below)).all(), name)
    return values


def threshold_from(record: Record, n_classes: int) -> Threshold:
    return (
        field(record, "threshold", Real)
        if n_classes == 2
        else floats(record, "threshold", n_classes)
    )


def figures_from(record: Record) -> dict[str, tuple[float, ...]]:
    for name in record:
        figures = field(record, name, list)
        is_whole = len(figures) == (1 if name == "majority_error" else 3)
        require(is_whole and all(isinstance(figure, Real) for figure in figures), name)
    return {name: tuple(figures) for name, figures in record.items()}


def point_record(point: WorkingPoint) -> Record:
    return {
        "rule": point.rule,
        "value": point.value,
        "positive": point.positive,
        "is_plain": point.is_plain,
    }


def point_from(record: Record, n_classes: int) -> WorkingPoint:
    rule: Any = option(record, "rule", ("error", "balanced", "costs", "sensitivity", "threshold"))
    value = field(record, "value", list if rule == "costs" else Real)
    positive = field(record, "positive", Integral | None)
    require(positive is None or 0 <= positive < n_classes, "positive")
    return WorkingPoint(
        rule, tuple(value) if rule == "costs" else value, positive, record.get("is_plain") is True
    )


def evaluation_record(result: Evaluation) -> Record:
    """With its splits, so that it stays whole if a later release would draw others."""
    holdout = result.holdout
    folds = [
        {
            "training_rows": train,
            "held_out_rows": test,
            "predicted": fold.predicted,
            "shares": fold.shares,
            "threshold": fold.threshold,
            "training_shares": fold.training_shares,
            "training_classes": fold.training_classes,
            "seconds": fold.seconds,
            "member_votes": fold.member_votes,
        }
        for (train, test), fold in zip(holdout.splits, result.folds, strict=True)
    ]
    return {
        "folds": folds,
        "round_size": holdout.round_size,
        "scheme": holdout.scheme,
        "working_point": point_record(result.working_point),
        "label": result.label,
        "row_wise_error": result.row_wise_error,
        "baseline": result.baseline and evaluation_record(result.baseline),
    }


def evaluation_from(record: Record, table: Holdout) -> Evaluation:
    """`table` gives the rows that the splits refer to."""
    n, k = len(table.data.y), len(table.data.classes)
    splits, folds = [], []
    for part in field(record, "folds", list):
        train, test = (_positions(part, name, n) for name in ("training_rows", "held_out_rows"))
        y = _positions(part, "training_classes", k)
        splits.append((train, test))
        folds.append(
            FoldVotes(
                _positions(part, "predicted", k, len(test)),
                floats(part, "shares", len(test), k, single=True),
                threshold_from(part, k),
                floats(part, "training_shares", len(y), k, single=True),
                y,
                field(part, "seconds", Real),
                member_votes=field(part, "member_votes", np.ndarray | None),
            )
        )
    size, scheme = count(record, "round_size"), field(record, "scheme", str)
    require(folds and len(folds) % size == 0, "folds")
    return Evaluation(
        replace(table, splits=splits, round_size=size, scheme=scheme),
        folds,
        point_from(record["working_point"], k),
        field(record, "label", str | None),
        None if record["baseline"] is None else evaluation_from(record["baseline"], table),
        row_wise_error=field({"row_wise_error": None} | record, "row_wise_error", Real | None),
    )


def importance_record(found: Importance) -> Record:
    return {"table": frame_record(found.table), "curves": frame_record(found.curves)}


def importance_from(record: Record, _: Holdout) -> Importance:
    table, curves = frame_from(record["table"]), frame_from(record["curves"])
    require({*UNTESTED, "group"} <= set(table) and "obstacle" in table.attrs, "table")
    require(set(curves) == set(NO_CURVES), "curves")
    return Importance(table, curves)


def validation_record(result: Validation) -> Record:
    data = result.holdout.data
    samples = pd.DataFrame({"class": data.y, "subject": data.subjects}, data.samples)
    return evaluation_record(result) | {
        "classes": values_record(data.classes),
        "samples": frame_record(samples),
        "cohort": result.cohort,
        "expected": result.expected,
        "n_outside": result.n_outside,
        "n_seen": result.n_seen,
        "replication": frame_record(result.replication),
        "notes": result.notes,
        "is_cross_validated": result.is_cross_validated,
        "arguments": result.arguments,
    }


def validation_from(record: Record) -> Validation:
    samples, classes = frame_from(record["samples"]), values_from(record, "classes")
    y, subjects = (samples[name].to_numpy(int) for name in ("class", "subject"))
    data = Labelled(
        np.zeros((len(y), 0)), y, classes, subjects, samples.index, pd.RangeIndex(0), {}
    )
    scored = evaluation_from(record, Holdout.without_training(data))
    return Validation(
        scored.holdout,
        scored.folds,
        scored.working_point,
        scored.label,
        cohort=field(record, "cohort", str),
        expected=figures_from(field(record, "expected", dict)),
        n_outside=field(record, "n_outside", Integral),
        n_seen=field(record, "n_seen", Integral),
        replication=frame_from(record["replication"]),
        notes=field(record, "notes", list),
        is_cross_validated=field(record, "is_cross_validated", bool),
        arguments=field(record, "arguments", dict | None),
    )
