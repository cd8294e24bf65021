"""The ranking from the selected projections, how it builds up, and the winners behind it."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.figures.projections import BARE, axis_title, sample_traces
from rpcore.figures.style import ACCENT, NEUTRAL, add_band, finish, literal
from rpcore.figures.variables import SHOWN, VERDICTS, hover_names, ranked_bars
from rpcore.importance.selection import Ranking
from rpcore.inspection.gallery import plot_range
from rpcore.inspection.winners import Winner

MOST_LABELLED = 4


def importance_figure(
    found: Ranking,
    relevant: Collection[str] = (),
    passing: Collection[str] | None = None,
    table: pd.DataFrame | None = None,
) -> go.Figure:
    """What the selected projections lean on, against any shuffles, with stars on the `relevant`.

    Args:
        passing: variables to colour, in place of those above the shuffles.
        table: from `rank_variables`, for their full names.
    """
    used = found.values[found.values != 0]
    marked, legend = found.stands_out[used.index].to_numpy(), ("Above the band", "Others")
    if passing is not None:
        marked, legend = used.index.isin(passing), VERDICTS
    figure = ranked_bars(used, marked, legend, relevant, "Importance", table)
    if len(found.shuffled):
        ends = np.array([found.shuffled.min(), found.shuffled.max()])
        name = "Leader, with shuffled labels"
        add_band(figure, ends, np.full(2, -1), np.full(2, SHOWN), name, "#D55E00")
        figure.data[-1].update(mode="lines", line={"color": "#D55E00", "width": 1})
    return figure


def build_up_figure(table: pd.DataFrame, found: Ranking) -> go.Figure:
    """For a table from `Selection.build_up`."""
    figure = go.Figure()
    for place, (name, values) in enumerate(table.items()):
        is_marked = found.stands_out[name]
        label = literal(name, 14) * bool(is_marked and place < MOST_LABELLED)
        figure.add_scatter(
            x=table.index,
            y=values,
            mode="lines+markers+text",
            line={"color": ACCENT if is_marked else NEUTRAL, "width": 3 if is_marked else 1},
            marker_size=3,
            text=[
                label * bool(size == table.index[-1 - place % len(table)]) for size in table.index
            ],
            textposition="top center",
            cliponaxis=False,
            customdata=hover_names(pd.Index([name]), None) * len(table),
            hovertemplate="%{customdata[1]}: %{y:.3g} after %{x} blocks<extra></extra>",
        )
    figure.update_xaxes(type="log", dtick=1, tickformat="d").update_yaxes(rangemode="tozero")
    return finish(figure, "Blocks so far", "Importance").update_layout(showlegend=False)


def winners_figure(winners: list[Winner], classes: np.ndarray) -> go.Figure:
    """For the result of `leaning_winners`."""
    titles = [f"Block {each.block}: estimated error {each.error:.0%}" for each in winners]
    figure = make_subplots(1, len(winners), subplot_titles=titles, horizontal_spacing=0.06)
    for col, (_, _, points, axes) in enumerate(winners, 1):
        for trace in sample_traces(points, classes, None, 6):
            figure.add_trace(trace | {"showlegend": col == 1, "cliponaxis": True}, 1, col)
        names = [*map(axis_title, axes), "Spread out at random"]
        for update, side, name in zip(
            (figure.update_xaxes, figure.update_yaxes), "xy", names, strict=False
        ):
            update(BARE, title=name, range=plot_range(points[side].to_numpy()), row=1, col=col)
    return finish(figure, height=340).update_annotations(font_size=14).update_layout(margin_t=60)
