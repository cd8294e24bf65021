"""What adds beside what differs, importance along an axis, effect curves and explanations."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.data.dataset import Dataset
from rpcore.figures.style import (
    ACCENT,
    NEUTRAL,
    class_colour,
    class_marker,
    class_title,
    finish,
    literal,
    name_axis,
    whiskers,
)
from rpcore.figures.variables import drawn_values, hover_names, tick_names
from rpcore.importance.sentences import and_alike, by_group, odds_ratio
from rpcore.importance.shapley import Explanation

MOST_ROWS, MOST_DIFFERING = 12, 4
MOST_CURVES, CURVES_IN_A_ROW = 6, 3
MOST_PUSHES = 8
HOVER = "%{customdata[1]}: %{x:.3g}<extra></extra>"
LOSS = "Rise in log loss without it"


def _add_losses(
    figure: go.Figure, table: pd.DataFrame, ranking: pd.DataFrame | None, **cell: int
) -> None:
    places = np.arange(len(table))
    for adds, name, colour in (True, "Adds", ACCENT), (False, "Not shown to add", NEUTRAL):
        is_drawn = ((table["adds"] == adds) & (table["tested"] > 0)).to_numpy()
        part = table[is_drawn]
        figure.add_scatter(
            x=part["importance"].tolist(),
            y=places[is_drawn].tolist(),
            error_x=whiskers(part["importance"], part["low"], part["high"]),
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": "circle" + "-open" * (not adds)},
            name=name,
            customdata=hover_names(part.index, ranking),
            hovertemplate=HOVER,
            **cell,
        )
    figure.update_xaxes(title=LOSS, rangemode="tozero", zerolinecolor=NEUTRAL, **cell)


def _name_rows(figure: go.Figure, names: list[str], longest: int) -> go.Figure:
    figure.update_yaxes(**name_axis(names, longest), range=[len(names) - 0.4, -0.6])
    return finish(figure, height=150 + 20 * max(len(names), 8))


def adds_figure(table: pd.DataFrame, ranking: pd.DataFrame) -> go.Figure:
    """Both answers, from `Analysis.importance` and `Analysis.variables`, for the leaders of each.

    A point's `customdata` is as in `volcano_figure`.
    """
    groups = by_group(table)
    adding = groups.index[: max(groups["adds"].sum(), MOST_ROWS // 3)][:MOST_ROWS]
    differing = table["group"][ranking.index[ranking["selected"]]].drop_duplicates()
    others = differing.index[~differing.isin(table["group"][adding])][:MOST_DIFFERING]
    rows = table.loc[[*adding, *others]]
    figure, listed = (
        make_subplots(1, 2, True, True, horizontal_spacing=0.05),
        ranking.loc[rows.index],
    )
    for differs, name, colour in (
        (True, "Differs", "#D55E00"),
        (False, "Not shown to differ", NEUTRAL),
    ):
        part = listed[listed["selected"] == differs]
        figure.add_bar(
            x=(part["score"] / np.log(10)).tolist(),
            y=rows.index.get_indexer(part.index).tolist(),
            orientation="h",
            width=0.6,
            marker_color=colour,
            name=name,
            customdata=hover_names(part.index, ranking),
            hovertemplate=HOVER,
        )
    figure.update_xaxes(title="Evidence (−log10 p)", row=1, col=1)
    _add_losses(figure, rows, ranking, row=1, col=2)
    sizes = rows["group"].map(table["group"].value_counts())
    names = list(map(and_alike, tick_names(rows.index, ranking), sizes))
    return _name_rows(figure, names, 32).update_layout(barmode="overlay", legend_font_size=13)


def groups_figure(table: pd.DataFrame) -> go.Figure:
    """The leading named groups, from `Analysis.importance(groups)`."""
    rows, figure = by_group(table).head(MOST_ROWS), go.Figure()
    _add_losses(figure, rows, None)
    return _name_rows(figure, [f"{name} ({size})" for name, size in rows["size"].items()], 50)


def axis_figure(
    dataset: Dataset, axis: pd.Series, table: pd.DataFrame, ranking: pd.DataFrame
) -> go.Figure:
    """The classes' mean curves along an axis, their offsets from all, and each band's importance.

    Args:
        axis: each variable's place, from `Analysis.axis`.
    """
    figure = make_subplots(3, 1, True, vertical_spacing=0.04)
    means = pd.DataFrame(drawn_values(dataset, axis.index, ranking)).groupby(dataset.y).mean()
    tested = table.loc[axis.index].query("tested > 0")
    for r, (name, curve) in enumerate(means.iterrows()):
        line = go.Scatter(x=axis, mode="lines", line_color=class_colour(r), name=class_title(name))
        figure.add_trace(line.update(y=curve, legendgroup=str(r)), 1, 1)
        # Spectra of different classes are often too alike to tell apart by eye.
        figure.add_trace(line.update(y=curve - means.mean(), showlegend=False), 2, 1)
    for adds, name, colour in (True, "Adds", ACCENT), (False, "Not shown to add", NEUTRAL):
        part = tested[tested["adds"] == adds]
        figure.add_bar(
            x=axis[part.index].tolist(),
            y=part["importance"].clip(0).tolist(),
            width=axis.diff().abs().median(),
            marker={"color": colour, "line_width": 0},
            name=name,
            customdata=[[name, literal(band)] for name, band in part["group"].items()],
            hovertemplate="%{customdata[1]}: %{y:.3g}<extra></extra>",
            row=3,
            col=1,
        )
    titles = {"yaxis2_title": "Offset", "yaxis3_title": "Adds", "xaxis3_title": "Place on the axis"}
    return finish(figure, None, "Mean").update_layout(**titles, barmode="overlay")


def effects_figure(curves: pd.DataFrame) -> go.Figure:
    """A panel for each of the first six variables in a table from `Analysis.effects`."""
    names, classes = curves["variable"].unique()[:MOST_CURVES], curves.attrs["classes"]
    parts, is_log2 = [curves[curves["variable"] == name] for name in names], curves.attrs["is_log2"]
    n_rows, n_columns = -(-len(names) // CURVES_IN_A_ROW), min(len(names), CURVES_IN_A_ROW)
    titles = [odds_ratio(part) or " " for part in parts]
    figure = make_subplots(
        n_rows, n_columns, shared_yaxes="all", subplot_titles=titles, vertical_spacing=0.25
    )
    for place, (name, part) in enumerate(zip(names, parts, strict=True)):
        cell = {"row": place // n_columns + 1, "col": place % n_columns + 1}
        is_category = part["level"].ne("").any()
        for each, curve in part.groupby("class"):
            r = classes.index(each)
            figure.add_scatter(
                x=curve["value"],
                y=curve["probability"],
                mode="markers" if is_category else "lines+markers",
                marker={"color": class_colour(r), "symbol": class_marker(r), "size": 9},
                name=class_title(each),
                legendgroup=str(r),
                showlegend=place == 0,
                **cell,
            )
        ticks = name_axis(curve["level"], 14) if is_category else {}
        title = literal(name, 30) + ", log2" * (is_log2 and not is_category)
        figure.update_xaxes(ticks, title=title, zeroline=False, **cell)
    figure.update_yaxes(range=[0, 1], tickformat=".0%").update_yaxes(title="Probability", col=1)
    figure.update_annotations(font_size=13)
    return finish(figure, height=70 + 220 * n_rows).update_layout(margin_t=60, showlegend=True)


def explanation_figure(found: Explanation) -> go.Figure:
    """One sample's largest pushes, with its own values."""
    pushes, towards, _, values = found
    largest = pushes[pushes.abs().sort_values(ascending=False).index[:MOST_PUSHES]]
    texts = values[largest.index].map(
        lambda v: "a gap" if pd.isna(v) else f"{v:.4g}" if isinstance(v, float) else str(v)[:16]
    )
    names = [f"{str(name)[:26]} = {text}" for name, text in texts.items()]
    heights = 100 * largest.to_numpy()
    if n_others := len(pushes) - len(largest):
        names.append(f"The other {n_others:,} together")
        heights = np.r_[heights, 100 * pushes.sum() - heights.sum()]
    figure = go.Figure()
    figure.add_bar(
        x=heights,
        y=np.arange(len(names)),
        orientation="h",
        marker_color=np.where(heights > 0, ACCENT, NEUTRAL),
        hovertemplate="%{x:+.1f} points<extra></extra>",
    )
    title = f"Push towards {class_title(towards)}, in points of vote share"
    return _name_rows(figure, names, 46).update_layout(xaxis_title=title, margin_t=10, height=280)
