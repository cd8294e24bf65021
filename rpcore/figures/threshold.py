"""Fig. 3: error against the threshold, and the votes that lie behind it."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    PERCENT,
    add_level,
    class_colour,
    class_title,
    finish,
    literal,
)
from rpcore.inspection.threshold_curves import ThresholdCurves

PATTERNS = "", "/", ".", "x", "-", "\\", "|", "+"


def threshold_figure(curves: ThresholdCurves, tried: float) -> go.Figure:
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[3, 2], vertical_spacing=0.04)
    table, top = curves.table, [0, float(curves.table.max().max())]
    training, held_out = table.columns
    # The thin line is last, since the two may coincide.
    for column, colour, width in (held_out, ACCENT, 4), (training, LINE_COLOURS[2], 1.5):
        line = {"color": colour, "width": width}
        figure.add_scatter(x=table.index, y=table[column], name=column.capitalize(), line=line)
    add_level(figure, "Chosen threshold (α)", [curves.chosen] * 2, top, "solid")
    add_level(figure, "½", [0.5] * 2, top, "dot")
    figure.update_yaxes(tickformat=PERCENT, hoverformat=".1%", rangemode="tozero", row=1)
    marker = {"color": LINE_COLOURS[1], "size": 13, "symbol": "diamond"}
    name, (error, _) = (
        "As chosen" if tried == curves.chosen else "Your threshold",
        curves.outcome(tried),
    )
    figure.add_scatter(x=[tried], y=[error], name=name, mode="markers", marker=marker)
    classes, edges = curves.evaluation.classes, np.linspace(0, 1, 41)
    for r, name in enumerate(classes):
        shares = curves.held_out.share[curves.held_out.truth == r]
        heights = np.histogram(shares, edges)[0] / max(len(shares), 1)
        marker = {
            "color": class_colour(r),
            "opacity": 0.6,
            "pattern": {"shape": PATTERNS[r % len(PATTERNS)], "fillmode": "overlay"},
        }
        bars = go.Bar(x=edges[1:] - edges[1] / 2, y=heights, name=class_title(name), marker=marker)
        figure.add_trace(bars, 2, 1)
    figure.add_vline(curves.chosen, line_color=NEUTRAL, row=2, col=1)
    focus = literal(classes[curves.focus], 30)
    figure.update_xaxes(title=f"Threshold on the vote share of class {focus}", range=[0, 1], row=2)
    figure.update_yaxes(title="Share of the class", tickformat=PERCENT, row=2)
    measure = curves.evaluation.judged_name.capitalize()
    return finish(figure, None, measure, 440).update_layout(barmode="overlay", bargap=0)
