"""Fig. 2, and the map over B1 and B2."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rpcore.figures.style import (
    ACCENT,
    DARK_TEXT,
    LINE_COLOURS,
    NEUTRAL,
    PERCENT,
    add_band,
    add_level,
    finish,
    pale,
)
from rpcore.inspection.ensemble_size import SizeCurves
from rpcore.inspection.size_map import STEPS, SizeMap

NEARBY = 0.3  # a reference level is drawn if it stretches the axis by no more than this share


def size_axis(sizes: np.ndarray) -> dict[str, object]:
    """Logarithmic, since most happens among the first few voters."""
    ticks = [step for step in STEPS if 1.3 * step < sizes[-1]]
    return {"type": "log", "tickvals": [*ticks, int(sizes[-1])], "title": "Ensemble size (B1)"}


def ensemble_size_figure(
    curves: SizeCurves, bayes_risk: float | None = None, height: int = 420
) -> go.Figure:
    """Held-out error against B1, for independent ensembles and for the analysis's own.

    Example:
        >>> ensemble_size_figure(analysis.views.size_curves(), data.bayes_risk).show()
    """
    figure, sizes = go.Figure(), curves.sizes
    mean, spread, own = curves.table.to_numpy().T
    low, high = (mean - 2 * spread).clip(0), mean + 2 * spread
    add_band(figure, sizes, low, high, "± 2 standard deviations")
    mode, name = "lines" if len(mean) > 3 else "lines+markers", f"Mean of {len(curves.errors)}"
    figure.add_scatter(x=sizes, y=mean, name=name, mode=mode, line={"color": ACCENT, "width": 4})
    figure.add_scatter(
        x=sizes,
        y=own,
        name=f"The headline: {own[-1]:.1%}",
        mode="lines+markers",
        line={"color": LINE_COLOURS[1], "width": 2},
        marker={"size": [0] * (len(own) - 1) + [12], "symbol": "diamond", "opacity": 1},
    )
    if bayes_risk is not None and curves.measure == "error":  # it bounds no balanced error
        name = f"Lowest possible: {bayes_risk:.1%}"
        is_near = low.min() - bayes_risk <= NEARBY * (high.max() - low.min())
        ends = [1, sizes[-1]]
        add_level(figure, name, ends, [bayes_risk if is_near else np.nan] * 2, "dot")
    figure.update_xaxes(**size_axis(sizes)).update_yaxes(tickformat=PERCENT, hoverformat=".1%")
    return finish(figure, None, f"Held-out {curves.measure}", height).update_layout(
        legend_traceorder="normal"
    )


def size_map_figure(found: SizeMap, height: int = 420) -> go.Figure:
    """Three grids over B1 and B2, with a frame around the analysis's own sizes.

    Example:
        >>> size_map_figure(analysis.views.size_map()).show()
    """
    titles = (
        f"Held-out {found.measure} (%)",
        "Predictions that a seed changes (%)",
        "Its own estimate (%)",
    )
    figure = make_subplots(1, 3, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.02)
    held_out, changed, estimate = found.table.columns[:3]
    errors = found.table[[held_out, estimate]].to_numpy()
    for column, measure in enumerate([held_out, changed, estimate], 1):
        grid = 100 * found.table[measure].unstack()
        is_error = measure != changed
        colour = ACCENT if is_error else LINE_COLOURS[1]
        scale = (
            {"zmin": 100 * errors.min(), "zmax": 100 * errors.max()} if is_error else {"zmin": 0}
        )
        cells = go.Heatmap(
            z=grid.to_numpy(),
            x=grid.columns.astype(str),
            y=grid.index.astype(str),
            colorscale=[[0, pale(colour, 0.04)], [1, pale(colour, 0.6)]],
            texttemplate="%{z:.1f}",
            textfont={"size": 14, "color": DARK_TEXT},
            showscale=False,
            xgap=2,
            ygap=2,
            hovertemplate="B1 = %{x}, B2 = %{y}: %{z:.1f}%<extra></extra>",
        )
        figure.add_trace(cells.update(scale), 1, column)
        y, x = grid.index.get_loc(found.current[0]), grid.columns.get_loc(found.current[1])
        frame = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        figure.add_shape(frame, line={"color": NEUTRAL, "width": 3}, row=1, col=column)
    rows, columns = grid.shape
    common = {"type": "category", "showgrid": False}
    figure.update_xaxes(title="Ensemble size (B1)", range=[-0.55, columns - 0.45], **common)
    figure.update_yaxes(range=[-0.55, rows - 0.45], **common).update_annotations(font_size=14)
    return finish(figure, None, "Candidates per block (B2)", height).update_layout(margin_t=30)
