"""An analysis as text and as JSON."""

from typing import Any

from rpcore.cli.common import measures_document
from rpcore.evaluation.verdict import measures_note, measures_table
from rpcore.export.findings import Findings, titled

SHOWN = 20
_PRINTED = (
    *("full_name", "selected", "role", "higher_in", "effect", "auc", "q_value", "stability"),
    "class_shares",
)


def findings_document(findings: Findings) -> dict[str, Any]:
    analysis, result, ranking = findings.analysis, findings.evaluation, findings.ranking
    data, panel = analysis.plan.data, findings.panel
    document = {
        "n": len(data.y),
        "p": len(data.variables),
        "label": analysis.data.label,
        "class_counts": analysis.class_counts.to_dict(),
        "subjects": int(data.subjects.max()) + 1,
        **measures_document(result),
        "baseline_error": result.baseline and result.baseline.error,
        "error_by_batch": findings.by_batch and findings.by_batch.error,
        "shuffled_p_value": result.shuffled_p_value,
        "method": analysis.method,
        "normalise": analysis.plan.measurement,
        "adjusted_for": findings.check.adjusted_for,
        "outliers": findings.check.outliers,
        "seed": analysis.choices.random_state,
        "notes": [*analysis.data.notes, *findings.check.remarks, *findings.ranking_sentences[1:]],
        "panel": panel
        and {"variables": panel.variables, "error": panel.error, "interval": panel.interval},
    }
    if ranking is not None:
        leaders = ranking.head(max(SHOWN, ranking["selected"].sum()))
        document |= {
            "selected": ranking.index[ranking["selected"]].tolist(),
            "ranking": leaders.reset_index().to_dict("records"),
            "pairs": [{"first": a, "second": b} for a, b in ranking.attrs.get("pairs", [])],
            "near_copies": findings.near_copies.to_dict("records"),
        }
    return document


def findings_text(findings: Findings) -> str:
    analysis, result, ranking = findings.analysis, findings.evaluation, findings.ranking
    data, (n, p) = analysis.data, analysis.plan.data.X.shape
    counts = ", ".join(f"{name} ({count})" for name, count in analysis.class_counts.items())
    remarks = [
        *data.notes,
        *findings.check.remarks,
        *[findings.check.answer] * bool(findings.check.outliers),
    ]
    is_auto = isinstance(analysis.choices.model, str)
    lines = [
        f"{data.name}: {n:,} samples, {p:,} variables. {data.label}: {counts}.",
        *(f"- {remark}" for remark in remarks),
        "",
        result.verdict,
        measures_table(result).rename_axis(None).to_string(),
        measures_note(result),
        *findings.evaluation_remarks,
        analysis.fitted_model(with_list=False).describe() if is_auto else f"{analysis.method}.",
    ]
    if ranking is not None:
        leaders = titled(ranking.filter(_PRINTED).head(SHOWN)).rename_axis(None)
        lines += ["", *findings.ranking_sentences]
        lines += [leaders.to_string(float_format="%.3g", na_rep="", max_colwidth=30), ""]
        lines += [f"Work together: {a} and {b}" for a, b in ranking.attrs.get("pairs", [])[:5]]
        lines.append(analysis.panel_answer())
    return "\n".join(lines)
