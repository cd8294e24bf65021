"""The plane on which the winners agree, and how strongly they agree on each direction."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.figures.projections import BARE, sample_traces
from rpcore.figures.style import ACCENT, NEUTRAL, finish, literal
from rpcore.inspection.consensus import ConsensusMap
from rpcore.inspection.gallery import plot_range

SHORTEST_ARROW = 0.4  # of the longest; the rest would be a knot of names in the middle
LABEL_ROOM = 0.13  # of the map's half height


def _arrows(arrows: pd.DataFrame, reach: np.ndarray) -> list[dict[str, object]]:
    """Arrows from the middle. Their names step aside where they would cover each other."""
    lengths = np.hypot(arrows["x"], arrows["y"])
    count = max(np.sum(lengths >= SHORTEST_ARROW * lengths.max()), 2)
    tips = (0.8 * arrows.set_index("column") / lengths.max()).iloc[:count]
    drawn: list[dict[str, object]] = []
    taken: list[tuple[float, float]] = []
    for name, x, y in tips.itertuples():
        level = y
        while any(abs(level - v) < LABEL_ROOM and abs(x - u) < 0.5 for u, v in taken):
            level += np.copysign(LABEL_ROOM / 2, y)
        taken.append((x, level))
        arrow = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 2}
        drawn.append(
            {"x": x * reach[0], "y": y * reach[1], "arrowcolor": ACCENT, "text": ""} | arrow
        )
        label = {"text": literal(name, 24), "hovertext": literal(name), "showarrow": False}
        look = {"bgcolor": ACCENT, "font": {"color": "white", "size": 12}}
        anchor = "left" if x >= 0 else "right"
        drawn.append({"x": x * reach[0], "y": level * reach[1], "xanchor": anchor} | label | look)
    return drawn


def consensus_figure(
    consensus: ConsensusMap, votes: pd.DataFrame | None = None, height: int = 420
) -> go.Figure:
    """Held-out samples in the winners' plane, with arrows for its leading variables.

    Args:
        votes: an `Evaluation`'s, to show on hovering.

    Example:
        >>> consensus_figure(analysis.views.consensus(), analysis.evaluate().votes).show()
    """
    points = consensus.points
    x, y = reach = np.array([np.abs(plot_range(points[side].to_numpy())).max() for side in "xy"])
    points = points.assign(x=points["x"].clip(-x, x), y=points["y"].clip(-y, y))
    traces = sample_traces(points, consensus.classes, votes, 7 if len(points) > 150 else 10)
    figure = go.Figure(traces, {"annotations": _arrows(consensus.arrows, reach)})
    figure.update_xaxes(range=[-x, x], **BARE).update_yaxes(range=[-y, y], **BARE)
    titles = "First consensus direction", "Second consensus direction"
    return finish(figure, *titles, height, 1).update_layout(margin_t=36)


def eigenvalues_figure(consensus: ConsensusMap, height: int = 420) -> go.Figure:
    """How strongly the winners agree on each direction, beside unselected projections."""
    values, figure = consensus.eigenvalues, go.Figure()
    figure.add_bar(x=values.index, y=values["winners"], name="Winners", marker_color=ACCENT)
    line = {"color": NEUTRAL, "dash": "dash", "width": 2}
    figure.add_scatter(
        x=values.index, y=values["without selection"], name="Unselected", line=line, mode="lines"
    )
    figure.update_xaxes(dtick=1, tickangle=0).update_yaxes(hoverformat=".3f")
    return finish(figure, "Direction", "Eigenvalue", height).update_layout(margin_t=36)
