"""Gather an analysis's results, for the report, the tables and the terminal."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING

from rpcore.analysis.steps import Finished
from rpcore.data.classes import doubt_about_positive
from rpcore.evaluation.comparison import METHODS
from rpcore.export.findings import Findings, WhatMatters
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import SHARES

if TYPE_CHECKING:
    from rpcore.analysis.analysis import Analysis


def _what_matters(analysis: Analysis, finished: list[Finished]) -> WhatMatters:
    tested = [each.result for each in finished if each.kind == "group importance"]
    return WhatMatters(
        analysis.variables(),
        analysis.importance(),
        [each.at_error_rate(analysis.choices.level) for each in tested],
        analysis.effects(),
        analysis.axis(),
        analysis.panel(),
        analysis.panel_answer(),
        analysis.panel_formula(),
    )


def _added_value(analysis: Analysis) -> AddedValue | None:
    """Covariates serve as a baseline unasked, so one that cannot must not stop the report."""
    try:
        return analysis.added_value()
    except ValueError:
        if analysis.choices.baseline:
            raise
        return None


def gather(analysis: Analysis, with_list: bool) -> Findings:
    """Compute the main results if need be, and take the others only if they are finished."""
    steps, choices, plan = analysis.steps, analysis.choices, analysis.plan
    evaluation, finished = analysis.evaluate(), steps.finished()
    if shuffles := [each.result for each in finished if each.kind == "shuffles"]:
        evaluation = replace(evaluation, shuffled_errors=max(shuffles, key=len))
    judged = {each.arguments for each in finished if each.kind == "evaluation"}
    own = {scheme for method, scheme in judged if method == steps.name_of_current}
    peers = [name for name in METHODS if (name, "folds") in judged]
    curve = analysis.learning_curve() if own >= set(SHARES) else None
    notes = [*analysis.data.notes, *analysis.check().remarks]
    if choices.positive is None and doubt_about_positive(plan.data.classes, plan.data.y):
        notes.append(
            f"Neither class is plainly the control, so '{analysis.positive}' is the one to detect. "
            "To choose, set the class to detect (--positive)."
        )
    given = {each.name for each in fields(choices) if getattr(choices, each.name) != each.default}
    return Findings(
        analysis.data,
        analysis.test,
        {name: value for name, value in vars(choices).items() if name in {*given, "random_state"}},
        plan.folds,
        plan.measurement,
        analysis.method,
        steps.estimator(),
        notes,
        analysis.check(),
        evaluation,
        _what_matters(analysis, finished) if with_list else None,
        by_batch=analysis.evaluate(by_batch=True) if "batches" in own else None,
        comparison=analysis.compare(peers) if set(peers) - {steps.name_of_current} else None,
        added=_added_value(analysis),
        curve=curve,
        study_size=curve.validation_answer(choices.interval_width) if curve else None,
        validations=analysis.validations,
    )
