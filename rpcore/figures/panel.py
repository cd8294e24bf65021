"""The panel: which variables the folds chose, and its error at each size."""

import numpy as np

from rpcore.figures.chart import Chart, whiskers
from rpcore.figures.style import ACCENT, SECOND
from rpcore.panel.selection import Panel

FEWEST_BARS = 12


def panel_figure(panel: Panel) -> Chart:
    """Draw how often the folds chose each variable."""
    table = panel.table.iloc[: max(FEWEST_BARS, len(panel.variables))].rename(panel.title)
    legend = "In the panel", "Not in it"
    chart = Chart().add_rows(table["chosen in folds"], table["in the panel"], legend)
    chart.name_rows(table.index).update_xaxes(range=[0, 1.04])
    return chart.finish("Folds that chose it", "Variable", 150 + 17 * max(len(table), 10), "x")


def panel_size_figure(panel: Panel) -> Chart:
    """Draw the held-out error at each size, beside the lasso's. A point's `x` is its size."""
    result, sizes, chart = panel.evaluation, panel.curve.index.tolist(), Chart()
    lines = {"error": ("Panel", ACCENT, "solid"), "lasso": ("Lasso", SECOND, "dot")}
    for column, errors in panel.curve.items():
        name, colour, dash = lines[column]
        chart.add_line(sizes, errors, name, colour, mode="lines+markers", line_dash=dash)
    error = np.array([result.judged_error])
    interval = whiskers(error, *result.judged_interval)
    chart.add_diamond([len(panel.variables)], error, "This panel", error_y=interval)
    chart.add_reference([sizes[0], sizes[-1]], result.guessing_error, "Guessing")
    ticks = [size for size in sizes if size * 1.15 < sizes[-1]] + sizes[-1:]  # 12 would touch 13
    chart.update_xaxes(type="log", tickvals=ticks).update_yaxes(rangemode="tozero")
    return chart.finish("Variables", f"Held-out {result.judged_name}", 320, "y")
