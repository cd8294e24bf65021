"""The few marks and the one layout that all figures are made of."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.figures import style
from rpcore.figures.style import ACCENT, NEUTRAL

PERCENT = {"tickformat": ".2~%", "hoverformat": ".1%"}  # whole percents repeat on a short axis
LAYOUT = {
    "margin": {"l": 10, "r": 10, "t": 50, "b": 10},
    "font_size": 14,
    "modebar_orientation": "v",
    "hoverlabel_namelength": -1,
    "barmode": "overlay",
    "legend": {"y": 1, "yanchor": "top", "traceorder": "normal", "tracegroupgap": 0},
}
AXIS = {"automargin": True, "exponentformat": "power", "minexponent": 5}  # not "20µ" or "2×10⁴"
LEGEND_ABOVE = {"orientation": "h", "yref": "container", "x": 0}
LEGEND_BESIDE = {"orientation": "v", "xref": "container", "x": 1, "xanchor": "right"}
SIGNS_IN_A_ROW, SIGNS_OF_A_SYMBOL = 75, 8  # of a legend above the plot
BAYES_RISK = "Lowest possible (Bayes risk)"


def whiskers(middle: Any, low: Any, high: Any) -> dict[str, Any]:
    """Return error bars for intervals that need not be symmetric."""
    return {"array": high - middle, "arrayminus": middle - low, "thickness": 1.5, "width": 0}


class Chart(go.Figure):
    """A Plotly figure with the project's marks. Their further keywords go to Plotly's trace.

    Add marks, and end with `finish`. Marks of one name share an entry in the legend, and a mark
    without a name has none.
    """

    def add_line(self, x: Any, y: Any, name: Any, colour: str = ACCENT, **trace: Any) -> Self:
        defaults = {"mode": "lines", "line_color": colour, "line_width": 3}
        return self.add_scatter(x=x, y=y, name=name, **defaults | trace)

    def add_points(self, x: Any, y: Any, name: Any, colour: str = ACCENT, **trace: Any) -> Self:
        defaults = {"mode": "markers", "marker_color": colour, "marker_size": 10}
        return self.add_scatter(x=x, y=y, name=name, cliponaxis=False, **defaults | trace)

    def add_diamond(self, x: Any, y: Any, name: str, colour: str = ACCENT, **trace: Any) -> Self:
        """Mark a point that matters more than the rest, such as the chosen setting."""
        return self.add_points(x, y, name, colour, marker_symbol="diamond", marker_size=13, **trace)

    def add_reference(self, x: Any, y: Any, name: str, dash: str = "dash", **cell: int) -> Self:
        """Draw a grey line. Its name goes in the legend, where it can cover nothing."""
        x, y = np.broadcast_arrays(x, y)
        line = {"line_dash": dash, "line_width": 2, "hoverinfo": "name"}
        return self.add_line(x, y, name, NEUTRAL, **line, **cell)

    def add_band(self, x: Any, low: Any, high: Any, name: str, colour: str = ACCENT) -> Self:
        area = {"fill": "toself", "fillcolor": style.translucent(colour, 0.2), "hoverinfo": "skip"}
        return self.add_line(np.r_[x, x[::-1]], np.r_[high, low[::-1]], name, mode="none", **area)

    def add_class(self, x: Any, y: Any, position: int, name: object, **trace: Any) -> Self:
        """Draw samples in the colour and marker of the class at this position."""
        defaults = {"marker_symbol": style.class_marker(position), "marker_size": 6}
        trace = defaults | {"legendgroup": str(position), "opacity": 0.85} | trace
        return self.add_points(x, y, name, style.class_colour(position), **trace)

    def add_rows(
        self,
        values: pd.Series,
        is_marked: Any,
        legend: tuple[str, str],
        ranking: pd.DataFrame | None = None,
        interval: pd.DataFrame | None = None,
        colour: str = ACCENT,
        **cell: int,
    ) -> Self:
        """Draw a bar for each value, from the top down, or a point if it has an `interval`.

        Args:
            is_marked: which rows get the colour and the first name in `legend`. The rest are grey.
            ranking: from `rank_variables`, for the full names that hovering shows.
            interval: the low and the high ends, as two columns.
        """
        is_marked = np.asarray(is_marked)
        for rows, name, fill in (is_marked, legend[0], colour), (~is_marked, legend[1], NEUTRAL):
            x, y = values[rows].tolist(), np.flatnonzero(rows).tolist()
            trace = cell | {
                "customdata": style.hover_names(values.index[rows], ranking),
                "hovertemplate": "%{customdata[1]}: %{x}<extra></extra>",
            }
            if interval is None:
                bars = {"orientation": "h", "width": 0.7, "marker_color": fill}
                self.add_bar(x=x, y=y, name=name, **bars, **trace)
            else:
                ends = whiskers(values[rows], *interval[rows].to_numpy().T)
                symbol = "circle-open" if fill == NEUTRAL else "circle"
                self.add_points(x, y, name, fill, marker_symbol=symbol, error_x=ends, **trace)
        return self.update_xaxes(hoverformat=".3g", rangemode="tozero", **cell)

    def name_rows(self, names: Collection[object], longest: int = 36) -> Self:
        """Name the rows of `add_rows`."""
        return self.update_yaxes(style.name_axis(names, longest), range=[len(names) - 0.4, -0.6])

    def finish(
        self,
        x_title: str | None = None,
        y_title: str | None = None,
        height: int = 420,
        percent: str = "",
        legend_rows: float = 3,
        **layout: Any,
    ) -> Self:
        """Apply the shared layout, and then any other `layout`.

        Args:
            x_title, y_title: for the first panel.
            percent: the axes that show shares: "x", "y" or "xy".
            legend_rows: a legend that would need more rows above the plot goes beside it.
        """
        entries: dict[str, str] = {}
        for trace in self.data:
            trace.legendgroup = trace.legendgroup or trace.name
            trace.showlegend = bool(trace.name) and trace.legendgroup not in entries
            if trace.showlegend:
                entries[trace.legendgroup] = trace.name
        length = sum(len(name) + SIGNS_OF_A_SYMBOL for name in entries.values())
        self.update_layout(LAYOUT, showlegend=bool(entries))
        if length > SIGNS_IN_A_ROW * legend_rows:
            self.update_layout(legend=LEGEND_BESIDE, legend_font_size=12, margin_t=25)
        else:
            self.update_layout(legend=LEGEND_ABOVE)
        for side, title in ("x", x_title), ("y", y_title):
            for axis in self.select_xaxes() if side == "x" else self.select_yaxes():
                axis.update(AXIS | (PERCENT if side in percent else {}))
            if title:
                self.layout[f"{side}axis"].title.text = title
        return style.with_height(self.update_layout(layout), height)
