"""Each method's held-out error, with its interval."""

import numpy as np
import plotly.graph_objects as go

from rpcore.evaluation.comparison import AUTO, CURRENT, Comparison
from rpcore.figures.style import ACCENT, NEUTRAL, PERCENT, add_level, finish, name_axis, whiskers


def comparison_figure(comparison: Comparison, bayes_risk: float | None = None) -> go.Figure:
    """Each method's held-out error with its interval, best first."""
    table, figure = comparison.table.dropna(subset="error"), go.Figure()
    is_ours = table.index.isin([CURRENT, AUTO])
    for wanted, name, colour, symbol in (
        (is_ours, "rpcore", ACCENT, "diamond"),
        (~is_ours, "Peers", NEUTRAL, "circle"),
    ):
        part = table[wanted]
        figure.add_scatter(
            x=part[comparison.measure],
            y=np.flatnonzero(wanted),
            error_x=whiskers(part[comparison.measure], part["interval low"], part["interval high"]),
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": symbol},
            name=name,
            customdata=part.index,
            hovertemplate="%{customdata}: %{x:.1%}<extra></extra>",
        )
    if bayes_risk is not None and comparison.measure == "error":  # it bounds no balanced error
        add_level(figure, "Lowest possible (Bayes risk)", [bayes_risk] * 2, [-1, len(table)], "dot")
    figure.update_yaxes(**name_axis(table.index), range=[len(table) - 0.4, -0.6])
    figure.update_xaxes(tickformat=PERCENT, rangemode="tozero", showgrid=True)
    return finish(figure, f"Held-out {comparison.measure}, with its 95% interval", "Method", 420)
