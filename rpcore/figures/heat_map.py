"""The leading variables in every sample."""

import numpy as np
import pandas as pd

from rpcore.data.dataset import Dataset
from rpcore.data.kinds import column_means, evenly
from rpcore.figures import style
from rpcore.figures.chart import Chart
from rpcore.figures.style import NEUTRAL, full_names, literal, name_axis
from rpcore.figures.variables import SHOWN, drawn_values, is_drawn_as_category
from rpcore.preparation.encoding import pooled_levels

MOST_COLUMNS_DRAWN = 300
MOST_NAMED_BATCHES = 6


def _add_strip(chart: Chart, title: str, groups: np.ndarray, shown: np.ndarray, row: int) -> None:
    """Draw each sample's group above the map: its class in row 0, or its batch in greys.

    The groups are those of all samples, so that a class that is not `shown` keeps its colour.
    """
    codes, names = pd.factorize(groups, sort=row == 0, use_na_sentinel=False)
    for r, name in enumerate(names):
        colour, label = style.class_colour(r), style.class_title(name)
        if row:
            colour = style.pale("#323232", 1 - 0.85 * r / max(len(names) - 1, 1))
            label = f"{literal(title, 20)} {literal(name, 30)}"
        is_listed = row == 0 or len(names) <= MOST_NAMED_BATCHES
        x, marker = np.flatnonzero(codes[shown] == r), {"color": colour, "line_width": 0}
        cells = {"y": [0.85] * len(x), "base": row, "width": 1, "yaxis": "y2", "marker": marker}
        cells |= {"hovertemplate": f"{label}<extra></extra>", "legendgroup": f"{row} {r}"}
        chart.add_bar(x=x, name=label if is_listed else None, **cells)


def heat_map_figure(dataset: Dataset, table: pd.DataFrame, batch: str | None = None) -> Chart:
    """Draw the leading variables of `table` in each sample, in standard deviations from the mean.

    Those that pass are drawn or, if none does, those at the top. A missing or undetected value is
    grey. A category is coloured by the share of one class at the sample's level.

    Args:
        dataset: the data that `table` was computed from.
        table: from `rank_variables`.
        batch: a column of `dataset.samples`, to draw as a strip beside that of the classes.
    """
    leaders = (table[table["selected"]] if table["selected"].any() else table).iloc[:SHOWN]
    variables = leaders.sort_values("higher_in", kind="stable").index
    strips = [("Class", np.asarray(dataset.y))]
    strips += [(batch, dataset.samples[batch].to_numpy())] if batch is not None else []
    keys = [pd.factorize(groups, sort=row == 0)[0] for row, (_, groups) in enumerate(strips)]
    rows = np.lexsort(keys[::-1])[evenly(len(dataset.y), MOST_COLUMNS_DRAWN)]
    Z, classes = drawn_values(dataset, variables, table).copy(), dataset.y.astype(str)
    named = (table.attrs.get("contrast") or np.unique(classes)[-1:])[0]
    x_title = "Samples, by class"
    for j in np.flatnonzero([is_drawn_as_category(dataset, name, table) for name in variables]):
        Z[:, j] = pd.Series(classes == named).groupby(pooled_levels(Z[:, j])).transform("mean")
        x_title = f"Samples, by class (a category is red where '{literal(named, 20)}' is common)"
    Z -= column_means(Z)
    Z /= np.sqrt(column_means(Z**2)) + 1e-300
    names, samples = full_names(variables, table), dataset.X.index[rows]
    texts = [[f"{literal(name, 100)}<br>Sample {literal(s)}" for s in samples] for name in names]
    chart = Chart().add_heatmap(z=Z[rows].T.round(2), zmin=-2.5, zmax=2.5, colorscale="RdBu_r")
    chart.update_traces(text=texts, hovertemplate="%{text}: %{z}<extra></extra>", hoverongaps=False)
    chart.data[0].colorbar = {"title": "SDs from<br>the mean", "thickness": 12}
    for row, (title, groups) in enumerate(strips):
        _add_strip(chart, title, groups, rows, row)
    if np.isnan(Z[rows]).any():  # left blank, a missing value would look like one at the mean
        x_title += f" (grey: {'not detected' if table.attrs.get('is_log2') else 'missing'})"
        frame = {"xref": "x domain", "yref": "y domain", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
        chart.add_shape(frame, fillcolor=NEUTRAL, opacity=0.6, line_width=0, layer="below")
    n_lines = max(len(variables), 8) + len(strips) + 0.3
    edge = 1 - len(strips) / n_lines
    titles = name_axis([title for title, _ in strips]) | {"tickvals": [0.4, 1.4][: len(strips)]}
    chart.update_layout(
        xaxis={"showticklabels": False, "range": [-0.5, len(rows) - 0.5], "showgrid": False},
        yaxis=name_axis(names) | {"domain": [0, edge - 0.3 / n_lines], "autorange": "reversed"},
        yaxis2=titles | {"domain": [edge, 1]},
    )
    return chart.finish(x_title, None, int(100 + 16 * n_lines))
