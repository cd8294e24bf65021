"""The panel: its variables, its size, and whether a list's effects repeat."""

import numpy as np
import plotly.graph_objects as go

from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    PERCENT,
    add_level,
    finish,
    literal,
    name_axis,
    whiskers,
)
from rpcore.panel.selection import Panel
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
    """The held-out error at each fixed size, and with the size chosen inside the folds."""
    result, sizes = panel.evaluation, panel.curve.index
    figure = go.Figure()
    line = {"color": NEUTRAL, "width": 2}
    figure.add_scatter(x=sizes, y=panel.curve["error"], name="Fixed size", line=line)
    error, (low, high) = np.array([result.judged_error]), result.judged_interval
    figure.add_scatter(
        x=[panel.frequency.sum()],  # the mean of the folds' sizes
        y=error,
        error_y=whiskers(error, low, high),
        name="Size chosen in each fold (mean)",
        mode="markers",
        marker={"color": ACCENT, "size": 13, "symbol": "diamond"},
    )
    add_level(figure, "Guessing", [1, sizes[-1]], [result.guessing_error] * 2)
    figure.update_xaxes(type="log", tickvals=sizes)
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%", rangemode="tozero")
    return finish(figure, "Variables", f"Held-out {result.judged_name}", 320)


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
