"""The samples before any model."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.data.classes import natural_order
from rpcore.figures.style import ACCENT, NEUTRAL, class_points, finish, literal
from rpcore.inspection.samples import MOST_NAMED, SampleCheck

MOST_POINTS = 3000
BATCH_COLOURS = "#8062D6", "#B5835A", "#44AA99", "#CC6677", "#999933", "#56B4E9", "#AA4499"


def _groups(check: SampleCheck, colour_by: str, x: pd.Series, y: pd.Series) -> list[go.Scatter]:
    table = check.table
    step = len(table) // MOST_POINTS + 1
    is_shown = (np.arange(len(table)) % step == 0) | table["outlying"]
    names = np.unique(table[colour_by][~table["QC"]].to_numpy())
    traces = []
    for position in natural_order(names):
        rows = (table[colour_by] == names[position]) & ~table["QC"] & is_shown
        trace = class_points(x[rows], y[rows], table.index[rows], position, names[position])
        if colour_by == "batch":  # a batch must not look like a class
            colour = BATCH_COLOURS[position % len(BATCH_COLOURS)]
            trace.update(name=f"Batch {literal(names[position], 30)}", marker_color=colour)
        traces.append(trace.update(marker_size=9 if len(table) < 300 else 5))
    if (rows := table["QC"]).any():
        pools = class_points(x[rows], y[rows], table.index[rows], 0, "")
        marker = {"color": NEUTRAL, "symbol": "hexagram", "size": 10}
        traces.append(pools.update(name="QC pools", legendgroup="QC", marker=marker))
    return traces


def components_figure(check: SampleCheck, colour_by: str = "class") -> go.Figure:
    """The first two principal components, coloured by "class" or "batch". Outliers are named."""
    table = check.table
    figure = go.Figure(_groups(check, colour_by, table["PC1"], table["PC2"]))
    if check.outliers:
        odd = table.loc[check.outliers]
        figure.add_scatter(
            x=odd["PC1"],
            y=odd["PC2"],
            name="Far from the others",
            mode="markers+text",
            text=[literal(name, 18) for name in odd.index[:MOST_NAMED]],
            textposition="top center",
            marker={"symbol": "circle-open", "size": 18, "color": ACCENT},
            cliponaxis=False,
            hoverinfo="skip",
        )
    titles = (
        f"Principal component {number} ({share:.0%})"
        for number, share in enumerate(check.explained, 1)
    )
    return finish(figure, next(titles), next(titles), 400, legend_rows=2)


def levels_figure(check: SampleCheck, colour_by: str = "class") -> go.Figure:
    """Each sample's typical value before and after its level is removed, in the file's order."""
    table = check.table
    figure = make_subplots(
        2, 1, True, "all", subplot_titles=["As read", "Levelled"], vertical_spacing=0.1
    )
    places = pd.Series(np.arange(1, len(table) + 1), table.index)
    for row, column in enumerate(["level before", "level after"], 1):
        for trace in _groups(check, colour_by, places, table[column]):
            figure.add_trace(trace.update(showlegend=row == 1, marker_size=7), row, 1)
    figure.update_xaxes(title="Sample", row=2).update_yaxes(title="Mean log2")
    return finish(figure.update_annotations(font_size=13), height=400).update_layout(margin_t=70)
