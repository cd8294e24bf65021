"""Fig. 1: unselected projections above, their blocks' winners below."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.classes import natural_order
from rpcore.figures.style import (
    ACCENT,
    NEUTRAL,
    PERCENT,
    class_colour,
    class_marker,
    class_title,
    finish,
    literal,
    pale,
)
from rpcore.inspection.axes import Axis
from rpcore.inspection.gallery import BlockView, Plane

NOTABLE_SHARE = 0.1  # of an axis, for a variable to be named on it
GAP = 0.035  # between columns
BARE = {"showticklabels": False, "showgrid": False, "zeroline": False, "ticks": ""}


def axis_title(axis: Axis) -> str:
    """The leading variables, each with its share of the axis."""
    if axis.n_variables == 1:
        return literal(axis.weights.index[0] if axis.column is None else axis.column, 26)
    notable = axis.shares[axis.shares >= NOTABLE_SHARE].iloc[:2]
    if notable.empty:
        return f"{axis.n_variables:,} variables mixed"
    longest = 20 // len(notable)
    return ", ".join(f"{literal(name, longest)} {share:.0%}" for name, share in notable.items())


def _hover(points: pd.DataFrame, classes: np.ndarray, votes: pd.DataFrame | None) -> np.ndarray:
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


def sample_traces(
    points: pd.DataFrame,
    classes: np.ndarray,
    votes: pd.DataFrame | None,
    size: int,
    hollow: bool = False,
) -> list[dict[str, Any]]:
    """A trace for each class. Hovering gives a sample's name, and its row of `votes`."""
    texts, traces = _hover(points, classes, votes), []
    for r in natural_order(classes):
        is_member = points["class"].to_numpy() == r
        symbol = class_marker(r) + "-open" * hollow
        traces.append(
            {
                "type": "scatter",
                "x": points["x"].to_numpy()[is_member],
                "y": points["y"].to_numpy()[is_member],
                "mode": "markers",
                "marker": {"color": class_colour(r), "symbol": symbol, "size": size},
                "opacity": 0.85,
                "name": class_title(classes[r]),
                "legendgroup": str(r),
                "customdata": texts[is_member],
                "hovertemplate": "%{customdata}<extra></extra>",
                "cliponaxis": False,
            }
        )
    return traces


def _panel(panel: Plane, classes: np.ndarray, votes: pd.DataFrame | None) -> list[dict[str, Any]]:
    k = len(classes)
    scale = [[(r + e) / k, pale(class_colour(r), 0.2)] for r in range(k) for e in (0, 1)]
    regions: dict[str, Any] = {
        "type": "heatmap",
        "x": panel.grid_x,
        "y": panel.grid_y,
        "z": panel.regions,
    }
    regions |= {"zmin": -0.5, "zmax": k - 0.5, "colorscale": scale, "zsmooth": "fast"}
    points = panel.points.assign(
        x=panel.points["x"].clip(*panel.grid_x[[0, -1]]),
        y=panel.points["y"].clip(*panel.grid_y[[0, -1]]),
    )
    held_out, training = points[points["held out"]], points[~points["held out"]]
    return [
        regions | {"showscale": False, "hoverinfo": "skip"},
        *sample_traces(held_out, classes, votes, 5 if len(held_out) > 60 else 8, hollow=True),
        *sample_traces(training, classes, votes, 5 if len(training) > 80 else 8),
    ]


def _text(text: str, x: float, y: float, shift: int) -> dict[str, Any]:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "yshift": shift}
    anchors = {"xanchor": "center", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "font": {"size": 13}} | place | anchors


