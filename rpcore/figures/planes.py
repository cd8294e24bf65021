"""Single projections, each drawn as a plane of samples over its classifier's decision regions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.classes import natural_order
from rpcore.figures import style
from rpcore.figures.chart import Chart
from rpcore.figures.style import BARE, NEUTRAL, literal
from rpcore.inspection.gallery import BlockView
from rpcore.inspection.planes import Plane, PlaneAxis

NOTABLE_SHARE = 0.1  # of an axis, for a variable to be named on it
LONGEST_TITLE = 24  # signs that fit along a panel
TURN_STEPS = 30


def axis_title(axis: PlaneAxis) -> str:
    """Name the leading variables, each with its share of the axis."""
    if axis.n_variables == 1:
        return literal(axis.weights.index[0] if axis.column is None else axis.column, 26)
    shares = axis.weights**2
    notable = shares[shares >= NOTABLE_SHARE].iloc[:2]
    if notable.empty:
        return f"{axis.n_variables:,} variables mixed"
    parts = [f"{literal(name, 20)} {share:.0%}" for name, share in notable.items()]
    return ", ".join(parts) if sum(map(len, parts)) <= LONGEST_TITLE else parts[0]


def _hover_texts(points: pd.DataFrame, classes: np.ndarray, votes: pd.DataFrame | None) -> Any:
    """Give each point its sample's name and class, this projection's vote and the whole vote."""
    names = [literal(name, 30) for name in classes]
    shares = np.full((len(points), len(names)), np.nan)
    if votes is not None and votes.index.is_unique:
        shares = votes.iloc[:, -len(names) :].reindex(points["sample"]).to_numpy()
    texts = []
    for point, own in zip(points.to_dict("records"), shares, strict=True):
        lines = [f"<b>Sample {literal(point['sample'])}</b>, class {names[point['class']]}"]
        if "vote" in point:
            lines.append(f"This projection votes for {names[point['vote']]}")
        if not np.isnan(own).any():
            leading = (f"{own[r]:.0%} for {names[r]}" for r in np.argsort(-own)[:2])
            lines.append(f"The whole vote, when held out: {', '.join(leading)}")
        texts.append("<br>".join(lines))
    return np.array(texts, object)


def add_samples(
    chart: Chart,
    points: pd.DataFrame,
    classes: np.ndarray,
    votes: pd.DataFrame | None = None,
    is_hollow: bool = False,
    **trace: Any,
) -> None:
    """Draw the points of each class. Hovering gives a sample's name, and its row of `votes`."""
    texts = _hover_texts(points, classes, votes)
    trace["hovertemplate"] = "%{customdata}<extra></extra>"
    for r in natural_order(classes):
        rows = points["class"].to_numpy() == r
        name = None if is_hollow else style.class_title(classes[r])
        symbol = style.class_marker(r) + ("-open" if is_hollow else "")
        x, y = points["x"].to_numpy()[rows], points["y"].to_numpy()[rows]
        chart.add_class(x, y, r, name, marker_symbol=symbol, customdata=texts[rows], **trace)


def _planes_chart(
    panels: Sequence[tuple[str, Plane]], n_rows: int, classes: np.ndarray, votes: Any = None
) -> Chart:
    """Lay out the titled planes, row by row."""
    titles, n_columns, k = [title for title, _ in panels], len(panels) // n_rows, len(classes)
    gaps = {"horizontal_spacing": 0.04, "vertical_spacing": 0.14}
    chart = Chart().set_subplots(n_rows, n_columns, subplot_titles=titles, **gaps)
    scale = [
        [(r + e) / k, style.pale(style.class_colour(r), 0.2)] for r in range(k) for e in (0, 1)
    ]
    shading = {"zmin": -0.5, "zmax": k - 0.5, "colorscale": scale, "zsmooth": "fast"}
    for number, (_, plane) in enumerate(panels, 1):
        cell: dict[str, Any] = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        x, y = plane.grid
        chart.add_heatmap(
            x=x, y=y, z=plane.regions, showscale=False, hoverinfo="skip", **shading, **cell
        )
        points = plane.points.copy()
        names = [*map(axis_title, plane.axes), "Spread out at random"]
        for side, grid, name in zip("xy", plane.grid, names, strict=False):
            points[side] = points[side].clip(grid[0], grid[-1])
            title = {"text": name, "standoff": 3, "font_size": 12}
            chart.layout[f"{side}axis{number}"].update(BARE, title=title, range=grid[[0, -1]])
        for is_held_out in True, False:
            part = points[points["held out"] == is_held_out]
            size = 5 if len(part) > 70 else 8
            add_samples(chart, part, classes, votes, is_held_out, marker_size=size, **cell)
    return chart.update_annotations(font_size=13).update_layout(legend_itemsizing="constant")


