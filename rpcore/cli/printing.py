"""An analysis as text and as JSON."""

from typing import Any

import pandas as pd

from rpcore.cli.common import measures_document
from rpcore.data.dataset import Dataset
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.verdict import measures_note, measures_table
from rpcore.export.columns import TERMINAL, as_text, titled
from rpcore.export.findings import Findings, WhatMatters, leading_groups, with_adds
from rpcore.importance.sentences import MEANINGS

SHOWN = 20


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.reset_index().to_dict("records")


def _picked(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def _variables_document(matters: WhatMatters, data: Dataset) -> dict[str, Any]:
    ranking, importance, panel = matters.ranking, matters.importance, matters.panel
    return {
        "selected": ranking.index[ranking["selected"]].tolist(),
        "adds": importance.index[importance["adds"]].tolist(),
        "adds_answer": matters.importance_sentences[0],
        "importance": _rows(importance.query("tested > 0")),
        "groups": [row for each in matters.groups for row in _rows(each)],
        "ranking": _rows(ranking.head(max(SHOWN, ranking["selected"].sum()))),
        "pairs": [{"first": a, "second": b} for a, b in ranking.attrs.get("pairs", [])],
        "near_copies": matters.near_copies(data).to_dict("records"),
        "panel": panel
        and _picked(panel, "variables", "error", "interval", "answer")
        | _picked(panel.evaluation, "sensitivity", "specificity")
        | {"formula": matters.formula, "curve": _rows(panel.curve)},
    }


def findings_document(findings: Findings) -> dict[str, Any]:
    """What `rpcore analyse --json` prints."""
    table, roles, matters = findings.folds.data, findings.data.roles, findings.matters
    added, curve = findings.added, findings.curve
    return {
        "n": len(table.y),
        "p": len(table.variables),
        "label": findings.data.label,
        "class_counts": table.class_counts.to_dict(),
        "subjects": int(table.subjects.max()) + 1,
        **measures_document(findings.evaluation),
        "error_by_batch": findings.by_batch and findings.by_batch.error,
        "shuffled_p_value": findings.evaluation.shuffled_p_value,
        "method": findings.method,
        "normalise": findings.measurement,
        **_picked(findings.check, "adjusted_for", "outliers"),
        "seed": findings.keywords["random_state"],
        "notes": [*findings.notes, *(matters.ranking_sentences[1:] if matters else ())],
        "roles": {name: column.role for name, column in roles.columns.items()} if roles else {},
        "added_value": added and _picked(added, "names", "auc_gain", "interval", "adds", "answer"),
        "baseline_error": added and added.baseline.error,
        "learning_curve": curve
        and _picked(curve, "trend", "answer")
        | {"validation": findings.study_size, "points": _rows(curve.table)},
        **(_variables_document(matters, findings.data) if matters else {"panel": None}),
    }


def table_text(table: pd.DataFrame, detail: int = TERMINAL) -> str:
    """The top of a table of variables."""
    return as_text(titled(table.head(SHOWN), detail)).rename_axis(None).to_string(max_colwidth=30)


def _variables_text(matters: WhatMatters) -> list[str]:
    lines = ["", *matters.ranking_sentences, *matters.importance_sentences, MEANINGS, ""]
    for tested in matters.importance, *matters.groups:
        if len(adding := leading_groups(tested).query("adds").drop(columns="adds")):
            title = "What adds:" if tested is matters.importance else "Groups that add:"
            lines += [title, table_text(adding), ""]
    lines += ["What differs:", table_text(with_adds(matters.ranking, matters.importance)), ""]
    lines += [f"Work together: {a} and {b}" for a, b in matters.ranking.attrs.get("pairs", [])[:5]]
    return [*lines, *filter(None, [matters.panel_answer, matters.formula])]


def findings_text(findings: Findings) -> str:
    """What `rpcore analyse` prints."""
    data, result, (n, p) = findings.data, findings.evaluation, findings.folds.data.X.shape
    counts = ", ".join(f"{name} ({n})" for name, n in findings.folds.data.class_counts.items())
    remarks = [*findings.notes, *[findings.check.answer] * bool(findings.check.outliers)]
    is_auto = "model" not in findings.keywords
    lines = [
        *filter(None, [result.warning]),
        f"{data.name}: {n:,} samples, {p:,} variables. {data.label}: {counts}.",
        *(f"- {remark}" for remark in remarks),
        "",
        result.verdict,
        measures_table(result).rename_axis(None).to_string(),
        measures_note(result),
        *findings.evaluation_remarks,
        last_step(findings.estimator).describe() if is_auto else f"{findings.method}.",
        *(_variables_text(findings.matters) if findings.matters else ()),
        *(each.answer for each in (findings.added, findings.curve) if each),
        *filter(None, [findings.study_size]),
    ]
    return "\n".join(lines)
