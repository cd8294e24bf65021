"""One HTML file that needs no network: verdict, figures, ranking, notes, settings and methods."""

from importlib.metadata import version

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from rpcore.evaluation.findings import Findings, measures, measures_note
from rpcore.export.script import script
from rpcore.figures import performance, variables
from rpcore.figures.style import CONFIG

LIBRARIES = "rpcore", "numpy", "scipy", "scikit-learn", "pandas", "numba"


def _embedded(figure: go.Figure) -> Markup:
    figure.update_layout(template="plotly_white")
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=dict(CONFIG)))


def _figures(findings: Findings) -> dict[str, go.Figure]:
    dataset, tested = findings.problem.dataset, findings.tested
    relevant = dataset.relevant or ()
    figures = {
        "confusion": performance.confusion_figure(findings.evaluation.confusion),
        "roc": performance.roc_figure(findings.evaluation),
    }
    if tested:
        figures["ranking"] = variables.ranking_figure(tested.ranking, relevant)
        if tested.ranking["selected"].any():
            figures["leader"] = variables.distribution_figure(
                dataset, tested.ranking.index[0], tested.ranking
            )
        if len(tested.pairs):
            figures["pair"] = variables.pair_figure(
                dataset, *tested.ranking.attrs["pairs"][0], tested.ranking
            )
    else:
        figures["importance"] = variables.importance_figure(findings.importances, relevant)
    if findings.kept:
        figures["kept"] = variables.kept_figure(findings.kept, dataset.bayes_risk)
    return figures


def report_html(findings: Findings) -> str:
    templates = Environment(
        loader=PackageLoader("rpcore.export"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        vars(findings),
        dataset=findings.problem.dataset,
        recipe=findings.settings.recipe,
        measures=measures(findings.evaluation),
        measures_note=measures_note(findings.evaluation),
        figures={name: _embedded(figure) for name, figure in _figures(findings).items()},
        plotly=Markup(get_plotlyjs()),
        script=script(findings),
        versions={name: version(name) for name in LIBRARIES},
    )
