"""Rankings of the variables, and the variables themselves by class."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.dataset import Dataset
from rpcore.data.resampling import subject_numbers
from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    add_level,
    class_colour,
    class_points,
    finish,
    literal,
    name_axis,
    translucent,
)
from rpcore.inspection.importances import Importances
from rpcore.preparation.kinds import column_means, evenly
from rpcore.preparation.normalising import Normaliser, log2_detected
from rpcore.variables.measurements import zeros_as_gaps

SHOWN = 20
MOST_POINTS = 2000
MOST_SAMPLES, MOST_JOINED, MOST_NAMED_BATCHES = 300, 200, 6
LIKE_UNITS = 30  # the most that intervals differ in width, for effects to share an axis
SKEWED = 10  # a maximum so many times the median calls for a log axis
VERDICTS = "Passes the test", "Does not pass"
OTHER = LINE_COLOURS[1]
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread points evenly


def _names(names: pd.Index, table: pd.DataFrame | None) -> list[list[Any]]:
    """Each variable's name as it is, and as text for hovering, with its full name if it has one."""
    has_full = table is not None and "full_name" in table
    full = table["full_name"][names].fillna("") if has_full else [""] * len(names)
    return [
        [name, literal(name) + f"<br>{literal(more, 80)}" * (more not in ("", name))]
        for name, more in zip(names.tolist(), full, strict=True)
    ]


def _bars(
    values: pd.Series,
    stands_out: np.ndarray,
    legend: tuple[str, str],
    relevant: Collection[str],
    title: str,
    table: pd.DataFrame | None = None,
) -> go.Figure:
    values, figure = values.iloc[:SHOWN], go.Figure()
    places = np.arange(len(values))
    for wanted, name, colour in (True, legend[0], ACCENT), (False, legend[1], NEUTRAL):
        part = stands_out[:SHOWN] == wanted
        figure.add_bar(
            x=values[part].tolist(),
            y=places[part].tolist(),
            orientation="h",
            width=0.75,
            name=name,
            marker_color=colour,
            customdata=_names(values.index[part], table),
            hovertemplate="%{customdata[1]}: %{x:.3g}<extra></extra>",
        )
    is_true = values.index.isin(relevant)
    if is_true.any():
        marker = {"symbol": "star", "size": 12, "color": "#E69F00"}
        figure.add_scatter(
            x=values[is_true],
            y=places[is_true].tolist(),
            mode="markers",
            marker=marker,
            name="Truly relevant",
            hoverinfo="name",
            cliponaxis=False,
        )
    figure.update_yaxes(**name_axis(values.index), range=[len(values) - 0.4, -0.6])
    return finish(figure, title, "Variable", 150 + 17 * max(len(values), 8)).update_layout(
        barmode="overlay", showlegend=True
    )


def importance_figure(
    found: Importances, relevant: Collection[str] = (), passing: Collection[str] = ()
) -> go.Figure:
    """What the selected projections lean on, with the variables `passing` the test marked."""
    marked = found.values.index.isin(passing)
    return _bars(found.values, marked, VERDICTS, relevant, "Importance (untested)")


def ranking_figure(table: pd.DataFrame, relevant: Collection[str] = ()) -> go.Figure:
    """Bars for the leading scores of `rank_variables`, with a star on each `relevant` variable.

    A bar's `customdata` is as in `volcano_figure`.
    """
    leaders = table.iloc[:SHOWN]
    return _bars(
        leaders["score"], leaders["selected"].to_numpy(), VERDICTS, relevant, "Score", table
    )


def _volcano_axis(tested: pd.DataFrame) -> tuple[pd.Series, str]:
    """The effect, or the AUC where the variables' units are too unlike to share an axis."""
    contrast, is_log2 = tested.attrs["contrast"], tested.attrs["is_log2"]
    sides = " against ".join(literal(c, 20) for c in contrast or ["highest class", "the rest"])
    narrow, wide = (tested["effect_high"] - tested["effect_low"]).quantile([0.02, 0.98])
    if is_log2 or wide <= LIKE_UNITS * narrow:
        return tested["effect"], f"{'log2 fold change' if is_log2 else 'Difference'}, {sides}"
    is_turned = tested["higher_in"] == (contrast[1] if contrast else None)
    return tested["auc"].mask(is_turned, 1 - tested["auc"]), f"AUC, {sides}"


