"""A short Python script that gives the same numbers."""

from dataclasses import fields

import numpy as np

from rpcore.analysis import Analysis, Choices
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.comparison import METHODS
from rpcore.export.findings import Findings

PROJECT_NAME = "project.rpcore"


def _code(value: object) -> str:
    with np.printoptions(legacy="1.25"):  # NumPy's scalars as Python's, at any depth
        return f"rpcore.{value!r}" if isinstance(value, Recipe) else repr(value)


def _opening(analysis: Analysis) -> list[str]:
    data, test, choices = analysis.data, analysis.test, analysis.choices
    is_known = isinstance(choices.model, str | Recipe) and (test is None or test.call)
    if data.call is None or not is_known:
        return [
            f"# First save the project as {PROJECT_NAME}.",
            f"analysis = rpcore.Analysis.load({PROJECT_NAME!r})",
        ]
    keywords = [
        f"{each.name}={_code(getattr(choices, each.name))}"
        for each in fields(Choices)
        if getattr(choices, each.name) != each.default or each.name == "random_state"
    ]
    if test and test.call:
        keywords.append(f"test={test.call.code()}")
    return [
        f"data = {data.call.code()}",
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
            "print(analysis.panel_answer())",
        ]
    if findings.comparison:
        methods = [name for name in findings.comparison.entries if name in METHODS]
        lines.append(f"print(analysis.compare({methods!r}).table)")
    for validation in findings.analysis.validations:
        if validation.arguments:
            given = ", ".join(f"{k}={_code(v)}" for k, v in validation.arguments.items())
            lines.append(f"print(analysis.validate({given}).answer)")
    return "\n".join(lines) + "\n"
