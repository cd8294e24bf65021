"""Rankings of the variables, and the variables themselves by class."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.labelled import Labelled
from rpcore.figures.style import (
    ACCENT,
    NEUTRAL,
    add_band,
    add_error_levels,
    add_level,
    class_colour,
    class_points,
    finish,
    literal,
    name_axis,
)
from rpcore.inspection.importances import Importances
from rpcore.variables.panel import KeptCurve

SHOWN = 20
MOST_POINTS = 2000
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread points evenly


def _bars(
    values: pd.Series,
    stands_out: np.ndarray,
    legend: tuple[str, str],
    relevant: Collection[str],
    title: str,
) -> go.Figure:
    values, figure = values.iloc[:SHOWN], go.Figure()
    places, names = np.arange(len(values)), np.array([literal(name) for name in values.index])
    for wanted, name, colour in (True, legend[0], ACCENT), (False, legend[1], NEUTRAL):
        part = stands_out[:SHOWN] == wanted
        figure.add_bar(
            x=values[part].tolist(),
            y=places[part].tolist(),
            orientation="h",
            width=0.75,
            name=name,
            marker_color=colour,
            customdata=names[part],
            hovertemplate="%{customdata}: %{x:.3g}<extra></extra>",
        )
    is_true = values.index.isin(relevant)
    if is_true.any():
        marker = {"symbol": "star", "size": 12, "color": "#E69F00"}
        figure.add_scatter(
            x=values[is_true],
            y=places[is_true].tolist(),
            mode="markers",
            marker=marker,
            name="Truly relevant",
            hoverinfo="name",
            cliponaxis=False,
        )
    figure.update_yaxes(**name_axis(values.index), range=[len(values) - 0.4, -0.6])
    return finish(figure, title, "Variable", 150 + 17 * max(len(values), 8)).update_layout(
        barmode="overlay", showlegend=True
    )


def importance_figure(found: Importances, relevant: Collection[str] = ()) -> go.Figure:
    above = (found.values > found.chance).to_numpy()
    figure = _bars(
        found.values, above, ("Above chance", "Not above"), relevant, "Importance (untested)"
    )
    add_level(figure, "Highest with shuffled labels", [found.chance] * 2, [-1, SHOWN])
    return figure


def ranking_figure(ranking: pd.DataFrame, relevant: Collection[str] = ()) -> go.Figure:
    legend = "Passes the test", "Does not pass"
    return _bars(ranking["score"], ranking["selected"].to_numpy(), legend, relevant, "Score")


def _by_class(figure: go.Figure, data: Labelled, x: np.ndarray, y: np.ndarray) -> None:
    shown = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    for r, name in enumerate(data.classes):
        rows = shown[data.y[shown] == r]
        figure.add_trace(class_points(x[rows], y[rows], data.samples[rows], r, name))


def distribution_figure(data: Labelled, variable: str) -> go.Figure:
    values, figure = data.X[:, data.variables.get_loc(variable)], go.Figure()
    for r in range(len(data.classes)):
        if len(seen := values[(data.y == r) & np.isfinite(values)]):
            lowest, q1, median, q3, highest = np.quantile(seen, [[0], [0.25], [0.5], [0.75], [1]])
            box = {
                "lowerfence": lowest,
                "q1": q1,
                "median": median,
                "q3": q3,
                "upperfence": highest,
            }
            figure.add_box(
                x=[r], **box, line_color=class_colour(r), opacity=0.45, width=0.6, hoverinfo="skip"
            )
    _by_class(
        figure, data, data.y + (np.arange(len(values)) * GOLDEN_RATIO % 1 - 0.5) * 0.44, values
    )
    figure.update_xaxes(**name_axis(data.classes, 20)).update_layout(showlegend=False)
    return finish(figure, "Class", literal(variable, 40), 400)


def pair_figure(data: Labelled, first: str, second: str) -> go.Figure:
    figure = go.Figure()
    _by_class(figure, data, *data.X[:, data.variables.get_indexer([first, second])].T)
    return finish(figure, literal(first, 50), literal(second, 40), 400)


def kept_figure(curve: KeptCurve, bayes_risk: float | None) -> go.Figure:
    table, figure = curve.table, go.Figure()
    kept = table.index.to_numpy()
    add_band(
        figure,
        kept,
        table["interval low"].to_numpy(),
        table["interval high"].to_numpy(),
        "95% interval",
    )
    figure.add_scatter(
        x=kept, y=table["error"], name="Held-out error", line={"color": ACCENT, "width": 3}
    )
    add_error_levels(figure, [1, kept[-1]], curve.evaluations[kept[-1]].majority_error, bayes_risk)
    figure.update_xaxes(type="log", tickvals=kept, tickformat=",d")
    figure.update_yaxes(tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return finish(figure, "Variables kept", "Held-out error", 360)
