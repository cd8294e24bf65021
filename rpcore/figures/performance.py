"""How a classifier did on the held-out rows: confusion, ROC curve and calibration."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.evaluation.result import Evaluation
from rpcore.figures.style import (
    ACCENT,
    DARK_TEXT,
    PERCENT,
    add_level,
    class_colour,
    finish,
    literal,
    name_axis,
    whiskers,
)

FEW_CLASSES = 5


def _cell_text(count: float, share: float, is_whole: bool, is_small_cell: bool) -> str:
    """A mean over repeats is no number of samples, so then only the share is given."""
    percent = f"{share:.1%}".replace(".0%", "%")
    if is_small_cell:
        return "" if not count else f"{count:,.0f}" if is_whole else f"{max(share, 0.01):.0%}"
    return f"{percent}<br>({count:,.0f})" if is_whole else percent


def confusion_figure(counts: pd.DataFrame, height: int | None = None) -> go.Figure:
    """The table `Evaluation.confusion`, as shares of each true class."""
    values, k = counts.to_numpy(), len(counts)
    shares = values / values.sum(axis=1, keepdims=True).clip(1e-9)
    is_whole = np.allclose(values, values.round())
    heatmap = go.Heatmap(
        z=shares,
        zmin=0,
        zmax=1,
        text=np.vectorize(_cell_text)(values, shares, is_whole, k > FEW_CLASSES).tolist(),
        texttemplate="%{text}",
        textfont={"size": 16 if k <= FEW_CLASSES else 11, "color": DARK_TEXT},
        colorscale=[[0, "#F1EEFA"], [1, "#AE99EA"]],
        customdata=[[[literal(true), literal(c)] for c in counts.columns] for true in counts.index],
        showscale=False,
        hovertemplate="%{z:.1%} of %{customdata[0]} are called %{customdata[1]}<extra></extra>",
        xgap=2,
        ygap=2,
    )
    # Left to itself, Plotly drops a label that does not fit.
    names = {"ticklabeloverflow": "allow", "tickfont_size": 13 if k <= FEW_CLASSES else 11}
    is_crowded = k > 2 and sum(len(str(name)) for name in counts.columns) > 18
    figure = go.Figure(heatmap)
    figure.update_xaxes(**name_axis(counts.columns, 16), **names, tickangle=-45 * is_crowded)
    figure.update_yaxes(**name_axis(counts.index, 16), **names, autorange="reversed")
    height = height or max(320, 130 + 22 * k)
    return finish(figure, "Predicted class", "True class", height).update_layout(margin_t=10)


def roc_figure(evaluation: Evaluation) -> go.Figure:
    """Sensitivity against false alarms at every threshold, and at the working point."""
    figure = go.Figure()
    for name, curve in evaluation.roc.groupby("class", sort=False):
        line = {"color": class_colour(list(evaluation.classes).index(name)), "width": 3}
        label = f"Detecting {literal(name, 30)}"
        figure.add_scatter(
            x=curve["false positive rate"],
            y=curve["sensitivity"],
            name=label,
            mode="lines",
            line=line,
        )
    if evaluation.positive is not None:
        figure.add_scatter(
            x=[1 - evaluation.specificity],
            y=[evaluation.sensitivity],
            name="Working point",
            mode="markers",
            marker={"color": ACCENT, "size": 13, "symbol": "diamond"},
            cliponaxis=False,
        )
    add_level(figure, "Guessing", [0, 1], [0, 1])
    figure.update_xaxes(tickformat=PERCENT).update_yaxes(tickformat=PERCENT)
    return finish(figure, "False alarms (1 − specificity)", "Sensitivity", 320, legend_rows=1.4)


def calibration_figure(evaluation: Evaluation) -> go.Figure:
    """Whether a vote share can be read as a probability: on the diagonal, it can."""
    table, figure = evaluation.calibration, go.Figure()
    figure.add_scatter(
        x=table["vote share"],
        y=table["observed"],
        error_y=whiskers(table["observed"], table["interval low"], table["interval high"]),
        name="Held out, with 95% intervals",
        mode="lines+markers",
        marker={"color": ACCENT, "size": 9},
        cliponaxis=False,
        hovertemplate="Share %{x:.0%}: %{y:.0%} observed<extra></extra>",
    )
    add_level(figure, "Calibrated", [0, 1], [0, 1])
    figure.update_xaxes(tickformat=PERCENT).update_yaxes(tickformat=PERCENT)
    whose = "the leading class" if evaluation.positive is None else literal(evaluation.positive, 24)
    return finish(figure, f"Vote share of {whose}", "Really of that class", 320, legend_rows=1.4)
