"""The three kinds of figure that the lessons are told with: bars, panels of curves, and planes."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.figures import style
from rpcore.figures.chart import BAYES_RISK, Chart
from rpcore.figures.planes import projections_figure
from rpcore.figures.style import ACCENT, NEUTRAL, SECOND
from rpcore.inspection.gallery import BlockView, points_table
from rpcore.inspection.measure import TIE

MOST_TICKS = 8
LINES = (ACCENT, "circle"), (SECOND, "square"), (style.THIRD, "diamond"), ("#56B4E9", "circle")


class Exhibit(NamedTuple):
    """What a lesson shows: a figure, the numbers in it, and perhaps an animation."""

    figure: Chart
    table: pd.DataFrame
    animation: Chart | None = None


def lesson_figure(exhibit: Exhibit, height: int = 400) -> Chart:
    """Return a copy of a lesson's figure, with text that can be read from the back of a room.

    Example:
        >>> lesson_figure(rpcore.lessons.LESSONS[3].run(0, 1, "qda").exhibit).show()
    """
    chart = Chart(exhibit.figure).update_layout(height=height, legend_font_size=14)
    return chart.update_xaxes(tickfont_size=15).update_yaxes(tickfont_size=15)


def bars(table: pd.DataFrame, guessing: float, bayes_risk: float | None) -> Exhibit:
    """Draw each method's "held-out error" as a bar, with a diamond at any "published" one.

    The bars that tie for the lowest stand out. The numbers go below, where no line crosses them.
    """
    errors, places = table["held-out error"], np.arange(len(table))
    colours = np.where(errors < errors.min() + TIE, ACCENT, style.translucent(NEUTRAL, 0.6))
    chart = Chart().add_bar(x=places, y=errors, marker_color=colours, width=0.6, hoverinfo="y")
    chart.add_reference([-0.5, len(table) - 0.5], guessing, "Always the largest class")
    chart.add_reference([-0.5, len(table) - 0.5], bayes_risk, BAYES_RISK, "dot")
    ticks = errors.map("<b>{:.1%}</b><br>".format) + table.index
    if "published" in table:
        chart.add_diamond(places, table["published"], "Published", SECOND)
        published = table["published"].dropna().map("<br>(paper: {:.1%})".format)
        ticks += published.reindex(table.index, fill_value="")
    chart.update_xaxes(tickvals=places, ticktext=ticks, tickangle=0, zeroline=False)
    chart.finish(None, "Error on 5,000 fresh points", percent="y", margin_t=36)
    return Exhibit(chart, table.rename_axis("method"))


def panels(
    tables: Mapping[str, pd.DataFrame],
    y_title: str,
    kind: str = "log",
    references: Collection[str] = (),
    is_one_scale: bool = True,
    uprights: Mapping[str, Sequence[float]] | None = None,
) -> Exhibit:
    """Draw tables of shares side by side. Each index runs across, and each column is a curve.

    Args:
        tables: by title.
        kind: "log" or "linear" for curves on such an axis, or "points".
        references: the columns that are drawn as grey lines.
        uprights: up to two named upright lines, each with its place in every panel.
    """
    options = {"shared_yaxes": is_one_scale, "horizontal_spacing": 0.05 if is_one_scale else 0.09}
    chart = Chart().set_subplots(1, len(tables), subplot_titles=list(tables), **options)
    whole = pd.concat(tables, names=["panel"])
    curves = [name for name in whole if name not in references]
    for col, table in enumerate(tables.values(), 1):
        x, cell = table.index.tolist(), {"row": 1, "col": col}
        for name, y in table.items():
            if name in references:
                chart.add_reference(x, y, name, row=1, col=col)
            elif kind == "points":
                chart.add_points(x, y, name, marker_size=5, opacity=0.5, **cell)
            else:
                colour, symbol = LINES[curves.index(name)]
                mode = "lines+markers" if kind == "log" else "lines"
                marker = {"symbol": symbol, "size": 8}
                chart.add_line(x, y, name, colour, mode=mode, marker=marker, **cell)
        for (name, places), dash in zip((uprights or {}).items(), ("solid", "dot"), strict=False):
            chart.add_reference(places[col - 1], [0, whole.max(axis=None)], name, dash, **cell)
        chart.update_xaxes(title=table.index.name, **cell)
        if col > 1:
            chart.update_yaxes(rangemode="tozero", **cell)
        if kind == "log":
            round_numbers = [v for v in x if str(v).rstrip("0") in ("1", "2", "5")]
            ticks = x if len(x) <= MOST_TICKS else round_numbers
            chart.update_xaxes(type="log", tickvals=ticks, **cell)
    return Exhibit(chart.finish(None, y_title, percent="y", margin_t=60), whole)


def planes(blocks: Sequence[BlockView], classes: np.ndarray) -> Exhibit:
    """Draw these blocks as in Fig. 1, with a table of their points."""
    return Exhibit(projections_figure(blocks, classes), points_table(blocks, classes))
