"""A short Python script that gives the same numbers."""

from dataclasses import fields, replace
from pprint import pformat
from textwrap import indent

import numpy as np

from rpcore.analysis import Analysis, Choices
from rpcore.data.dataset import Call
from rpcore.data.roles import Roles
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.comparison import METHODS
from rpcore.export.findings import Findings
from rpcore.roles.leaks import CONSTANT, EMPTY

PROJECT_NAME = "project.rpcore"
ROLE_KEYWORDS = {"roles", "gaps", "group", "classes", "keep", "leave_out", "leave_out_samples"}


def _code(value: object) -> str:
    with np.printoptions(legacy="1.25"):  # NumPy's scalars as Python's, at any depth
        return f"rpcore.{value!r}" if isinstance(value, Recipe) else repr(value)


def _reading(call: Call, roles: Roles | None) -> list[str]:
    """With all the roles, so that a later release guesses nothing anew."""
    if roles is None:
        return [f"data = {call.code()}"]
    # Empty and constant columns are no guess, and may be very many.
    columns = {name: role for name, role in roles.columns.items() if role not in (EMPTY, CONSTANT)}
    record = pformat(
        replace(roles, columns=columns).record(), width=92, compact=True, sort_dicts=False
    )
    given = {name: value for name, value in call.keywords.items() if name not in ROLE_KEYWORDS}
    return [
        f"roles = rpcore.data.reading.Roles.from_record(\n{indent(record, '    ')}\n)",
        f"data = {call._replace(keywords=given).code().removesuffix(')')}, roles=roles)",
    ]


def _opening(analysis: Analysis) -> list[str]:
    data, test, choices = analysis.data, analysis.test, analysis.choices
    is_known = isinstance(choices.model, str | Recipe) and (test is None or test.call)
    # A file that an earlier release read has no roles, and might now be read otherwise.
    is_known = is_known and (
        data.roles is not None or not data.call or data.call.function != "read_table"
    )
    if data.call is None or not is_known:
        return [
            f"# First save the project, as it is now, as {PROJECT_NAME}.",
            f"analysis = rpcore.Analysis.load({PROJECT_NAME!r})",
        ]
    choices = replace(choices, normalise=analysis.plan.measurement) if data.roles else choices
    keywords = [
        f"{each.name}={_code(getattr(choices, each.name))}"
        for each in fields(Choices)
        if getattr(choices, each.name) != each.default or each.name == "random_state"
    ]
    if test and test.call:
        keywords.append(f"test={test.call.code()}")
    return [
        *_reading(data.call, data.roles),
        "analysis = rpcore.Analysis(",
        *(f"    {argument}," for argument in ["data", *keywords, "n_jobs=-1"]),
        ")",
    ]


def script(findings: Findings) -> str:
    errors = findings.evaluation.shuffled_errors
    shuffles = "" if errors is None else f"n_shuffles={len(errors)}"
    lines = [
        "import rpcore",
        "",
        *_opening(findings.analysis),
        f"result = analysis.evaluate({shuffles})",
        "print(result.verdict)",
        "print(result.summary)",
    ]
    if shuffles:
        lines.append("print(result.shuffle_verdict)")
    if findings.by_batch:
        lines.append("print(analysis.evaluate(by_batch=True).summary)")
    if findings.ranking is not None:
        lines += [
            "print(analysis.variables().head(20).to_string())",
            "print(analysis.importance().head(20).to_string())",
            "print(analysis.panel_answer())",
        ]
    lines += findings.next_study.script_lines
    if findings.comparison:
        methods = [name for name in findings.comparison.entries if name in METHODS]
        lines.append(f"print(analysis.compare({methods!r}).table)")
    for validation in findings.analysis.validations:
        if validation.arguments:
            given = ", ".join(f"{k}={_code(v)}" for k, v in validation.arguments.items())
            lines.append(f"print(analysis.validate({given}).answer)")
    return "\n".join(lines) + "\n"
