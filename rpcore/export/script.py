"""A short Python script that gives the same numbers."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath  # it parts names at either slash
from pprint import pformat
from textwrap import indent
from typing import Any

import numpy as np

from rpcore.data.dataset import Dataset
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.comparison import METHODS
from rpcore.export.findings import Findings
from rpcore.roles.leaks import CONSTANT, EMPTY

PROJECT_NAME = "project.rpcore"
ROLE_KEYWORDS = {"roles", "gaps", "group", "classes", "keep", "leave_out", "leave_out_samples"}
FILE_KEYWORDS = {"path", "cohort", "labels_from", "variables_from"}


def _arguments(keywords: Mapping[str, Any], with_folders: bool) -> list[str]:
    """Keywords as code."""
    arguments = []
    for name, value in keywords.items():
        if name in FILE_KEYWORDS and isinstance(value, str) and not with_folders:
            value = PureWindowsPath(value).name
        with np.printoptions(legacy="1.25"):  # NumPy's scalars as Python's, at any depth
            arguments.append(f"{name}={'rpcore.' * isinstance(value, Recipe)}{value!r}")
    return arguments


def _can_be_read_again(data: Dataset) -> bool:
    """A file that an earlier release read has no roles, and might now be read otherwise."""
    return data.call is not None and (data.roles is not None or data.call.function != "read_table")


def _reading(name: str, data: Dataset, with_folders: bool) -> list[str]:
    """The lines that give the data, with all the roles, so that no later release guesses anew."""
    assert data.call is not None
    lines, keywords = [], data.call.keywords
    if roles := data.roles:
        # Empty and constant columns are no guess, and may be very many.
        columns = {name: c for name, c in roles.columns.items() if c not in (EMPTY, CONSTANT)}
        record = replace(roles, columns=columns).record()
        record_code = indent(pformat(record, width=92, compact=True, sort_dicts=False), "    ")
        lines = [f"roles = rpcore.data.reading.Roles.from_record(\n{record_code}\n)"]
        keywords = {key: value for key, value in keywords.items() if key not in ROLE_KEYWORDS}
    arguments = [*_arguments(keywords, with_folders), *["roles=roles"] * len(lines)]
    return [*lines, f"{name} = rpcore.{data.call.function}({', '.join(arguments)})"]


def _opening(findings: Findings, with_folders: bool) -> list[str]:
    """The lines that give `analysis`."""
    tables = {"data": findings.data} | ({"test": findings.test} if findings.test else {})
    keywords = findings.keywords
    is_named = isinstance(keywords.get("model", "auto"), str | Recipe)
    if not is_named or not all(map(_can_be_read_again, tables.values())):
        return [
            f"# First save the project, as it is now, as {PROJECT_NAME}.",
            f"analysis = rpcore.Analysis.load({PROJECT_NAME!r})",
        ]
    if findings.data.roles:
        keywords = keywords | {"normalise": findings.measurement}
    arguments = [*(f"{name}={name}" for name in tables), *_arguments(keywords, True), "n_jobs=-1"]
    return [
        *(line for name, data in tables.items() for line in _reading(name, data, with_folders)),
        "analysis = rpcore.Analysis(",
        *(f"    {argument}," for argument in arguments),
        ")",
    ]


def script(findings: Findings, with_folders: bool = True) -> str:
    """A report leaves the files' folders out, since their names can tell of people or a study."""
    errors, comparison = findings.evaluation.shuffled_errors, findings.comparison
    shuffles = "" if errors is None else f"n_shuffles={len(errors)}"
    methods = [name for name in comparison.entries if name in METHODS] if comparison else []
    printed = {
        "result.verdict": True,
        "result.summary": True,
        "result.shuffle_verdict": shuffles,
        "analysis.evaluate(by_batch=True).summary": findings.by_batch,
        "analysis.variables().head(20).to_string()": findings.matters,
        "analysis.importance().head(20).to_string()": findings.matters,
        "analysis.panel_answer()": findings.matters,
        "analysis.added_value().answer": findings.added,
        "analysis.learning_curve().answer": findings.curve,
        f"analysis.compare({methods!r}).table": methods,
    }
    for validation in findings.validations:
        given = ", ".join(_arguments(validation.arguments or {}, with_folders))
        printed[f"analysis.validate({given}).answer"] = given
    lines = [
        "import rpcore\n",
        *_opening(findings, with_folders),
        f"result = analysis.evaluate({shuffles})",
        *(f"print({code})" for code, is_wanted in printed.items() if is_wanted),
    ]
    return "\n".join(lines) + "\n"