def projections_figure(
    views: Sequence[BlockView],
    classes: np.ndarray,
    votes: pd.DataFrame | None = None,
    height: int = 450,
    is_beside_balanced: bool = False,
) -> go.Figure:
    """A column for each of a `Gallery`'s blocks.

    Args:
        votes: an `Evaluation`'s, to show on hovering.
        is_beside_balanced: call the panels' errors plain, since balanced ones stand nearby.

    Example:
        >>> gallery = analysis.views.gallery()
        >>> projections_figure(gallery.blocks, gallery.classes, analysis.evaluate().votes).show()
    """
    traces, layout, titles = [], {}, []
    wrong = "plain error" if is_beside_balanced else "wrong"
    for column, view in enumerate(views):
        left, right = (column + 1.5 * GAP) / len(views), (column + 1 - 1.5 * GAP) / len(views)
        titles.append(_text(f"<b>{view.title}</b>", (left + right) / 2, 1, 16))
        best = f"Best of {len(view.candidate_errors)}"
        rows = ("Random", view.first, [0.57, 1]), (best, view.winner, [0, 0.43])
        for row, (kind, panel, domain) in enumerate(rows):
            number = 2 * column + row + 1
            x, y = (f"{name}{number}" if number > 1 else name for name in "xy")
            for position, trace in enumerate(_panel(panel, classes, votes)):
                is_listed = number == 1 and position > len(classes)
                traces.append(trace | {"xaxis": x, "yaxis": y, "showlegend": is_listed})
            names = [*map(axis_title, panel.axes), "Random spread"]
            sides = (x, y, panel.grid_x, [left, right]), (y, x, panel.grid_y, domain)
            for (own, other, grid, extent), name in zip(sides, names, strict=False):
                title = {"text": name, "standoff": 3, "font": {"size": 12}}
                place = {"anchor": other, "domain": extent, "range": grid[[0, -1]].tolist()}
                layout[f"{own[0]}axis{own[1:]}"] = BARE | place | {"title": title}
            errors = (
                f"{panel.held_out_error:.0%} {wrong}</b> ({panel.estimated_error:.0%} estimated)"
            )
            titles.append(_text(f"{kind}: <b>{errors}", (left + right) / 2, domain[1], 0))
    hollow = {"symbol": "circle-open", "color": NEUTRAL}
    traces.append(
        {"x": [None], "y": [None], "mode": "markers", "marker": hollow, "name": "Held out"}
    )
    figure = finish(go.Figure(traces, layout | {"annotations": titles}), None, None, height, 1.2)
    return figure.update_layout(margin={"t": 62, "b": 22}, legend_itemsizing="constant")


def candidates_figure(views: Sequence[BlockView]) -> go.Figure:
    """Every candidate's estimated error, block by block, with a star on each winner."""
    figure, rng = go.Figure(), np.random.default_rng(0)
    errors = np.array([view.candidate_errors for view in views])
    rows = np.arange(len(views))
    figure.add_scatter(
        x=errors.ravel(),
        y=(rows[:, None] + rng.uniform(-0.3, 0.3, errors.shape)).ravel(),
        marker={"color": NEUTRAL, "size": 5, "opacity": 0.6},
        name="Candidate",
    )
    star = {"color": ACCENT, "symbol": "star", "size": 16}
    figure.add_scatter(x=errors.min(axis=1), y=rows, marker=star, name="Winner")
    figure.update_traces(mode="markers", hovertemplate="%{x:.1%}<extra></extra>")
    figure.update_xaxes(tickformat=PERCENT)
    names = [view.title for view in views]
    figure.update_yaxes(
        tickvals=rows, ticktext=names, autorange="reversed", **BARE | {"showticklabels": True}
    )
    return finish(figure, "Error estimated from the training rows", "Block", 240)


def _panels(views: Sequence[BlockView]) -> dict[tuple[str, str], Plane]:
    return {
        (view.title, kind): panel
        for view in views
        for kind, panel in (("random", view.first), ("best", view.winner))
    }


def projections_table(views: Sequence[BlockView], classes: np.ndarray) -> pd.DataFrame:
    """The points drawn, one panel after another."""
    points = {key: panel.points.set_index("sample") for key, panel in _panels(views).items()}
    table = pd.concat(points, names=["block", "projection"])
    return table.assign(**{name: classes[table[name]] for name in ("class", "vote")})


def axes_table(views: Sequence[BlockView]) -> pd.DataFrame:
    """The leading variables of each panel's axes."""
    rows = [
        (*key, side, str(variable), weight, weight**2)
        for key, panel in _panels(views).items()
        for side, axis in zip(("across", "up"), panel.axes, strict=False)
        for variable, weight in axis.weights.items()
    ]
    return pd.DataFrame(
        rows, columns=["block", "projection", "axis", "variable", "weight", "share"]
    )
