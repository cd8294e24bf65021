"""One look for every figure: colour-blind safe, and legible on light and dark pages."""

import html
from collections.abc import Collection
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rpcore.figures.names import told_apart

# Okabe and Ito's colours (the blue lightened for dark pages), then some of Paul Tol's.
PALETTE = (
    "#1F7FC2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#999933",
    "#AA4499",
    "#44AA99",
    "#B5835A",
    "#CC6677",
    "#88CCEE",
    "#DDCC77",
)
MARKERS = (
    "circle",
    "triangle-up",
    "square",
    "diamond",
    "cross",
    "triangle-down",
    "star",
    "x",
    "hexagon",
)
NEUTRAL = "#8A8F98"
ACCENT = "#8062D6"
"""For what is not a class: a curve, a bar, the chosen setting."""

DARK_TEXT = "#222222"  # on a pale colour, whatever the theme
LINE_COLOURS = (ACCENT, "#D55E00", "#009E73", "#56B4E9")

PERCENT = ".2~%"  # for ticks: whole percents would repeat on a short axis
LEGEND_ROW, AROUND_PLOT = 20, 100  # pixels
PRINT_WIDTH = 680  # pixels: 180 mm, the width of a journal's page


def figure_config(name: str, figure: go.Figure) -> dict[str, Any]:
    """Plotly's settings: no upload button, and a download as SVG at print size under `name`."""
    image = {
        "format": "svg",
        "filename": name,
        "width": PRINT_WIDTH,
        "height": figure.layout.height,
    }
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": image,
    }


def literal(text: object, longest: int | None = None) -> str:
    """Text that Plotly shows as it is, with no tags and no formulas."""
    text = str(text)
    if longest and len(text) > longest:
        text = text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def class_title(name: object) -> str:
    """For a legend. A word speaks for itself, and a number or a letter does not."""
    text = literal(name, 30)
    return text if sum(map(str.isalpha, str(name))) > 1 else f"Class {text}"


def class_colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def class_marker(position: int) -> str:
    return MARKERS[position % len(MARKERS)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def pale(colour: str, strength: float) -> str:
    """Mixed with white. Without a GPU, Chromium may paint a translucent heat map many times."""
    mixed = (round(255 + strength * (value - 255)) for value in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"


def add_level(
    figure: go.Figure, name: str, x: list[float], y: list[float], dash: str = "dash", **cell: int
) -> None:
    """A reference line. Its name goes in the legend, where it can cover nothing."""
    is_new = all(trace.name != name for trace in figure.data)
    line = {"color": NEUTRAL, "dash": dash, "width": 2}
    trace = go.Scatter(x=x, y=y, name=name, mode="lines", line=line, hoverinfo="name")
    figure.add_trace(trace.update(legendgroup=name, showlegend=is_new), **cell)


def _legend_entries(figure: go.Figure) -> list[str]:
    return [trace.name for trace in figure.data if trace.name and trace.showlegend is not False]


def with_height(figure: go.Figure, height: int) -> go.Figure:
    """So high, or as high as a legend at the side needs to show all its entries."""
    if figure.layout.legend.orientation == "v" and figure.layout.showlegend is not False:
        height = max(height, LEGEND_ROW * len(_legend_entries(figure)) + AROUND_PLOT)
    return figure.update_layout(height=height)


def finish(
    figure: go.Figure,
    x_title: str | None = None,
    y_title: str | None = None,
    height: int = 420,
    legend_rows: float = 3,
) -> go.Figure:
    """Apply the shared layout. Axis titles go on the first panel, and a long legend at the side."""
    figure.update_layout(
        margin={"l": 10, "r": 10, "t": 50, "b": 10},
        font_size=14,
        modebar_orientation="v",
        legend={"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0},
        hoverlabel_namelength=-1,
    )
    if sum(len(entry) + 8 for entry in _legend_entries(figure)) > 75 * legend_rows:
        side = {
            "orientation": "v",
            "yref": "paper",
            "xref": "container",
            "x": 1,
            "xanchor": "right",
        }
        figure.update_layout(legend=side | {"font_size": 12, "tracegroupgap": 0}, margin_t=25)
    axes = {"automargin": True, "exponentformat": "power"}  # not "20µ"
    figure.update_xaxes(**axes).update_yaxes(**axes)
    if x_title:
        figure.update_layout(xaxis_title=x_title)
    if y_title:
        figure.update_layout(yaxis_title=y_title)
    return with_height(figure, height)


def add_title(figure: go.Figure, text: object) -> go.Figure:
    """A name above a figure that has no legend."""
    title = {"text": literal(text, 40), "font": {"size": 15}, "x": 0.5, "xanchor": "center"}
    return figure.update_layout(title=title)


def class_points(
    x: Any, y: Any, samples: Any, position: int, name: object, hollow: bool = False
) -> go.Scatter:
    """One class's points. Hollow ones are held out."""
    symbol = class_marker(position) + "-open" * hollow
    label = class_title(name) + ", held out" * hollow
    return go.Scatter(
        x=np.asarray(x),
        y=np.asarray(y),
        mode="markers",
        marker={
            "color": class_colour(position),
            "symbol": symbol,
            "opacity": 0.75 if hollow else 0.9,
        },
        name=label,
        legendgroup=str(position),
        customdata=[literal(sample) for sample in samples],
        hovertemplate="Sample %{customdata}",
    )


def name_axis(names: Collection[object], longest: int = 36) -> dict[str, Any]:
    """Ticks 0, 1, … with these names. A category axis would merge or misread some."""
    ticks = [literal(name, longest) for name in told_apart(names, longest)]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": ticks,
        "showgrid": False,
        "zeroline": False,
    }


def add_band(
    figure: go.Figure, x: Any, low: Any, high: Any, name: str, colour: str = ACCENT
) -> None:
    figure.add_scatter(
        x=np.r_[x, x[::-1]],
        y=np.r_[high, low[::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.2),
        name=name,
        hoverinfo="skip",
    )


def add_error_levels(
    figure: go.Figure, x: list[float], majority: float, bayes_risk: float | None
) -> None:
    add_level(figure, "Always the largest class", x, [majority] * 2)
    if bayes_risk is not None:
        add_level(figure, "Lowest possible (Bayes risk)", x, [bayes_risk] * 2, "dot")


def whiskers(middle: Any, low: Any, high: Any) -> dict[str, Any]:
    """Error bars for intervals that need not be symmetric."""
    return {"array": high - middle, "arrayminus": middle - low, "thickness": 1.5, "width": 0}
