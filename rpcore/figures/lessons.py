"""The figures that only the lessons need."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    add_error_levels,
    add_level,
    class_points,
    finish,
    name_axis,
)
from rpcore.inspection.gallery import BlockView

TURN_STEPS = 30


def distortion_figure(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for column, colour in zip(table.columns[:2], LINE_COLOURS, strict=False):
        figure.add_scatter(
            x=table.index,
            y=table[column],
            name=column.capitalize(),
            line={"color": colour, "width": 3},
        )
    add_level(figure, table.columns[2], table.index.tolist(), table.iloc[:, 2].tolist())
    figure.update_xaxes(type="log", tickvals=table.index)
    figure.update_yaxes(type="log", tickformat=".0%", tickvals=[0.03, 0.1, 0.3, 1, 3, 10])
    return finish(figure, "Projected dimension (d)", "Change in squared distance")


def turn_figure(view: BlockView, classes: np.ndarray) -> go.Figure:
    """Every mixture of two projections is a projection, so each frame is a true view."""
    start, end = (panel.points[["x", "y"]].to_numpy() for panel in (view.first, view.winner))
    points = view.winner.points

    def traces(step: int) -> list[go.Scatter]:
        angle = np.pi / 2 * step / TURN_STEPS
        x, y = (np.cos(angle) * start + np.sin(angle) * end).T
        members = [(points["class"] == r).to_numpy() for r in range(len(classes))]
        return [
            class_points(x[m], y[m], points["sample"][m], r, classes[r])
            for r, m in enumerate(members)
        ]

    frames = [
        go.Frame(data=[go.Scatter(x=t.x, y=t.y) for t in traces(step)], name=str(step))
        for step in range(TURN_STEPS + 1)
    ]
    timing = {
        "frame": {"duration": 90, "redraw": False},
        "transition": {"duration": 0},
        "mode": "immediate",
    }
    names = [frame.name for frame in frames]
    buttons = [
        {"label": label, "method": "animate", "args": [order, timing]}
        for label, order in (("Turn to the selected plane", names), ("Turn back", names[::-1]))
    ]
    menu = {
        "type": "buttons",
        "buttons": buttons,
        "direction": "left",
        "showactive": False,
        "bgcolor": "#E6E0F7",
        "font": {"color": "#222222"},
        "x": 0.95,
        "y": 1,
        "yanchor": "bottom",
    }
    reach = 1.1 * np.abs([start, end]).max()
    figure = go.Figure(traces(0), frames=frames).update_layout(updatemenus=[menu])
    figure.update_xaxes(range=[-reach, reach], showticklabels=False)
    figure.update_yaxes(range=[-reach, reach], showticklabels=False, scaleanchor="x")
    return finish(figure, "Direction 1", "Direction 2", 460)


def error_bars_figure(errors: pd.Series, majority: float, bayes_risk: float | None) -> go.Figure:
    """The last bar is the lesson's remedy."""
    colours = [NEUTRAL] * (len(errors) - 1) + [ACCENT]
    bars = go.Bar(
        x=np.arange(len(errors)),
        y=errors,
        marker_color=colours,
        width=0.6,
        showlegend=False,
        hoverinfo="skip",
    )
    figure = go.Figure(
        bars.update(
            texttemplate="%{y:.1%}", textposition="outside", textfont_size=16, cliponaxis=False
        )
    )
    add_error_levels(figure, [-0.5, len(errors) - 0.5], majority, bayes_risk)
    figure.update_xaxes(**name_axis(errors.index), tickfont_size=15).update_yaxes(tickformat=".0%")
    return finish(figure, "Method", "Held-out error")


def excess_figure(excess: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for name, colour in zip(excess, LINE_COLOURS, strict=False):
        positive = excess[name].where(excess[name] > 0)
        figure.add_scatter(
            x=excess.index, y=positive, name=name, line={"color": colour, "width": 3}
        )
    sizes = excess.index.to_numpy()
    add_level(figure, "Slope of 1/B1", sizes.tolist(), (2 * excess.max().max() / sizes).tolist())
    figure.update_xaxes(type="log", tickvals=sizes)
    figure.update_yaxes(type="log", tickformat=".1%", tickvals=[0.001, 0.003, 0.01, 0.03, 0.1, 0.3])
    return finish(figure, "Ensemble size (B1)", "Excess over an infinite vote")


def grid_figure(grid: pd.DataFrame) -> go.Figure:
    dimensions = grid.index.unique("d")
    figure = make_subplots(
        1,
        len(dimensions),
        shared_yaxes=True,
        subplot_titles=[f"d = {d}" for d in dimensions],
        horizontal_spacing=0.03,
    )
    for col, d in enumerate(dimensions, 1):
        part = grid.loc[d]
        for column, colour in ("held-out error", ACCENT), ("own estimate", LINE_COLOURS[2]):
            trace = go.Scatter(
                x=part.index,
                y=part[column],
                name=column.capitalize(),
                line={"color": colour, "width": 3},
            )
            figure.add_trace(trace.update(showlegend=col == 1, legendgroup=column), 1, col)
    figure.update_xaxes(
        type="log", tickvals=grid.index.unique("B2"), title="Candidates per block (B2)"
    )
    figure.update_yaxes(tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return finish(figure, None, "Error").update_layout(margin_t=60)
