"""The leading variables in every sample."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.dataset import Dataset
from rpcore.data.kinds import column_means, evenly
from rpcore.figures.style import (
    NEUTRAL,
    class_colour,
    class_title,
    finish,
    literal,
    name_axis,
    translucent,
)
from rpcore.figures.variables import SHOWN, drawn_values, hover_names, is_drawn_by_level, tick_names
from rpcore.preparation.encoding import pooled_levels

MOST_SAMPLES = 300
MOST_NAMED_BATCHES = 6


def _add_strip(figure: go.Figure, title: str, of: np.ndarray, row: int, is_class: bool) -> None:
    """`of` holds each drawn sample's class or batch."""
    codes, names = pd.factorize(of, sort=is_class, use_na_sentinel=False)
    for r, name in enumerate(names):
        grey = 50 + 170 * r // max(len(names) - 1, 1)
        figure.add_bar(
            x=np.flatnonzero(codes == r),
            y=np.full((codes == r).sum(), 0.85),
            base=row,
            width=1,
            yaxis="y2",
            marker={"color": class_colour(r) if is_class else f"rgb({grey},{grey},{grey})"},
            marker_line_width=0,
            name=class_title(name) if is_class else f"{literal(title, 20)} {literal(name, 30)}",
            showlegend=is_class or len(names) <= MOST_NAMED_BATCHES,
            hoverinfo="name",
        )


def heat_map_figure(dataset: Dataset, table: pd.DataFrame, batch: str | None = None) -> go.Figure:
    """The leading variables of `table` in each sample, in standard deviations from their means.

    Those that pass are drawn or, if none does, those at the top. A gap or non-detect is grey. A
    category is coloured by the share of one class at the sample's level.

    Args:
        dataset: the data that `table` was computed from.
        table: from `rank_variables`.
        batch: a column of `dataset.samples`, to draw as a strip beside that of the classes.
    """
    leaders = (table[table["selected"]] if table["selected"].any() else table).iloc[:SHOWN]
    leaders = leaders.sort_values("higher_in", kind="stable")
    strips = [("Class", np.asarray(dataset.y))]
    strips += [(batch, dataset.samples[batch].to_numpy())] if batch is not None else []
    keys = [pd.factorize(of, sort=title == "Class")[0] for title, of in strips]
    rows = np.lexsort(keys[::-1])[evenly(len(dataset.y), MOST_SAMPLES)]
    Z = drawn_values(dataset, leaders.index, table)
    contrast, classes = table.attrs.get("contrast"), dataset.y.astype(str)
    named = contrast[0] if contrast else np.unique(classes)[-1]
    by_level = [
        j for j, name in enumerate(leaders.index) if is_drawn_by_level(dataset, name, table)
    ]
    Z = Z.copy()
    for j in by_level:
        Z[:, j] = pd.Series(classes == named).groupby(pooled_levels(Z[:, j])).transform("mean")
    Z -= column_means(Z)
    Z /= np.sqrt(column_means(Z**2)) + 1e-300
    samples = [literal(name) for name in dataset.X.index[rows]]
    figure = go.Figure(
        go.Heatmap(
            z=Z[rows].T.round(2),
            text=[
                [f"{text}<br>Sample {s}" for s in samples]
                for _, text in hover_names(leaders.index, table)
            ],
            hovertemplate="%{text}: %{z}<extra></extra>",
            hoverongaps=False,
            colorscale="RdBu_r",
            zmin=-2.5,
            zmax=2.5,
            colorbar={"title": {"text": "SDs from the mean", "side": "right"}, "thickness": 12},
        )
    )
    for row, (title, of) in enumerate(strips):
        _add_strip(figure, title, of[rows], row, is_class=row == 0)
    lines = max(len(leaders), 8) + len(strips) + 0.3
    x_title = "Samples, by class"
    x_title += f" (a category is red where '{literal(named, 20)}' is common)" * bool(by_level)
    if np.isnan(Z[rows]).any():  # left blank, a gap would look like a value at the mean
        is_raw = not table.attrs.get("is_log2")
        x_title += f" (grey: {'missing' if is_raw else 'not detected'})"
        frame = {"xref": "x domain", "yref": "y domain", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
        figure.add_shape(**frame, fillcolor=translucent(NEUTRAL, 0.6), line_width=0, layer="below")
    finish(figure, x_title, None, int(100 + 16 * lines))
    titles = name_axis([title for title, _ in strips]) | {"tickvals": [0.4, 1.4][: len(strips)]}
    return figure.update_layout(
        barmode="overlay",
        xaxis={"showticklabels": False, "range": [-0.5, len(rows) - 0.5], "showgrid": False},
        yaxis=name_axis(tick_names(leaders.index, table))
        | {"domain": [0, 1 - (len(strips) + 0.3) / lines], "autorange": "reversed"},
        yaxis2=titles | {"domain": [1 - len(strips) / lines, 1], "automargin": True},
    )
