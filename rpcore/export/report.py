"""One HTML file for a co-author, which needs no network."""

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

import rpcore.figures
from rpcore.evaluation.verdict import measures_note, measures_table
from rpcore.export.columns import REPORT, as_text, column_titled, titled
from rpcore.export.findings import Findings, WhatMatters, leading_groups, with_adds
from rpcore.export.methods import methods
from rpcore.export.script import script
from rpcore.figures.names import told_apart
from rpcore.figures.style import figure_config
from rpcore.importance.sentences import EFFECTS_NOTE, MEANINGS, groups_answer

FEWEST_REPORTED, MOST_REPORTED = 10, 200


def draw(name: str, figure: go.Figure) -> Markup:
    """A figure as HTML. `name` is that of the file that its download button gives."""
    figure.update_layout(template="plotly_white")
    config = figure_config(name, figure)
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=config))


def leaders(matters: WhatMatters) -> pd.DataFrame:
    """The top of the list, without the columns that are empty there."""
    ranking = with_adds(matters.ranking, matters.importance)
    count = min(max(FEWEST_REPORTED, sum(ranking["selected"])), MOST_REPORTED)
    shown = titled(ranking.head(count), REPORT)
    return shown.loc[:, shown.ne("").any()]


def report_html(findings: Findings) -> str:
    loader = PackageLoader("rpcore.export")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    of_tables = as_text, column_titled, leaders, leading_groups, titled, told_apart
    others = draw, groups_answer, measures_note, measures_table
    templates.globals |= {function.__name__: function for function in (*of_tables, *others)}
    paragraphs, references = methods(findings)
    return templates.get_template("report.html").render(
        vars(findings),
        findings=findings,
        figures=rpcore.figures,
        meanings=MEANINGS,
        effects_note=EFFECTS_NOTE,
        most_rows=MOST_REPORTED,
        paragraphs=paragraphs,
        references=references,
        plotly=Markup(get_plotlyjs()),
        script=script(findings, with_folders=False),
    )