def projections_figure(
    views: Sequence[BlockView],
    classes: np.ndarray,
    votes: pd.DataFrame | None = None,
    height: int = 450,
    is_beside_balanced: bool = False,
) -> Chart:
    """Draw the paper's Fig. 1: each block's first projection above, and its winner below.

    Args:
        votes: an `Evaluation`'s, to show on hovering.
        is_beside_balanced: call the panels' errors plain, since balanced ones stand nearby.

    Example:
        >>> gallery = analysis.views.gallery()
        >>> projections_figure(gallery.blocks, gallery.classes, analysis.evaluate().votes).show()
    """

    def titled(kind: str, plane: Plane) -> tuple[str, Plane]:
        error = f"{plane.held_out_error:.0%} {'plain error' if is_beside_balanced else 'wrong'}"
        return f"{kind}: <b>{error}</b> ({plane.estimated_error:.0%} estimated)", plane

    panels = [titled(f"<b>{view.title}</b><br>Random", view.first) for view in views]
    panels += [titled(f"Best of {len(view.candidate_errors)}", view.winner) for view in views]
    chart = _planes_chart(panels, 2, classes, votes)
    chart.add_points([None], [None], "Held out", NEUTRAL, marker_symbol="circle-open")
    return chart.finish(height=height, legend_rows=1.2, margin={"t": 62, "b": 22})


def winners_figure(winners: Sequence[Plane], classes: np.ndarray) -> Chart:
    """Draw the winners that `leaning_winners` finds, side by side."""
    panels = [(f"Block {w.block}: estimated error {w.estimated_error:.0%}", w) for w in winners]
    return _planes_chart(panels, 1, classes).finish(height=340, margin={"t": 60, "b": 22})


def candidates_figure(views: Sequence[BlockView]) -> Chart:
    """Draw every candidate's estimated error, block by block, with each winner marked."""
    errors, rows = np.array([view.candidate_errors for view in views]), np.arange(len(views))
    heights = rows[:, None] + np.random.default_rng(0).uniform(-0.3, 0.3, errors.shape)
    chart = Chart().add_points(errors.ravel(), heights.ravel(), "Candidate", NEUTRAL, marker_size=4)
    chart.add_diamond(errors.min(axis=1), rows, "Winner").update_traces(hoverinfo="x")
    chart.name_rows([view.title for view in views])
    return chart.finish("Error estimated from the training rows", "Block", 240, percent="x")


def turn_figure(view: BlockView, classes: np.ndarray) -> Chart:
    """Animate the turn from a block's random plane to its winner.

    Every mixture of two projections is a projection, so each frame is a true view of the data.
    """
    start, end = (plane.points[["x", "y"]].to_numpy() for plane in (view.first, view.winner))
    members = [view.first.points["class"] == r for r in natural_order(classes)]
    frames = []
    for step, angle in enumerate(np.linspace(0, np.pi / 2, TURN_STEPS + 1)):
        x, y = (np.cos(angle) * start + np.sin(angle) * end).T.astype(np.float32)
        frames.append(go.Frame(data=[{"x": x[m], "y": y[m]} for m in members], name=str(step)))
    names = [frame.name for frame in frames]
    timing = {"frame": {"duration": 90, "redraw": False}, "transition": {"duration": 0}}
    buttons = [
        {"label": label, "method": "animate", "args": [order, timing | {"mode": "immediate"}]}
        for label, order in ((f"Turn to the winner of {view.title}", names), ("Back", names[::-1]))
    ]
    menu = {"type": "buttons", "buttons": buttons, "direction": "left", "showactive": False}
    menu |= {"bgcolor": "#E6E0F7", "font_color": style.DARK_TEXT, "x": 0.95, "yanchor": "bottom"}
    chart, reach = Chart(frames=frames), 1.1 * np.abs([start, end]).max()
    add_samples(chart, view.first.points.drop(columns="vote"), classes)
    chart.update_xaxes(BARE, range=[-reach, reach], constrain="domain")
    chart.update_yaxes(BARE, range=[-reach, reach], scaleanchor="x")
    return chart.finish("Across the turning plane", "Up the turning plane", 460, updatemenus=[menu])
