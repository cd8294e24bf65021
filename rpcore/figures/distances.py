"""How much distances change, against the projected dimension."""

import plotly.graph_objects as go

from rpcore.figures.style import LINE_COLOURS, PERCENT, add_level, finish
from rpcore.inspection.distances import Distortion


def distortion_figure(distortion: Distortion, height: int = 420) -> go.Figure:
    """The worst and the typical pair of `Analysis.views.distortion()`, beside the lemma's bound."""
    table, figure = distortion.table, go.Figure()
    for column, colour in zip(table.columns[:2], LINE_COLOURS, strict=False):
        line = {"color": colour, "width": 3}
        figure.add_scatter(x=table.index, y=table[column], name=column.capitalize(), line=line)
    add_level(figure, table.columns[2], table.index.tolist(), table.iloc[:, 2].tolist())
    figure.update_xaxes(type="log", tickvals=table.index)
    figure.update_yaxes(type="log", tickformat=PERCENT, tickvals=[0.03, 0.1, 0.3, 1, 3, 10])
    return finish(figure, "Projected dimension (d)", "Change in squared distance", height)
