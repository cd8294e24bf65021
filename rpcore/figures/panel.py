"""The next study: the panel, the added value, the learning curve, and whether effects repeat."""

import numpy as np
import plotly.graph_objects as go

from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    PERCENT,
    add_band,
    add_level,
    finish,
    literal,
    name_axis,
    whiskers,
)
from rpcore.panel.selection import Panel
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import LearningCurve
from rpcore.prediction.validation import Validation

FEWEST_BARS = 12


def panel_figure(panel: Panel) -> go.Figure:
    """How often the folds chose each variable."""
    table, figure = panel.table.iloc[: max(FEWEST_BARS, len(panel.variables))], go.Figure()
    table = table.rename(panel.title)
    for wanted, name, colour in (True, "In the panel", ACCENT), (False, "Not in it", NEUTRAL):
        part = (table["in the panel"] == wanted).to_numpy()
        figure.add_bar(
            x=table["chosen in folds"][part],
            y=np.flatnonzero(part),
            orientation="h",
            width=0.75,
            name=name,
            marker_color=colour,
            customdata=[literal(each) for each in table.index[part]],
            hovertemplate="%{customdata}: %{x:.0%} of the folds<extra></extra>",
        )
    figure.update_xaxes(tickformat=PERCENT, range=[0, 1.04]).update_layout(barmode="overlay")
    figure.update_yaxes(**name_axis(table.index), range=[len(table) - 0.4, -0.6])
    return finish(figure, "Folds that chose it", "Variable", 150 + 17 * max(len(table), 10))


def panel_size_figure(panel: Panel) -> go.Figure:
    """The held-out error at each size, beside the lasso's. A point's `x` is its size."""
    result, sizes, figure = panel.evaluation, panel.curve.index, go.Figure()
    lines = {"error": ("Panel", ACCENT), "lasso": ("Lasso", LINE_COLOURS[1])}
    for column, errors in panel.curve.items():
        name, colour = lines[column]
        line = {"color": colour, "dash": "dot" if column == "lasso" else None}
        figure.add_scatter(x=sizes.tolist(), y=errors, name=name, mode="lines+markers", line=line)
    error, (low, high) = np.array([result.judged_error]), result.judged_interval
    figure.add_scatter(
        x=[len(panel.variables)],
        y=error,
        error_y=whiskers(error, low, high),
        name="This panel",
        mode="markers",
        marker={"color": ACCENT, "size": 13, "symbol": "diamond"},
    )
    add_level(figure, "Guessing", [sizes[0], sizes[-1]], [result.guessing_error] * 2)
    figure.update_xaxes(type="log", tickvals=sizes)
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%", rangemode="tozero")
    return finish(figure, "Variables", f"Held-out {result.judged_name}", 320)


def added_value_figure(added: AddedValue) -> go.Figure:
    """The ROC curves of the baseline, and of the baseline with the variables."""
    figure = go.Figure()
    for (name, curves), colour in zip(added.roc.groupby("model"), (NEUTRAL, ACCENT), strict=True):
        for place, (detected, curve) in enumerate(curves.groupby("class")):
            figure.add_scatter(
                x=curve["false positive rate"],
                y=curve["sensitivity"],
                name=name,
                mode="lines",
                line_color=colour,
                legendgroup=name,
                showlegend=not place,
                hovertemplate=f"{literal(detected)}: %{{y:.0%}} at %{{x:.0%}}",
            )
    add_level(figure, "Guessing", [0, 1], [0, 1])
    figure.update_layout(xaxis_tickformat=PERCENT, yaxis_tickformat=PERCENT)
    return finish(figure, "False alarms (1 − specificity)", "Sensitivity", 360)


def learning_curve_figure(curve: LearningCurve) -> go.Figure:
    """The held-out error against the number of subjects that were learned from."""
    table, result, figure = curve.table, curve.evaluations[1], go.Figure()
    sizes, errors, low, high = table.reset_index().to_numpy().T
    add_band(figure, sizes, low, high, "95% interval")
    figure.add_scatter(
        x=sizes, y=errors, name="The whole model", mode="lines+markers", line_color=ACCENT
    )
    add_level(figure, "Guessing", [sizes[0], sizes[-1]], [result.guessing_error] * 2)
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%", rangemode="tozero")
    return finish(figure, "Training subjects", f"Held-out {result.judged_name}", 360)


def replication_figure(validation: Validation) -> go.Figure:
    """Each listed variable's effect in the second cohort, against that in the first."""
    table, figure = validation.replication.dropna(subset="cohort_effect"), go.Figure()
    styles = {
        "repeated": (ACCENT, "circle"),
        "reversed": (LINE_COLOURS[1], "x"),
        "not shown again": (NEUTRAL, "cross"),
    }
    for outcome, part in table.groupby("outcome"):
        colour, symbol = styles.get(str(outcome), (NEUTRAL, "circle-open"))
        figure.add_scatter(
            x=part["effect"],
            y=part["cohort_effect"],
            name=str(outcome).capitalize(),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9 if len(table) < 100 else 6},
            customdata=[literal(name) for name in part.index],
            hovertemplate="%{customdata}: %{x:.3g}, then %{y:.3g}<extra></extra>",
        )
    ends = [min(table["effect"].min(), 0), max(table["effect"].max(), 0)]
    add_level(figure, "The same effect", ends, ends)
    return finish(figure, "Effect in the training data", "Effect in this cohort", 380)
