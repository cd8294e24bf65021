"""Fig. 2: held-out error against the size of the ensemble."""

import plotly.graph_objects as go

from rpcore.figures.style import ACCENT, LINE_COLOURS, add_band, add_error_levels, finish
from rpcore.inspection.ensemble_size import SizeCurves


def ensemble_size_figure(
    curves: dict[str, SizeCurves], majority: float, bayes_risk: float | None
) -> go.Figure:
    figure = go.Figure()
    for (name, curve), colour in zip(curves.items(), LINE_COLOURS, strict=False):
        mean, spread = curve.table.to_numpy().T
        low, high = (mean - 2 * spread).clip(0), mean + 2 * spread
        add_band(figure, curve.sizes, low, high, "± 2 standard deviations", colour)
        figure.data[-1].showlegend = colour == ACCENT
        mode = "lines" if len(mean) > 5 else "lines+markers"
        figure.add_scatter(
            x=curve.sizes, y=mean, name=name, mode=mode, line={"color": colour, "width": 3}
        )
    add_error_levels(figure, [0, max(c.sizes[-1] for c in curves.values())], majority, bayes_risk)
    figure.update_yaxes(tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return finish(figure, "Ensemble size (B1)", "Held-out error")
