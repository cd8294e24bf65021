"""The next study: the added value, the learning curve, and whether effects repeat."""

from rpcore.figures.chart import Chart
from rpcore.figures.performance import ROC_TITLES
from rpcore.figures.style import ACCENT, NEUTRAL, SECOND, hover_names, literal
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import LearningCurve
from rpcore.prediction.validation import Validation

OUTCOME_MARKERS = {
    "repeated": (ACCENT, "circle"),
    "reversed": (SECOND, "x"),
    "not shown again": (NEUTRAL, "cross"),
}


def added_value_figure(added: AddedValue) -> Chart:
    """Draw the ROC curves of the baseline, and of the baseline with the variables."""
    chart = Chart()
    for (name, curves), colour in zip(added.roc.groupby("model"), (NEUTRAL, ACCENT), strict=True):
        for detected, curve in curves.groupby("class"):
            x, y = curve["false positive rate"], curve["sensitivity"]
            hover = f"{literal(detected)}: %{{y:.0%}} at %{{x:.0%}}"
            chart.add_line(x, y, name, colour, hovertemplate=hover)
    return chart.add_reference([0, 1], [0, 1], "Guessing").finish(*ROC_TITLES, 360, "xy")


def learning_curve_figure(curve: LearningCurve) -> Chart:
    """Draw the held-out error against the number of subjects that were learned from."""
    result = curve.evaluations[1]
    sizes, errors, low, high = curve.table.reset_index().to_numpy().T
    chart = Chart().add_band(sizes, low, high, "95% interval")
    chart.add_line(sizes, errors, "The whole model", mode="lines+markers")
    chart.add_reference(sizes, result.guessing_error, "Guessing").update_yaxes(rangemode="tozero")
    return chart.finish("Training subjects", f"Held-out {result.judged_name}", 360, "y")


def replication_figure(validation: Validation) -> Chart:
    """Draw each listed variable's effect in the second cohort against that in the first."""
    table, chart = validation.paired_effects, Chart()
    for outcome, part in table.groupby("outcome"):
        colour, symbol = OUTCOME_MARKERS.get(outcome, (NEUTRAL, "circle-open"))
        marks = {"marker_symbol": symbol, "customdata": hover_names(part.index)}
        chart.add_points(
            part["effect"], part["cohort_effect"], outcome.capitalize(), colour, **marks
        )
    hover = "%{customdata[1]}: %{x:.3g}, then %{y:.3g}<extra></extra>"
    chart.update_traces(marker_size=9 if len(table) < 100 else 6, hovertemplate=hover)
    ends = [min(table["effect"].min(), 0), max(table["effect"].max(), 0)]
    chart.add_reference(ends, ends, "The same effect")
    return chart.finish("Effect in the training data", "Effect in this cohort", 380)
