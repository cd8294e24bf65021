"""How a project file holds the panel."""

from numbers import Real

from rpcore.evaluation.holdout import Holdout
from rpcore.panel.search import METHODS
from rpcore.panel.selection import Panel
from rpcore.panel.winners_curse import Discounted
from rpcore.storage.estimator_records import estimator_from, estimator_record
from rpcore.storage.record_fields import Record, field, option, require
from rpcore.storage.result_records import evaluation_from, evaluation_record
from rpcore.storage.table_records import frame_from, frame_record


def panel_record(panel: Panel | str) -> Record:
    if isinstance(panel, str):
        return {"reason": panel}
    return {
        "variables": panel.variables,
        "frequency": frame_record(panel.frequency.to_frame("share")),
        "evaluation": evaluation_record(panel.evaluation),
        "luck": panel.luck,
        "model": estimator_record(panel.model),
        "curve": frame_record(panel.curve),
        "method": panel.method,
    }


def panel_from(record: Record, table: Holdout) -> Panel | str:
    if "reason" in record:
        return field(record, "reason", str)
    record = dict({"luck": 0.0, "method": ""}, **record)  # format 1 has neither
    require(0 <= field(record, "luck", Real) <= 1, "luck")
    return Panel(
        field(record, "variables", list),
        frame_from(record["frequency"])["share"].rename(None),
        Discounted.of(evaluation_from(record["evaluation"], table), record["luck"]),
        estimator_from(record["model"]),
        frame_from(record["curve"]),
        option(record, "method", ("", *METHODS)),
    )
