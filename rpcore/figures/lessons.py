"""The lessons' exhibits."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.data.classes import natural_order
from rpcore.figures.distances import distortion_figure
from rpcore.figures.importance import adds_figure
from rpcore.figures.projections import BARE, projections_figure, sample_traces
from rpcore.figures.style import (
    ACCENT,
    DARK_TEXT,
    LINE_COLOURS,
    NEUTRAL,
    PERCENT,
    add_error_levels,
    add_level,
    finish,
    name_axis,
    translucent,
)
from rpcore.inspection.gallery import BlockView
from rpcore.lessons.exhibits import Bars, BothAnswers, Exhibit, Panels, Planes

TURN_STEPS = 30
MOST_TICKS = 8
SYMBOLS = "circle", "square", "diamond"


def _bars_figure(bars: Bars, height: int) -> go.Figure:
    """The lowest bar stands out. The numbers go under the bars, where no line can cross them."""
    errors, places = bars.errors, np.arange(len(bars.errors))
    colours = [ACCENT if e == errors.min() else translucent(NEUTRAL, 0.6) for e in errors]
    figure = go.Figure()
    figure.add_bar(
        x=places, y=errors, marker_color=colours, width=0.6, showlegend=False, name="Here"
    )
    add_error_levels(figure, [-0.5, len(errors) - 0.5], bars.majority_error, bars.bayes_risk)
    ticks = [f"<b>{error:.1%}</b><br>{name}" for name, error in errors.items()]
    if bars.published.notna().any():
        diamond = {"symbol": "diamond", "size": 14, "color": LINE_COLOURS[1]}
        figure.add_scatter(
            x=places, y=bars.published, mode="markers", marker=diamond, name="Published"
        )
        published = [f"<br>(published: {p:.1%})" * bool(p == p) for p in bars.published]
        ticks = [tick + more for tick, more in zip(ticks, published, strict=True)]
    figure.update_xaxes(name_axis(errors.index), ticktext=ticks, tickfont_size=15, tickangle=0)
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%")
    return finish(figure, None, "Error on 5,000 fresh points", height).update_layout(margin_t=36)


def _panels_figure(panels: Panels, height: int) -> go.Figure:
    figure = make_subplots(
        1,
        len(panels.tables),
        shared_yaxes=panels.is_one_scale,
        subplot_titles=list(panels.tables),
        horizontal_spacing=0.04 if panels.is_one_scale else 0.09,
    )
    styles: dict[str, int] = {}
    for col, (title, table) in enumerate(panels.tables.items(), 1):
        x = table.index.tolist()
        for name, values in table.items():
            if name in panels.references:
                add_level(figure, name, x, values.tolist(), row=1, col=col)
                continue
            is_new, style = name not in styles, styles.setdefault(name, len(styles))
            colour = LINE_COLOURS[style % len(LINE_COLOURS)]
            trace = go.Scatter(x=x, y=values, name=name, legendgroup=name, showlegend=is_new)
            if panels.kind == "points":
                trace.update(mode="markers", marker={"color": colour, "size": 5, "opacity": 0.5})
            else:
                marker = {"symbol": SYMBOLS[style % len(SYMBOLS)], "size": 8}
                trace.update(line={"color": colour, "width": 3}, marker=marker)
            figure.add_trace(trace, 1, col)
        for (name, at), dash in zip(
            panels.marks.get(title, {}).items(), ("solid", "dot"), strict=False
        ):
            add_level(figure, name, [at, at], [0, table.max().max()], dash, row=1, col=col)
        figure.update_xaxes(title=table.index.name, row=1, col=col)
        if col > 1:
            figure.update_yaxes(rangemode="tozero", row=1, col=col)
        if panels.kind == "log":
            ticks = (
                x
                if len(x) <= MOST_TICKS
                else [v for v in x if str(v).rstrip("0") in ("1", "2", "5")]
            )
            figure.update_xaxes(type="log", tickvals=ticks, row=1, col=col)
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%").update_annotations(font_size=15)
    return finish(figure, None, panels.y_title, height).update_layout(margin_t=60)


def lesson_figure(exhibit: Exhibit, height: int = 400) -> go.Figure:
    """The figure of a lesson's `Finding`.

    Example:
        >>> lesson_figure(rpcore.lessons.LESSONS[3].run(0, 1, "qda").exhibit).show()
    """
    if isinstance(exhibit, Bars):
        return _bars_figure(exhibit, height)
    if isinstance(exhibit, Panels):
        return _panels_figure(exhibit, height)
    if isinstance(exhibit, BothAnswers):
        return adds_figure(exhibit.importance, exhibit.ranking).update_layout(height=height)
    if isinstance(exhibit, Planes):
        return projections_figure(exhibit.blocks, exhibit.classes, height=height)
    return distortion_figure(exhibit, height)


def turn_figure(view: BlockView, classes: np.ndarray) -> go.Figure:
    """Every mixture of two projections is a projection, so each frame is a true view."""
    start, end = (panel.points[["x", "y"]].to_numpy() for panel in (view.first, view.winner))
    points = view.first.points.drop(columns="vote")
    classes_members = [points["class"].to_numpy() == r for r in natural_order(classes)]

    def traces(step: int) -> list[dict[str, Any]]:
        angle = np.pi / 2 * step / TURN_STEPS
        x, y = (np.cos(angle) * start + np.sin(angle) * end).T.astype(np.float32)
        return [{"x": x[members], "y": y[members]} for members in classes_members]

    frames = [go.Frame(data=traces(step), name=str(step)) for step in range(TURN_STEPS + 1)]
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
        "font": {"color": DARK_TEXT},
        "x": 0.95,
        "y": 1,
        "yanchor": "bottom",
    }
    reach = 1.1 * np.abs([start, end]).max()
    figure = go.Figure(sample_traces(points, classes, None, 7), {"updatemenus": [menu]}, frames)
    figure.update_xaxes(range=[-reach, reach], **BARE, constrain="domain")
    figure.update_yaxes(range=[-reach, reach], **BARE, scaleanchor="x")
    return finish(figure, "Across the turning plane", "Up the turning plane", 460)
