"""What projections keep of the data: the winners' consensus, and the distances between samples."""

import numpy as np
import pandas as pd

from rpcore.figures.chart import Chart
from rpcore.figures.planes import add_samples
from rpcore.figures.style import ACCENT, BARE, SECOND, literal
from rpcore.inspection.consensus import ConsensusMap
from rpcore.inspection.distances import Distortion
from rpcore.inspection.planes import plot_range

SHORTEST_ARROW = 0.4  # of the longest; the rest would be a knot of names in the middle
LABEL_ROOM = 0.13  # of the map's half height


def _add_arrows(chart: Chart, arrows: pd.DataFrame, across: float, up: float) -> None:
    """Draw arrows from the middle. Their names step aside where they would cover each other."""
    lengths = np.hypot(arrows["x"], arrows["y"])
    count = max(np.sum(lengths >= SHORTEST_ARROW * lengths.max()), 2)
    tips = (0.8 * arrows.set_index("column") / lengths.max()).iloc[:count]
    arrow = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 2}
    label = {"showarrow": False, "bgcolor": ACCENT, "font": {"color": "white", "size": 13}}
    taken: list[tuple[float, float]] = []
    for name, x, y in tips.itertuples():
        chart.add_annotation(arrow, x=x * across, y=y * up, text="", arrowcolor=ACCENT)
        while any(abs(y - v) < LABEL_ROOM and abs(x - u) < 0.5 for u, v in taken):
            y += np.copysign(LABEL_ROOM / 2, y)
        taken.append((x, y))
        place = {"x": x * across, "y": y * up, "xanchor": "left" if x >= 0 else "right"}
        chart.add_annotation(label | place, text=literal(name, 24), hovertext=literal(name))


def consensus_figure(
    consensus: ConsensusMap, votes: pd.DataFrame | None = None, height: int = 420
) -> Chart:
    """Draw the held-out samples in the winners' plane, with arrows for its leading variables.

    Args:
        votes: an `Evaluation`'s, to show on hovering.

    Example:
        >>> consensus_figure(analysis.views.consensus(), analysis.evaluate().votes).show()
    """
    chart, points = Chart(), consensus.points
    x, y = (np.abs(plot_range(points[side].to_numpy())).max() for side in "xy")
    points = points.assign(x=points["x"].clip(-x, x), y=points["y"].clip(-y, y))
    size = 7 if len(points) > 150 else 10
    add_samples(chart, points, consensus.evaluation.classes, votes, marker_size=size)
    _add_arrows(chart, consensus.arrows, x, y)
    chart.update_xaxes(BARE, range=[-x, x]).update_yaxes(BARE, range=[-y, y])
    titles = "First consensus direction", "Second consensus direction"
    return chart.finish(*titles, height, legend_rows=1, margin_t=36)


def eigenvalues_figure(consensus: ConsensusMap, height: int = 420) -> Chart:
    """Draw how strongly the winners agree on each direction, beside unselected projections."""
    values = consensus.eigenvalues
    chart = Chart().add_bar(
        x=values.index, y=values["winners"], name="Winners", marker_color=ACCENT
    )
    chart.add_reference(values.index, values["without selection"], "Unselected")
    chart.update_xaxes(dtick=1, tickangle=0).update_yaxes(hoverformat=".3f")
    return chart.finish("Direction", "Agreement (eigenvalue)", height, margin_t=36)


def distortion_figure(distortion: Distortion, height: int = 420) -> Chart:
    """Draw how much distances change against d, beside Johnson and Lindenstrauss's bound."""
    table, chart = distortion.table.rename(columns=str.capitalize), Chart()
    for name, colour in ("Worst pair", ACCENT), ("Typical pair", SECOND):
        chart.add_line(table.index, table[name], name, colour, mode="lines+markers")
    chart.add_reference(table.index, table.iloc[:, 2], distortion.table.columns[2])
    chart.update_xaxes(type="log", tickvals=table.index)
    # The range is fixed, so that curves that do not move are seen not to.
    chart.update_yaxes(type="log", tickvals=[0.03, 0.1, 0.3, 1, 3, 10], range=[-1.8, 1.25])
    chart.update_yaxes(tickformat=".0%")
    return chart.finish("Projected dimension (d)", "Change in squared distance", height)
