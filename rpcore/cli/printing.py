"""An analysis as text and as JSON."""

from typing import Any

import pandas as pd

from rpcore.cli.common import measures_document
from rpcore.evaluation.verdict import measures_note, measures_table
from rpcore.export.findings import Findings, leading_groups, titled, with_adds
from rpcore.importance.sentences import MEANINGS

SHOWN = 20
_PRINTED = (
    *(
        "full_name",
        "selected",
        "adds",
        "role",
        "higher_in",
        "effect",
        "auc",
        "q_value",
        "stability",
    ),
    "class_shares",
)


def findings_document(findings: Findings) -> dict[str, Any]:
    analysis, result, ranking = findings.analysis, findings.evaluation, findings.ranking
    data, roles = analysis.plan.data, analysis.data.roles
    document = {
        "n": len(data.y),
        "p": len(data.variables),
        "label": analysis.data.label,
        "class_counts": analysis.class_counts.to_dict(),
        "subjects": int(data.subjects.max()) + 1,
        **measures_document(result),
        "error_by_batch": findings.by_batch and findings.by_batch.error,
        "shuffled_p_value": result.shuffled_p_value,
        "method": analysis.method,
        "normalise": analysis.plan.measurement,
        "adjusted_for": findings.check.adjusted_for,
        "outliers": findings.check.outliers,
        "seed": analysis.choices.random_state,
        "notes": [*findings.notes, *findings.ranking_sentences[1:]],
        "roles": {name: column.role for name, column in roles.columns.items()} if roles else {},
        **findings.next_study.document,
    }
    if ranking is not None and (importance := findings.importance) is not None:
        leaders = ranking.head(max(SHOWN, ranking["selected"].sum()))
        document |= {
            "selected": ranking.index[ranking["selected"]].tolist(),
            "adds": importance.index[importance["adds"]].tolist(),
            "adds_answer": findings.importance_sentences[0],
            "importance": importance.query("tested > 0").reset_index().to_dict("records"),
            "groups": [
                row for each in findings.groups for row in each.reset_index().to_dict("records")
            ],
            "ranking": leaders.reset_index().to_dict("records"),
            "pairs": [{"first": a, "second": b} for a, b in ranking.attrs.get("pairs", [])],
            "near_copies": findings.near_copies.to_dict("records"),
        }
    return document


def _printed(table: pd.DataFrame) -> str:
    shown = titled(table.head(SHOWN)).rename_axis(None)
    return shown.to_string(float_format="%.3g", na_rep="", max_colwidth=30)


def findings_text(findings: Findings) -> str:
    analysis, result, ranking = findings.analysis, findings.evaluation, findings.ranking
    data, (n, p) = analysis.data, analysis.plan.data.X.shape
    counts = ", ".join(f"{name} ({count})" for name, count in analysis.class_counts.items())
    remarks = [*findings.notes, *[findings.check.answer] * bool(findings.check.outliers)]
    is_auto = isinstance(analysis.choices.model, str)
    lines = [
        *filter(None, [result.warning]),
        f"{data.name}: {n:,} samples, {p:,} variables. {data.label}: {counts}.",
        *(f"- {remark}" for remark in remarks),
        "",
        result.verdict,
        measures_table(result).rename_axis(None).to_string(),
        measures_note(result),
        *findings.evaluation_remarks,
        analysis.fitted_model(with_list=False).describe() if is_auto else f"{analysis.method}.",
    ]
    if ranking is not None and (importance := findings.importance) is not None:
        lines += ["", *findings.ranking_sentences, *findings.importance_sentences, MEANINGS, ""]
        for table in filter(
            len, (leading_groups(t).query("adds") for t in (importance, *findings.groups))
        ):
            title = "Groups that add:" if table.index.name == "group" else "What adds:"
            lines += [title, _printed(table[["importance", "low", "high", "q_value"]]), ""]
        lines += ["What differs:", _printed(with_adds(ranking, importance).filter(_PRINTED)), ""]
        lines += [f"Work together: {a} and {b}" for a, b in ranking.attrs.get("pairs", [])[:5]]
        lines.append(analysis.panel_answer())
    return "\n".join([*lines, *findings.next_study.sentences])