def volcano_figure(table: pd.DataFrame) -> go.Figure:
    """Each tested variable's effect against its evidence, from a table of `rank_variables`.

    A point's `customdata` is [the variable's name as it is, the text for hovering]. Of a very long
    table, the leaders and an even sample of the others are drawn.
    """
    tested, figure = table[table["role"] != "untested"], go.Figure()
    others = evenly(max(len(tested) - MOST_POINTS, 0), MOST_POINTS) + MOST_POINTS
    shown = tested.iloc[np.r_[: min(len(tested), MOST_POINTS), others]]
    x, title = _volcano_axis(shown)
    x, y = x.fillna(0.5 * title.startswith("AUC")), shown["score"] / np.log(10)
    passes, is_level = shown["selected"], shown["role"] == "level"
    by_level = "Passes by its level" if (passes & ~is_level).any() else VERDICTS[0]
    for part, name, marker in (
        (~passes, VERDICTS[1], {"color": NEUTRAL, "size": 6, "opacity": 0.5}),
        (passes & is_level, by_level, {"color": ACCENT, "size": 8, "opacity": 0.8}),
        (passes & ~is_level, "Passes otherwise", {"color": OTHER, "size": 9, "symbol": "diamond"}),
    ):
        if part.any():
            figure.add_scatter(
                x=x[part].tolist(),
                y=y[part].tolist(),
                mode="markers",
                name=name,
                marker=marker,
                customdata=_names(shown.index[part], shown),
                hovertemplate="%{customdata[1]}<br>%{x:.3g}<extra></extra>",
            )
    figure.update_yaxes(rangemode="tozero").update_layout(showlegend=True)
    return finish(figure, title, "Evidence (−log10 raw p)", 400)


def _drawn_values(dataset: Dataset, names: Collection[str], table: pd.DataFrame) -> np.ndarray:
    """(samples, names): log2 without the samples' levels where the table's kind says so."""
    kind, values = table.attrs.get("kind", "none"), dataset.X[list(names)].to_numpy(float)
    if kind == "none":
        return zeros_as_gaps(values)
    X = dataset.X.to_numpy(float)
    return log2_detected(values, kind) - Normaliser(kind).fit(X).levels(X)[:, None]


def _on_axis(
    dataset: Dataset, variable: str, table: pd.DataFrame
) -> tuple[np.ndarray, dict[str, Any]]:
    """A variable's values, with NaN for a gap or non-detect, and the axis that suits them."""
    values, kind = _drawn_values(dataset, [variable], table)[:, 0], table.attrs.get("kind", "none")
    title, seen = literal(variable, 34), values[np.isfinite(values)]
    if kind in ("counts", "intensities"):
        values, is_log = 2**values, True
    else:
        is_log = len(seen) > 0 and seen.min() > 0 and seen.max() > SKEWED * np.median(seen)
    title += ", normalised" * (kind != "none")
    return values, {
        "type": "log" if is_log else "linear",
        "title": title,
        "tickformat": ".3~g" if is_log else None,
    }


def _add_points(
    figure: go.Figure, dataset: Dataset, x: np.ndarray, y: np.ndarray, **trace: Any
) -> None:
    shown = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    shown = shown[np.isfinite(x + y)[shown]]
    for r, name in enumerate(np.unique(dataset.y)):
        rows = shown[dataset.y[shown] == name]
        points = class_points(x[rows], y[rows], dataset.X.index[rows], r, name)
        figure.add_trace(points.update(**trace))


def distribution_figure(dataset: Dataset, variable: str, table: pd.DataFrame) -> go.Figure:
    """One variable by class, as `table` (from `rank_variables`) prepared it.

    Gaps and non-detects lie in a strip of their own, and lines join a subject's classes.
    """
    (values, axis), figure = _on_axis(dataset, variable, table), go.Figure()
    classes, codes = np.unique(dataset.y, return_inverse=True)
    x = codes + (np.arange(len(values)) * GOLDEN_RATIO % 1 - 0.5) * 0.44
    for r in range(len(classes)):
        if len(seen := values[(codes == r) & np.isfinite(values)]):
            marks = np.quantile(seen, [[0], [0.25], [0.5], [0.75], [1]])
            box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), marks, strict=True))
            figure.add_box(
                x=[r], **box, line_color=class_colour(r), opacity=0.45, width=0.6, hoverinfo="skip"
            )
    if table.attrs.get("is_paired") and not table.attrs["has_repeats"] and len(x) <= MOST_JOINED:
        subjects = subject_numbers(dataset.groups, len(x))
        order = np.lexsort((codes, subjects))
        breaks = np.flatnonzero(np.diff(subjects[order])) + 1
        ends = [np.insert(v[order], breaks, np.nan) for v in (x, values)]
        line = {"color": translucent(NEUTRAL, 0.5), "width": 1}
        figure.add_scatter(x=ends[0], y=ends[1], mode="lines", line=line, hoverinfo="skip")
    _add_points(figure, dataset, x, values)
    finish(figure, "Class", None, 400).update_layout(yaxis=axis, showlegend=False)
    if np.isnan(values).any():
        heights = np.where(np.isnan(values), np.arange(len(x)) % 5 / 4 - 0.5, np.nan)
        _add_points(figure, dataset, x, heights, yaxis="y2")
        word = "Missing" if table.attrs.get("kind", "none") == "none" else "Not<br>detected"
        strip = {"tickvals": [0], "ticktext": [word], "range": [-1, 1], "automargin": True}
        figure.update_layout(
            yaxis_domain=[0.17, 1],
            yaxis2=strip | {"domain": [0, 0.12], "zeroline": False, "showgrid": False},
            xaxis_anchor="y2",
        )
    return figure.update_xaxes(**name_axis(classes, 20))


