"""What adds to the other variables: beside what differs, by group, along an axis, and how."""

from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import Dataset
from rpcore.figures import style
from rpcore.figures.chart import Chart
from rpcore.figures.style import ACCENT, NEUTRAL, class_title, literal
from rpcore.figures.variables import drawn_values
from rpcore.importance.sentences import and_alike, by_group, odds_ratio

MOST_ADDING, MOST_DIFFERING = 12, 4
MOST_CURVES, CURVES_IN_A_ROW = 6, 3
ADDS, DIFFERS = ("Adds", "Not shown to add"), ("Differs", "Not shown to differ")


def _with_losses(
    chart: Chart, rows: pd.DataFrame, ranking: pd.DataFrame | None, **cell: Any
) -> Chart:
    """Add the importance of each row that was tested, with its interval, and finish the figure."""
    losses = rows["importance"].where(rows["tested"] > 0)
    chart.add_rows(losses, rows["adds"], ADDS, ranking, rows[["low", "high"]], **cell)
    chart.update_xaxes(title="Rise in log loss when redrawn", zerolinecolor=NEUTRAL, **cell)
    return chart.finish(height=150 + 20 * max(len(rows), 8), legend_font_size=13)


def adds_figure(table: pd.DataFrame, ranking: pd.DataFrame) -> Chart:
    """Draw both answers, of `Analysis.importance` and `Analysis.variables`, for their leaders.

    A point's `customdata` is as in `volcano_figure`.
    """
    groups = by_group(table)
    adding = groups.index[: max(groups["adds"].sum(), MOST_ADDING // 3)][:MOST_ADDING]
    differing = table["group"][ranking.index[ranking["selected"]]].drop_duplicates()
    others = differing.index[~differing.isin(table["group"][adding])][:MOST_DIFFERING]
    rows, listed = table.loc[[*adding, *others]], ranking.loc[[*adding, *others]]
    chart = Chart().set_subplots(1, 2, shared_yaxes=True, horizontal_spacing=0.05)
    evidence = listed["score"] / np.log(10)
    chart.add_rows(evidence, listed["selected"], DIFFERS, ranking, colour=style.SECOND)
    chart.update_xaxes(title="Evidence (−log10 p)", col=1)
    sizes = rows["group"].map(table["group"].value_counts())
    chart.name_rows(list(map(and_alike, style.full_names(rows.index, ranking), sizes)), 32)
    return _with_losses(chart, rows, ranking, row=1, col=2)


def groups_figure(table: pd.DataFrame) -> Chart:
    """Draw the leading named groups of `Analysis.importance(groups)`."""
    rows = by_group(table).head(MOST_ADDING)
    names = [f"{name} ({size})" for name, size in rows["size"].items()]
    return _with_losses(Chart().name_rows(names, 50), rows, None)


def axis_figure(
    dataset: Dataset, axis: pd.Series, table: pd.DataFrame, ranking: pd.DataFrame
) -> Chart:
    """Draw the classes' mean curves along an axis, their offsets, and each band's importance.

    Args:
        axis: each variable's place, from `Analysis.axis`.
    """
    chart = Chart().set_subplots(3, 1, shared_xaxes=True, vertical_spacing=0.04)
    means = pd.DataFrame(drawn_values(dataset, axis.index, ranking)).groupby(dataset.y).mean()
    # Spectra of different classes are often too alike to tell apart without the offsets.
    for row, curves in enumerate([means, means - means.mean()], 1):
        for r, (name, curve) in enumerate(curves.iterrows()):
            line = {"line_width": 2, "legendgroup": str(r), "row": row, "col": 1}
            chart.add_line(axis, curve, class_title(name), style.class_colour(r), **line)
    tested = table.loc[axis.index].query("tested > 0")
    hover = "%{customdata[1]}: %{y:.3g}<extra></extra>"
    bars = {"width": axis.diff().abs().median(), "hovertemplate": hover, "row": 3, "col": 1}
    for adds, name, colour in zip((True, False), ADDS, (ACCENT, NEUTRAL), strict=True):
        part, marker = tested[tested["adds"] == adds], {"color": colour, "line_width": 0}
        x, y = axis[part.index].tolist(), part["importance"].clip(0).tolist()
        bands = [[variable, literal(band)] for variable, band in part["group"].items()]
        chart.add_bar(x=x, y=y, name=name, marker=marker, customdata=bands, **bars)
    chart.update_layout(
        yaxis2_title="Offset", yaxis3_title="Adds", xaxis3_title="Place on the axis"
    )
    return chart.finish(None, "Mean")


def effects_figure(curves: pd.DataFrame) -> Chart:
    """Draw a panel for each of the first six variables in a table from `Analysis.effects`."""
    names, classes = curves["variable"].unique()[:MOST_CURVES], curves.attrs["classes"]
    parts = [curves[curves["variable"] == name] for name in names]
    n_rows, n_columns = -(-len(names) // CURVES_IN_A_ROW), min(len(names), CURVES_IN_A_ROW)
    titles = [odds_ratio(part) or " " for part in parts]
    chart = Chart().set_subplots(
        n_rows, n_columns, shared_yaxes="all", subplot_titles=titles, vertical_spacing=0.25
    )
    for place, (name, part) in enumerate(zip(names, parts, strict=True)):
        cell = {"row": place // n_columns + 1, "col": place % n_columns + 1}
        is_category = part["level"].ne("").any()
        marks = {"mode": "markers" if is_category else "lines+markers", "marker_size": 9}
        for each, curve in part.groupby("class"):
            x, y = curve["value"], curve["probability"]
            chart.add_class(x, y, classes.index(each), class_title(each), **marks, **cell)
        ticks = style.name_axis(curve["level"], 14) if is_category else {}
        unit = ", log2" if curves.attrs["is_log2"] and not is_category else ""
        chart.update_xaxes(ticks, title=literal(name, 30) + unit, zeroline=False, **cell)
    chart.update_yaxes(range=[0, 1]).update_yaxes(title="Probability", col=1)
    chart.update_annotations(font_size=13)
    return chart.finish(height=70 + 220 * n_rows, percent="y", margin_t=60)
