"""The vote: its error against B1 (Fig. 2), over B1 and B2, and against the threshold (Fig. 3)."""

import numpy as np

from rpcore.figures import style
from rpcore.figures.chart import Chart
from rpcore.figures.style import ACCENT, NEUTRAL, SECOND, pale
from rpcore.inspection.ensemble_size import STEPS, SizeCurves, SizeMap
from rpcore.inspection.threshold_curves import ThresholdCurves

NEARBY = 0.3  # the Bayes risk is drawn if it stretches the axis by no more than this share
PATTERNS = "", "/", ".", "x", "-", "\\", "|", "+"


def ensemble_size_figure(curves: SizeCurves, bayes_risk: float | None = None) -> Chart:
    """Draw the held-out error against B1, for independent ensembles and for the analysis's own.

    Example:
        >>> ensemble_size_figure(analysis.views.size_curves(), data.bayes_risk).show()
    """
    sizes, (mean, spread, own) = curves.sizes, curves.table.to_numpy().T
    low, high = (mean - 2 * spread).clip(0), mean + 2 * spread
    chart = Chart().add_band(sizes, low, high, "± 2 standard deviations")
    chart.add_line(sizes, mean, f"Mean of {len(curves.errors)} ensembles", mode="lines+markers")
    name = f"Your model: {own[-1]:.1%}"
    chart.add_line(sizes, own, name, SECOND, line_width=2)
    chart.add_diamond(sizes[-1:], own[-1:], name, SECOND)
    if bayes_risk is not None and curves.measure == "error":  # it bounds no balanced error
        is_near = low.min() - bayes_risk <= NEARBY * (high.max() - low.min())
        name = f"Lowest possible: {bayes_risk:.1%}"
        chart.add_reference([1, sizes[-1]], bayes_risk if is_near else np.nan, name, "dot")
    ticks = [*(step for step in STEPS if 1.3 * step < sizes[-1]), sizes[-1]]
    chart.update_xaxes(type="log", tickvals=ticks)  # most happens among the first few voters
    return chart.finish("Ensemble size (B1)", f"Held-out {curves.measure}", percent="y")


def size_map_figure(found: SizeMap) -> Chart:
    """Draw three grids over B1 and B2, with a frame around the analysis's own sizes.

    Example:
        >>> size_map_figure(analysis.views.size_map()).show()
    """
    held_out, changed, estimate = found.table.columns[:3]
    titles = [f"{column.capitalize()} (%)" for column in (held_out, changed, estimate)]
    chart = Chart().set_subplots(
        1, 3, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.02
    )
    cells = {"texttemplate": "%{z:.1f}", "textfont": {"size": 14, "color": style.DARK_TEXT}}
    cells |= {"hovertemplate": "B1 = %{x}, B2 = %{y}: %{z:.1f}%<extra></extra>"}
    for col, column in enumerate([held_out, changed, estimate], 1):
        grid = 100 * found.table[column].unstack()
        scale = "coloraxis2" if column == changed else "coloraxis"  # the two errors share theirs
        x, y = grid.columns.astype(str), grid.index.astype(str)
        chart.add_heatmap(
            x=x, y=y, z=grid, coloraxis=scale, xgap=2, ygap=2, **cells, row=1, col=col
        )
        y, x = grid.index.get_loc(found.current[0]), grid.columns.get_loc(found.current[1])
        frame = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        chart.add_shape(frame, line={"color": NEUTRAL, "width": 3}, row=1, col=col)
    for scale, colour in ("coloraxis", ACCENT), ("coloraxis2", SECOND):
        colours = [pale(colour, 0.04), pale(colour, 0.6)]
        chart.layout[scale] = {"colorscale": colours, "showscale": False}
    (rows, columns), common = grid.shape, {"type": "category", "showgrid": False}
    chart.update_xaxes(common, title="Ensemble size (B1)", range=[-0.55, columns - 0.45])
    chart.update_yaxes(common, range=[-0.55, rows - 0.45]).update_annotations(font_size=14)
    return chart.finish(None, "Candidates per block (B2)", margin_t=30)


def threshold_figure(curves: ThresholdCurves, tried: float) -> Chart:
    """Draw the error against the threshold, above a histogram of each class's vote shares."""
    chart = Chart().set_subplots(2, 1, shared_xaxes=True, row_heights=[3, 2], vertical_spacing=0.06)
    table, classes = curves.table, curves.evaluation.classes
    training, held_out = table.columns
    # The thin line is last, since the two may coincide.
    for column, colour, width in (held_out, ACCENT, 4), (training, SECOND, 1.5):
        chart.add_line(table.index, table[column], column.capitalize(), colour, line_width=width)
    upright = [0, table.max(axis=None)]
    chart.add_reference(curves.chosen, upright, "Chosen α", "solid")
    chart.add_reference(0.5, upright, "Majority (½)", "dot")
    name = "As chosen" if tried == curves.chosen else "Your threshold"
    chart.add_diamond([tried], [curves.outcome(tried)[0]], name, style.THIRD)
    edges = np.linspace(0, 1, 41)
    for r, name in enumerate(classes):
        shares = curves.held_out.share[curves.held_out.truth == r]
        heights = np.histogram(shares, edges)[0] / max(len(shares), 1)
        pattern = {"shape": PATTERNS[r % len(PATTERNS)], "fillmode": "overlay"}
        marker = {"color": style.class_colour(r), "opacity": 0.6, "pattern": pattern}
        bars = {"name": style.class_title(name), "legendgroup": str(r), "marker": marker}
        chart.add_bar(x=edges[1:] - edges[1] / 2, y=heights, **bars, row=2, col=1)
    chart.add_vline(curves.chosen, line_color=NEUTRAL, row=2, col=1)
    focus = style.literal(classes[curves.focus], 30)
    chart.update_xaxes(title=f"Threshold on the vote share of class {focus}", range=[0, 1], row=2)
    chart.update_yaxes(rangemode="tozero").update_yaxes(title="Share of the class", row=2)
    return chart.finish(None, curves.evaluation.judged_name.capitalize(), 440, "y", bargap=0)