def pair_figure(dataset: Dataset, first: str, second: str, table: pd.DataFrame) -> go.Figure:
    """Two variables against each other, as `table` prepared them, in the samples that have both."""
    (x, x_axis), (y, y_axis) = (_on_axis(dataset, name, table) for name in (first, second))
    figure = go.Figure()
    _add_points(figure, dataset, x, y)
    return finish(figure, height=400).update_layout(xaxis=x_axis, yaxis=y_axis)


def _add_strip(figure: go.Figure, title: str, of: np.ndarray, row: int, is_class: bool) -> None:
    """`of` holds each drawn sample's class or batch."""
    codes, names = pd.factorize(of, sort=is_class, use_na_sentinel=False)
    for r, name in enumerate(names):
        grey = 50 + 170 * r // max(len(names) - 1, 1)
        figure.add_bar(
            x=np.flatnonzero(codes == r),
            y=np.full((codes == r).sum(), 0.85),
            base=row,
            width=1,
            yaxis="y2",
            marker={"color": class_colour(r) if is_class else f"rgb({grey},{grey},{grey})"},
            marker_line_width=0,
            name=f"{literal(title, 20)} {literal(name, 30)}",
            showlegend=is_class or len(names) <= MOST_NAMED_BATCHES,
            hoverinfo="name",
        )


def heat_map_figure(dataset: Dataset, table: pd.DataFrame, batch: str | None = None) -> go.Figure:
    """The leading variables of `table` in each sample, in standard deviations from their means.

    Those that pass are drawn or, if none does, those at the top. A gap or non-detect is blank.

    Args:
        dataset: the data that `table` was computed from.
        table: from `rank_variables`.
        batch: a column of `dataset.samples`, to draw as a strip beside that of the classes.
    """
    leaders = (table[table["selected"]] if table["selected"].any() else table).iloc[:SHOWN]
    leaders = leaders.sort_values("higher_in", kind="stable")
    strips = [("Class", np.asarray(dataset.y))]
    strips += [(batch, dataset.samples[batch].to_numpy())] if batch is not None else []
    keys = [pd.factorize(of, sort=title == "Class")[0] for title, of in strips]
    rows = np.lexsort(keys[::-1])[evenly(len(dataset.y), MOST_SAMPLES)]
    Z = _drawn_values(dataset, leaders.index, table)
    Z = Z - column_means(Z)
    Z /= np.sqrt(column_means(Z**2)) + 1e-300
    samples = [literal(name) for name in dataset.X.index[rows]]
    figure = go.Figure(
        go.Heatmap(
            z=Z[rows].T.round(2),
            text=[
                [f"{text}<br>Sample {s}" for s in samples]
                for _, text in _names(leaders.index, table)
            ],
            hovertemplate="%{text}: %{z}<extra></extra>",
            hoverongaps=False,
            colorscale="RdBu_r",
            zmin=-2.5,
            zmax=2.5,
            colorbar={"title": {"text": "SDs from the mean", "side": "right"}, "thickness": 12},
        )
    )
    for row, (title, of) in enumerate(strips):
        _add_strip(figure, title, of[rows], row, is_class=row == 0)
    lines = max(len(leaders), 8) + len(strips) + 0.3
    finish(figure, "Samples, by class", None, int(100 + 16 * lines))
    titles = name_axis([title for title, _ in strips]) | {"tickvals": [0.4, 1.4][: len(strips)]}
    return figure.update_layout(
        barmode="overlay",
        xaxis={"showticklabels": False, "range": [-0.5, len(rows) - 0.5], "showgrid": False},
        yaxis=name_axis(leaders.index)
        | {"domain": [0, 1 - (len(strips) + 0.3) / lines], "autorange": "reversed"},
        yaxis2=titles | {"domain": [1 - len(strips) / lines, 1], "automargin": True},
    )
