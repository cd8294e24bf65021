"""How a classifier did on held-out rows: its mistakes, ROC curve and calibration, and its peers."""

import numpy as np
import pandas as pd

from rpcore.evaluation.comparison import AUTO, CURRENT, Comparison
from rpcore.evaluation.result import Evaluation
from rpcore.figures.chart import BAYES_RISK, Chart, whiskers
from rpcore.figures.style import ACCENT, DARK_TEXT, class_colour, literal, name_axis

FEW_CLASSES = 5
ROC_TITLES = "False alarms (1 − specificity)", "Sensitivity"


def _cell_text(count: float, share: float, is_whole: bool, is_small_cell: bool) -> str:
    """Word one cell. A mean over repeats is no number of samples, so it gets only the share."""
    percent = f"{share:.1%}".replace(".0%", "%")
    if is_small_cell:
        return "" if not count else f"{count:,.0f}" if is_whole else f"{max(share, 0.01):.0%}"
    return f"{percent}<br>({count:,.0f})" if is_whole else percent


def confusion_figure(counts: pd.DataFrame, height: int | None = None) -> Chart:
    """Draw the table `Evaluation.confusion`, as shares of each true class."""
    values, k = counts.to_numpy(), len(counts)
    shares = values / values.sum(axis=1, keepdims=True).clip(1e-9)
    is_whole = np.allclose(values, values.round())
    chart = Chart().add_heatmap(z=shares, zmin=0, zmax=1, showscale=False, xgap=2, ygap=2)
    chart.update_traces(
        text=np.vectorize(_cell_text)(values, shares, is_whole, k > FEW_CLASSES).tolist(),
        texttemplate="%{text}",
        textfont={"size": 16 if k <= FEW_CLASSES else 11, "color": DARK_TEXT},
        colorscale=["#F1EEFA", "#AE99EA"],
        customdata=[[[literal(true), literal(c)] for c in counts.columns] for true in counts.index],
        hovertemplate="%{z:.1%} of %{customdata[0]} are called %{customdata[1]}<extra></extra>",
    )
    # Left to itself, Plotly drops a label that does not fit.
    ticks = {"ticklabeloverflow": "allow", "tickfont_size": 13 if k <= FEW_CLASSES else 11}
    is_crowded = k > 2 and sum(len(str(name)) for name in counts.columns) > 18
    chart.update_xaxes(name_axis(counts.columns, 16), **ticks, tickangle=-45 if is_crowded else 0)
    chart.update_yaxes(name_axis(counts.index, 16), **ticks, autorange="reversed")
    height = height or max(320, 130 + 22 * k)
    return chart.finish("Predicted class", "True class", height, margin_t=10)


def roc_figure(evaluation: Evaluation) -> Chart:
    """Draw the sensitivity against false alarms at every threshold, and at the one in use."""
    chart = Chart()
    for name, curve in evaluation.roc.groupby("class", sort=False):
        x, y = curve["false positive rate"], curve["sensitivity"]
        r, title = list(evaluation.classes).index(name), f"Detecting '{literal(name, 30)}'"
        chart.add_line(x, y, title, class_colour(r), legendgroup=str(r))
    if evaluation.positive is not None:
        chart.add_diamond(
            [1 - evaluation.specificity], [evaluation.sensitivity], "Threshold in use"
        )
    chart.add_reference([0, 1], [0, 1], "Guessing")
    return chart.finish(*ROC_TITLES, 320, "xy", legend_rows=1.4)


def calibration_figure(evaluation: Evaluation) -> Chart:
    """Draw a reliability diagram. On its diagonal, a vote share can be read as a probability."""
    table = evaluation.calibration
    intervals = whiskers(table["observed"], table["interval low"], table["interval high"])
    marks = {"mode": "lines+markers", "error_y": intervals}
    marks["hovertemplate"] = "Share %{x:.0%}: %{y:.0%} observed<extra></extra>"
    name = "Held out, with 95% intervals"
    chart = Chart().add_points(table["vote share"], table["observed"], name, ACCENT, **marks)
    chart.add_reference([0, 1], [0, 1], "Calibrated")
    positive = evaluation.positive
    title = "Highest vote share" if positive is None else f"Vote share of '{literal(positive, 24)}'"
    return chart.finish(title, "Really of that class", 320, "xy", legend_rows=1.4)


def comparison_figure(comparison: Comparison, bayes_risk: float | None = None) -> Chart:
    """Draw each method's held-out error with its interval, best first."""
    table, measure = comparison.table.dropna(subset="error"), comparison.measure
    is_ours, interval = table.index.isin([CURRENT, AUTO]), table[["interval low", "interval high"]]
    chart = Chart().add_rows(table[measure], is_ours, ("rpcore", "Peers"), interval=interval)
    if bayes_risk is not None and measure == "error":  # it bounds no balanced error
        chart.add_reference(bayes_risk, [-1, len(table)], BAYES_RISK, "dot")
    chart.name_rows(table.index).update_xaxes(showgrid=True)
    return chart.finish(f"Held-out {measure}, with its 95% interval", "Method", percent="x")
