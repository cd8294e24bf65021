"""The variables that the selected projections lean on, and those that decide one sample's class."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from rpcore.figures.chart import Chart
from rpcore.figures.style import ACCENT, NEUTRAL, SECOND, class_title, hover_names, literal
from rpcore.importance.selection import Ranking
from rpcore.importance.shapley import Explanation

MOST_BARS, MOST_NAMED_LINES, MOST_CONTRIBUTIONS = 20, 4, 8


def importance_figure(found: Ranking, relevant: Collection[str] = ()) -> Chart:
    """Draw the ranking against the band of any shuffles, with stars on the `relevant` variables."""
    values = found.values[found.values != 0].iloc[:MOST_BARS]
    chart = Chart().add_rows(values, found.stands_out[values.index], ("Above the band", "Others"))
    if (is_true := values.index.isin(relevant)).any():
        star = {"marker_symbol": "star", "marker_size": 13, "hoverinfo": "name"}
        chart.add_points(
            values[is_true], np.flatnonzero(is_true), "Truly relevant", "#E69F00", **star
        )
    if len(found.shuffled):
        ends, name = [found.shuffled.min(), found.shuffled.max()], "Leader, with shuffled labels"
        chart.add_band(ends, [-1, -1], [MOST_BARS, MOST_BARS], name, SECOND)
        chart.data[-1].update(mode="lines", line={"color": SECOND, "width": 1})
    height = 150 + 17 * max(len(values), 8)
    return chart.name_rows(values.index).finish("Importance", "Variable", height)


def build_up_figure(table: pd.DataFrame, found: Ranking) -> Chart:
    """Draw the leaders' importance as blocks are added, from a table of `Selection.build_up`."""
    chart, hover = Chart(), "%{customdata[1]}: %{y:.3g} after %{x} blocks<extra></extra>"
    for place, (name, values) in enumerate(table.items()):
        colour, width = (ACCENT, 3) if found.stands_out[name] else (NEUTRAL, 1)
        labels = [""] * len(table)
        if found.stands_out[name] and place < MOST_NAMED_LINES:
            labels[-1 - place % len(table)] = literal(name, 14)  # each at a size of its own
        line = {"mode": "lines+markers+text", "line_width": width, "marker_size": 3, "text": labels}
        names = hover_names(pd.Index([name])) * len(table)
        chart.add_line(table.index, values, None, colour, customdata=names, **line)
    chart.update_traces(textposition="top center", cliponaxis=False, hovertemplate=hover)
    chart.update_xaxes(type="log", dtick=1, tickformat="d").update_yaxes(rangemode="tozero")
    return chart.finish("Blocks so far", "Importance")


def explanation_figure(found: Explanation) -> Chart:
    """Draw the largest of one sample's Shapley values, with its own values of those variables."""
    pushes, towards, _, values = found
    largest = pushes.sort_values(key=abs, ascending=False).iloc[:MOST_CONTRIBUTIONS]
    texts = values[largest.index].map(
        lambda v: "missing" if pd.isna(v) else f"{v:.4g}" if isinstance(v, float) else str(v)[:16]
    )
    names = [f"{str(name)[:26]} = {text}" for name, text in texts.items()]
    lengths = 100 * largest.to_numpy()
    if n_others := len(pushes) - len(largest):
        names.append(f"The other {n_others:,} together")
        lengths = np.r_[lengths, 100 * pushes.sum() - lengths.sum()]
    colours, hover = np.where(lengths > 0, ACCENT, NEUTRAL), "%{x:+.1f} points<extra></extra>"
    chart = Chart().add_bar(x=lengths, orientation="h", marker_color=colours, hovertemplate=hover)
    title = f"Push towards {class_title(towards)}, in points of vote share"
    return chart.name_rows(names, 46).finish(title, height=280, margin_t=10)
