"""The colours and the text of all figures. They suit colour-blind readers and dark pages."""

import html
from collections.abc import Collection
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from rpcore.figures.names import told_apart

OKABE_ITO = "#1F7FC2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"  # a lighter blue
PAUL_TOL = "#999933", "#AA4499", "#44AA99", "#B5835A", "#CC6677", "#88CCEE", "#DDCC77"
CLASS_COLOURS = *OKABE_ITO, *PAUL_TOL
MARKERS = "circle", "triangle-up", "square", "diamond", "cross", "triangle-down", "star", "x"
# These are for what is not a class: a curve, a bar or the chosen setting.
ACCENT, SECOND, THIRD, NEUTRAL = "#8062D6", "#D55E00", "#009E73", "#8A8F98"
DARK_TEXT = "#222222"  # on a pale colour, whatever the theme

BARE = {"showticklabels": False, "showgrid": False, "zeroline": False, "ticks": ""}
"""The settings of an axis whose units mean nothing."""

LEGEND_ROW, AROUND_PLOT = 20, 100  # pixels
PRINT_WIDTH = 680  # pixels: 180 mm, the width of a journal's page


def class_colour(position: int) -> str:
    return CLASS_COLOURS[position % len(CLASS_COLOURS)]


def class_marker(position: int) -> str:
    return MARKERS[position % len(MARKERS)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def pale(colour: str, strength: float) -> str:
    """Mix a colour with white. Without a GPU, Chromium may paint a translucent heat map wrongly."""
    mixed = (round(255 + strength * (value - 255)) for value in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"


def literal(text: object, longest: int | None = None) -> str:
    """Escape text, so that Plotly finds no tags and no formulas in it."""
    text = str(text)
    if longest and len(text) > longest:
        text = text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def class_title(name: object) -> str:
    """Name a class in a legend. A word speaks for itself, and a number or a letter does not."""
    text = literal(name, 30)
    return text if sum(map(str.isalpha, str(name))) > 1 else f"Class {text}"


def full_names(names: Collection[object], ranking: pd.DataFrame | None) -> list[str]:
    """Follow each variable's name with its full name, if `rank_variables` gave it one."""
    known = {} if ranking is None or "full_name" not in ranking else ranking["full_name"].dropna()
    pairs = ((name, known.get(name, name)) for name in names)
    return [str(name) if full == name else f"{name} {full}".strip() for name, full in pairs]


def hover_names(names: pd.Index, ranking: pd.DataFrame | None = None) -> list[list[Any]]:
    """Pair each name, which a click reports, with the text that hovering shows."""
    texts = full_names(names, ranking)
    return [[name, literal(text, 100)] for name, text in zip(names.tolist(), texts, strict=True)]


def name_axis(names: Collection[object], longest: int = 36) -> dict[str, Any]:
    """Put these names on ticks 0, 1, … A category axis would merge or misread some names."""
    texts = [literal(name, longest) for name in told_apart(names, longest)]
    ticks = {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": texts}
    return ticks | {"showgrid": False, "zeroline": False}


def with_height(figure: go.Figure, height: int) -> go.Figure:
    """Set the height, or more if a legend at the side needs more to show all its entries."""
    if figure.layout.legend.orientation == "v" and figure.layout.showlegend:
        n_entries = sum(trace.showlegend for trace in figure.data)
        height = max(height, LEGEND_ROW * n_entries + AROUND_PLOT)
    return figure.update_layout(height=height)


def figure_config(name: str, figure: go.Figure) -> dict[str, Any]:
    """Return Plotly's settings: no upload button, and a download as SVG at print size."""
    size = {"width": PRINT_WIDTH, "height": figure.layout.height}
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name, **size},
    }
