"""One HTML file for a co-author, which needs no network."""

from pathlib import PureWindowsPath  # it parts names at either slash

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

import rpcore.figures
from rpcore.analysis import Analysis
from rpcore.evaluation.verdict import measures_note, measures_table
from rpcore.export.findings import (
    HELP,
    RATES,
    SHARES,
    TITLES,
    Findings,
    leading_groups,
    titled,
    with_adds,
)
from rpcore.export.methods import methods
from rpcore.export.script import script
from rpcore.figures.names import told_apart
from rpcore.figures.style import figure_config
from rpcore.importance.sentences import EFFECTS_NOTE, MEANINGS, groups_answer

FEWEST_ROWS, MOST_ROWS = 10, 200
_FILE_KEYWORDS = {"path", "cohort", "labels_from", "variables_from"}
_IN_THE_TABLES_ONLY = ["score", "raw_p_value", "p_value", "projection_importance"]


def _embedded(name: str, figure: go.Figure) -> Markup:
    """`name` is that of the file that the figure's download button gives."""
    figure.update_layout(template="plotly_white")
    config = figure_config(name, figure)
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=config))


def _cell(value: object, column: str) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if column in SHARES or column in RATES:
        return format(value, ".0%" if column in SHARES else ".1%")
    return format(value, ",.0f" if abs(value) >= 1000 else ".3g")


def _listed(ranking: pd.DataFrame) -> pd.DataFrame:
    shown = ranking.head(min(max(FEWEST_ROWS, ranking["selected"].sum()), MOST_ROWS))
    unused = [] if shown["partners"].ne("").any() else ["partners"]
    return titled(shown.drop(columns=[*_IN_THE_TABLES_ONLY, *unused]))


def _without_folders(code: str, analysis: Analysis) -> str:
    """The report is passed on, and a folder's name can tell of its owner or of the study."""
    calls = [each.call.keywords for each in (analysis.data, analysis.test) if each and each.call]
    for keywords in *calls, *(each.arguments or {} for each in analysis.validations):
        for name in set(keywords) & _FILE_KEYWORDS:
            if isinstance(path := keywords[name], str):
                code = code.replace(f"{name}={path!r}", f"{name}={PureWindowsPath(path).name!r}")
    return code


def report_html(analysis: Analysis, with_list: bool = True) -> str:
    findings = Findings.of(analysis, with_list)
    templates = Environment(
        loader=PackageLoader("rpcore.export"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {
        "cell": _cell,
        "listed": _listed,
        "titled": titled,
        "leading_groups": leading_groups,
        "with_adds": with_adds,
        "told_apart": told_apart,
    }
    paragraphs, references = methods(findings)
    batches = analysis.plan.folds.covariates.batch_names
    return templates.get_template("report.html").render(
        vars(findings),
        findings=findings,
        data=analysis.data,
        batch=batches[0] if batches else None,
        figures=rpcore.figures,
        draw=_embedded,
        measures_table=measures_table,
        measures_note=measures_note,
        explanations={TITLES[name]: text for name, text in HELP.items()},
        meanings=MEANINGS,
        effects_note=EFFECTS_NOTE,
        groups_answer=groups_answer,
        in_full=[TITLES["outcome"], TITLES["class_shares"]],
        most_rows=MOST_ROWS,
        paragraphs=paragraphs,
        references=references,
        plotly=Markup(get_plotlyjs()),
        script=_without_folders(script(findings), analysis),
    )
