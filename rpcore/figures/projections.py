"""Fig. 1: unselected projections above, their blocks' winners below."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.figures.style import (
    ACCENT,
    NEUTRAL,
    class_colour,
    class_points,
    finish,
    literal,
    translucent,
)
from rpcore.inspection.gallery import BlockView, Plane


def _regions(panel: Plane, n_classes: int) -> go.Heatmap:
    steps = [
        [(r + edge) / n_classes, translucent(class_colour(r), 0.2)]
        for r in range(n_classes)
        for edge in (0, 1)
    ]
    return go.Heatmap(
        x=panel.grid_x,
        y=panel.grid_y,
        z=panel.regions,
        zmin=-0.5,
        zmax=n_classes - 0.5,
        colorscale=steps,
        showscale=False,
        hoverinfo="skip",
    )


def _add_panel(figure: go.Figure, panel: Plane, classes: np.ndarray, row: int, col: int) -> None:
    figure.add_trace(_regions(panel, len(classes)), row, col)
    size = 6 if (~panel.points["held out"]).sum() > 80 else 9
    for held_out in True, False:
        for r, name in enumerate(classes):
            points = panel.points[
                (panel.points["held out"] == held_out) & (panel.points["class"] == r)
            ]
            x = points["x"].clip(panel.grid_x[0], panel.grid_x[-1])
            y = points["y"].clip(panel.grid_y[0], panel.grid_y[-1])
            trace = class_points(x, y, points["sample"], r, name, hollow=held_out)
            figure.add_trace(
                trace.update(
                    showlegend=(row, col) == (1, 1) and not held_out,
                    cliponaxis=False,
                    marker_size=6 if held_out else size,
                ),
                row,
                col,
            )
    named = not panel.axis_names[0].startswith("Direction")
    for update, grid, name in zip(
        (figure.update_xaxes, figure.update_yaxes),
        (panel.grid_x, panel.grid_y),
        panel.axis_names,
        strict=True,
    ):
        title = {"text": literal(name, 24), "standoff": 2, "font_size": 13 if named else 11}
        bare = {"showticklabels": False, "showgrid": False, "zeroline": False, "ticks": ""}
        update(range=[grid[0], grid[-1]], title=title, **bare, row=row, col=col)


def _add_block_errors(figure: go.Figure, view: BlockView, col: int, reach: list[float]) -> None:
    bins = {"start": reach[0], "end": reach[1], "size": (reach[1] - reach[0]) / 30}
    bars = go.Histogram(
        x=view.candidate_errors, xbins=bins, marker_color=NEUTRAL, name="Candidates"
    )
    winner = go.Scatter(
        x=[view.candidate_errors.min()],
        y=[0],
        mode="markers",
        marker={"color": ACCENT, "symbol": "star", "size": 15},
        name="Winner",
        cliponaxis=False,
    )
    figure.add_trace(bars.update(showlegend=False), 3, col)
    figure.add_trace(winner.update(showlegend=col == 1), 3, col)
    title = {"text": "Estimated errors in the block", "standoff": 2, "font_size": 13}
    figure.update_xaxes(title=title, tickformat=".0%", range=reach, row=3, col=col)
    figure.update_yaxes(
        title={"text": "Count", "standoff": 2, "font_size": 11},
        ticks="",
        showticklabels=False,
        showgrid=False,
        row=3,
        col=col,
    )


def projections_figure(views: Sequence[BlockView], classes: np.ndarray) -> go.Figure:
    def title(heading: str, panel: Plane) -> str:
        errors = f"error {panel.estimated_error:.0%} estimated, {panel.held_out_error:.0%} held out"
        return f"<b>{heading}</b><br>{errors}"

    titles = [title(f"Random: {view.title}", view.first) for view in views]
    titles += [title(f"Best of {len(v.candidate_errors)}: {v.title}", v.winner) for v in views]
    figure = make_subplots(
        3,
        len(views),
        subplot_titles=titles,
        row_heights=[4, 4, 0.8],
        horizontal_spacing=0.04,
        vertical_spacing=0.05,
    )
    every_error = np.concatenate([view.candidate_errors for view in views])
    reach = [max(every_error.min() - 0.02, -0.005), every_error.max() + 0.02]
    for col, view in enumerate(views, 1):
        _add_panel(figure, view.first, classes, 1, col)
        _add_panel(figure, view.winner, classes, 2, col)
        _add_block_errors(figure, view, col, reach)
    hollow = {"symbol": "circle-open", "color": NEUTRAL}
    figure.add_scatter(x=[None], y=[None], mode="markers", marker=hollow, name="Held out")
    for row, domain in enumerate([(0.64, 1), (0.14, 0.5), (0, 0.08)], 1):
        figure.update_yaxes(domain=domain, row=row)
    for position, annotation in enumerate(figure.layout.annotations):
        annotation.update(font_size=13, y=1 if position < len(views) else 0.5)
    return finish(figure, height=600, legend_rows=1.6).update_layout(margin_t=72)


def projections_table(views: Sequence[BlockView], classes: np.ndarray) -> pd.DataFrame:
    """The points drawn, one panel after another."""
    panels = {
        (view.title, kind): panel.points.assign(
            **{"class": classes[panel.points["class"]]}
        ).set_index("sample")
        for view in views
        for kind, panel in (("random", view.first), ("best", view.winner))
    }
    return pd.concat(panels, names=["block", "projection"])
