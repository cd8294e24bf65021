"""The project file: the data, the choices and the finished results."""

from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from numbers import Integral, Real
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from rpcore.data.dataset import Dataset
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import steps_of
from rpcore.evaluation.holdout import Holdout
from rpcore.prediction.validation import Validation
from rpcore.storage import result_records as records
from rpcore.storage.archive import pack
from rpcore.storage.estimator_records import estimator_from, estimator_record
from rpcore.storage.member_records import recipe_from, recipe_record
from rpcore.storage.model_file import range_from, range_record
from rpcore.storage.panel_records import panel_from, panel_record
from rpcore.storage.record_fields import Record, count, field, floats, option
from rpcore.storage.result_records import Finished
from rpcore.storage.table_records import dataset_from, dataset_record, frame_from, frame_record

_CHOICE_TYPES: dict[str, Any] = {
    "positive": str | Real | None,
    "adjust_for": str | list | bool | None,
    "normalise": str | bool,
    "balance": str | bool,
    "sensitivity": Real | None,
    "threshold": Real | None,
    "error_rate": str,
    "level": Real,
    "contrast": str | Real | list | None,
    "random_state": Integral,
    "panel_size": Integral | None,
    "panel_include": list | tuple,
    "baseline": list | tuple,
    "interval_width": Real,
}


class Storage(NamedTuple):
    """How one kind of result is written, and how it is read given the table that it is about."""

    write: Callable[[Any], Record]
    read: Callable[[Record, Holdout], Any]


_RESULTS = {
    "votes": Storage(records.evaluation_record, records.evaluation_from),
    "evaluation": Storage(records.evaluation_record, records.evaluation_from),
    "shuffles": Storage(lambda errors: {"errors": errors}, lambda r, _: floats(r, "errors", None)),
    "variables": Storage(frame_record, lambda record, _: frame_from(record)),
    "panel": Storage(panel_record, panel_from),
    "added value": Storage(records.evaluation_record, records.evaluation_from),
    "importance": Storage(records.importance_record, records.importance_from),
    "estimator": Storage(estimator_record, lambda record, _: estimator_from(record)),
    "training range": Storage(
        range_record, lambda r, table: range_from(r, len(table.data.variables))
    ),
}


def _model_record(model: Any) -> Record:
    if isinstance(model, str):
        return {"kind": "auto"}
    if isinstance(model, Recipe):
        return {"kind": "recipe", **recipe_record(model)}
    return {
        "kind": "estimator",
        "n_steps": len(steps_of(model)),
        "is_pipeline": isinstance(model, Pipeline),
    }


def _model_from(record: Record, results: list[Record]) -> Any:
    kind = option(record, "kind", ("auto", "recipe", "estimator"))
    if kind != "estimator":
        return "auto" if kind == "auto" else recipe_from(record)
    (fitted,) = (estimator_from(part["result"]) for part in results if part["kind"] == "estimator")
    steps = steps_of(clone(fitted))[-count(record, "n_steps") :]
    return Pipeline(steps) if field(record, "is_pipeline", bool) else steps[-1][1]


def project_bytes(
    data: Dataset,
    test: Dataset | None,
    choices: Mapping[str, Any],
    finished: Iterable[Finished],
    validations: Iterable[Validation],
) -> bytes:
    costs = choices["costs"] and list(choices["costs"].items())
    stored = {name: value for name, value in choices.items() if name != "detected"}
    results = [
        {"kind": kind, "arguments": arguments, "result": _RESULTS[kind].write(result)}
        for kind, arguments, result in finished
        if kind in _RESULTS  # the others are pictures, which are quick to make again
    ]
    document = {
        "data": dataset_record(data),
        "test": test and dataset_record(test),
        "choices": stored | {"costs": costs, "model": _model_record(choices["model"])},
        "detected": choices["detected"],
        "results": results,
        "validations": [records.validation_record(each) for each in validations],
    }
    return pack("project", document)


def arguments_from(document: Record) -> dict[str, Any]:
    """The data and the choices, as keywords of `Analysis`."""
    choices, test = field(document, "choices", dict), document["test"]
    costs = field(choices, "costs", list | None)
    # A choice that an earlier release did not have keeps its default.
    return {name: field(choices, name, _CHOICE_TYPES.get(name, object)) for name in choices} | {
        "data": dataset_from(document["data"]),
        "test": None if test is None else dataset_from(test),
        "model": _model_from(choices["model"], field(document, "results", list)),
        "costs": None if costs is None else dict(costs),
    }


def detected_from(document: Record) -> dict[str, Any]:
    names = "normalise", "adjust_for", "positive", "balance"
    return {name: field(document["detected"], name, _CHOICE_TYPES[name]) for name in names}


def results_from(document: Record, table: Holdout) -> list[Finished]:
    if document["written_by"] != version("rpcore"):  # Auto may have other members now
        for part in field(document, "results", list):
            for fold in part["result"].get("folds", ()):
                fold["member_votes"] = None
    return [
        Finished(
            option(part, "kind", _RESULTS),
            tuple(field(part, "arguments", list)),
            _RESULTS[part["kind"]].read(part["result"], table),
        )
        for part in field(document, "results", list)
    ]


def validations_from(document: Record) -> list[Validation]:
    return [records.validation_from(part) for part in field(document, "validations", list)]
