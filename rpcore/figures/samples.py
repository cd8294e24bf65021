"""The samples before any model: their principal components and their overall signal."""

from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.classes import natural_order
from rpcore.figures.chart import Chart
from rpcore.figures.style import ACCENT, NEUTRAL, class_title, literal
from rpcore.inspection.samples import MOST_OUTLIERS, SampleCheck

MOST_SAMPLES_DRAWN = 3000
# A batch must not look like a class.
BATCH_COLOURS = ACCENT, "#B5835A", "#44AA99", "#CC6677", "#999933", "#56B4E9", "#AA4499"


def _add_groups(chart: Chart, table: pd.DataFrame, by: str, x: str, y: str, **trace: Any) -> None:
    """Draw two columns of a check's table, coloured `by` a third, and the QC pools in grey."""
    names = np.unique(table[by][~table["QC"]].to_numpy())
    is_sampled = np.arange(len(table)) % (len(table) // MOST_SAMPLES_DRAWN + 1) == 0
    table = table[is_sampled | table["outlying"]]

    def add(rows: pd.DataFrame, position: int, name: str, **marks: Any) -> None:
        marks |= {"text": list(map(literal, rows.index)), "hovertemplate": "Sample %{text}"}
        chart.add_class(rows[x], rows[y], position, name, **trace | marks)

    for r in natural_order(names):
        rows = table[(table[by] == names[r]) & ~table["QC"]]
        if by == "batch":
            colour = BATCH_COLOURS[r % len(BATCH_COLOURS)]
            add(rows, r, f"Batch {literal(names[r], 30)}", marker_color=colour)
        else:
            add(rows, r, class_title(names[r]))
    if len(pools := table[table["QC"]]):
        add(pools, len(names), "QC pools", marker_color=NEUTRAL, marker_symbol="hexagram")


def components_figure(check: SampleCheck, colour_by: str = "class") -> Chart:
    """Draw the first two principal components, by "class" or "batch", and name the outliers."""
    chart, size = Chart(), 9 if len(check.table) < 300 else 5
    _add_groups(chart, check.table, colour_by, "PC1", "PC2", marker_size=size)
    if check.outliers:
        odd = check.table.loc[check.outliers]
        names = [literal(name, 18) for name in odd.index[:MOST_OUTLIERS]]
        rings = {"marker_symbol": "circle-open", "marker_size": 18, "hoverinfo": "skip"}
        labels = {"mode": "markers+text", "text": names, "textposition": "top center"}
        chart.add_points(odd["PC1"], odd["PC2"], "Far from the others", ACCENT, **rings, **labels)
    x, y = (f"Principal component {k} ({share:.0%})" for k, share in enumerate(check.explained, 1))
    return chart.finish(x, y, 400, legend_rows=2)


def size_factors_figure(check: SampleCheck, colour_by: str = "class") -> Chart:
    """Draw each sample's mean log2 value before and after normalising, in the file's order."""
    table = check.table.assign(place=np.arange(1, len(check.table) + 1))
    shared = {"shared_xaxes": True, "shared_yaxes": "all", "vertical_spacing": 0.1}
    chart = Chart().set_subplots(2, 1, subplot_titles=["As read", "Normalised"], **shared)
    for row, column in enumerate(["mean log2 as read", "mean log2 normalised"], 1):
        _add_groups(chart, table, colour_by, "place", column, marker_size=7, row=row, col=1)
    chart.update_xaxes(title="Sample", row=2).update_yaxes(title="Mean log2")
    return chart.update_annotations(font_size=13).finish(height=400, margin_t=70)
