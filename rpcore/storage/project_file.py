"""The project file: the data, the choices and the finished results."""

from importlib.metadata import version
from typing import Annotated, Any, TypeAlias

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
from rpcore.storage.member_records import RecipeRecord
from rpcore.storage.model_file import TrainingRangeRecord
from rpcore.storage.schema import Document, Known, Many, Record, Stored, as_record, one_of
from rpcore.storage.table_records import DatasetRecord, TableRecord

# The other kinds of result are pictures, which are quick to make again.
_RESULTS = {
    "votes": as_record(records.EvaluationRecord),
    "evaluation": as_record(records.EvaluationRecord),
    "added value": as_record(records.EvaluationRecord),
    "shuffles": as_record(records.ShufflesRecord),
    "variables": as_record(TableRecord),
    "panel": as_record(records.PanelRecord),
    "importance": as_record(records.ImportanceRecord),
    "group importance": as_record(records.ImportanceRecord),
    "estimator": Stored(lambda document, _: estimator_from(document), estimator_record),
    "training range": as_record(TrainingRangeRecord),
}
StoredData: TypeAlias = Annotated[Dataset, as_record(DatasetRecord)]


def _as_tuples(value: Any, known: Known) -> Any:
    """JSON turns tuples into lists, which could not be part of a key."""
    return tuple(_as_tuples(each, known) for each in value) if isinstance(value, list) else value


class ResultRecord(Record):
    kind: Annotated[str, one_of(_RESULTS)]
    arguments: Annotated[tuple[Any, ...], Stored(_as_tuples)]
    result: Document


class Project(Record):
    """An opened project file. The results are read last, since they refer to its rows."""

    version: int
    written_by: str
    data: StoredData
    test: StoredData | None
    choices: Document
    detected: Document
    results: Many[ResultRecord]
    validations: Many[Annotated[Validation, as_record(records.ValidationRecord)]]

    def keywords(self) -> Document:
        """The choices, for `Analysis`. One that an earlier release lacked keeps its default."""
        return self.choices | {"model": self._model()}

    def _model(self) -> Any:
        stored = self.choices["model"]
        if stored["kind"] != "estimator":
            return "auto" if stored["kind"] == "auto" else RecipeRecord.read(stored, {})
        # An estimator's settings are those of the last steps of its fitted pipeline.
        (fitted,) = (each.result for each in self.results if each.kind == "estimator")
        steps = steps_of(clone(estimator_from(fitted)))[-stored["n_steps"] :]
        return Pipeline(steps) if stored["is_pipeline"] else steps[-1][1]

    def finished(self, table: Holdout) -> list[tuple[str, tuple[Any, ...], Any]]:
        known = records.about(table) | {
            "version": self.version,
            "p": len(table.data.variables),
            "is_another_release": self.written_by != version("rpcore"),
        }
        return [
            (each.kind, each.arguments, _RESULTS[each.kind].read(each.result, known))
            for each in self.results
        ]


def _model_record(model: Any) -> Document:
    if isinstance(model, str):
        return {"kind": "auto"}
    if isinstance(model, Recipe):
        return {"kind": "recipe"} | RecipeRecord.write(model)
    is_pipeline = isinstance(model, Pipeline)
    return {"kind": "estimator", "n_steps": len(steps_of(model)), "is_pipeline": is_pipeline}


def project_bytes(analysis: Any) -> bytes:
    """The file of an `Analysis`."""
    choices = analysis.choices
    costs = choices.costs and list(choices.costs.items())
    results = [
        {"kind": kind, "arguments": arguments, "result": _RESULTS[kind].write(result)}
        for kind, arguments, result in analysis.steps.finished()
        if kind in _RESULTS
    ]
    document = {
        "data": DatasetRecord.write(analysis.data),
        "test": analysis.test and DatasetRecord.write(analysis.test),
        "choices": vars(choices) | {"costs": costs, "model": _model_record(choices.model)},
        "detected": analysis.steps.detected,
        "results": results,
        "validations": [records.ValidationRecord.write(each) for each in analysis.validations],
    }
    return pack("project", document)
