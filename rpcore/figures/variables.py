"""Rankings of the variables, and the variables themselves by class."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.dataset import Dataset
from rpcore.data.kinds import evenly
from rpcore.data.resampling import subject_numbers
from rpcore.figures.style import (
    ACCENT,
    LINE_COLOURS,
    NEUTRAL,
    add_title,
    class_colour,
    class_points,
    class_title,
    finish,
    literal,
    name_axis,
    translucent,
)
from rpcore.preparation.normalising import Normaliser, log2_detected
from rpcore.variables.categories import level_counts
from rpcore.variables.measurements import zeros_as_gaps

SHOWN = 20
MOST_POINTS = 2000
MOST_JOINED = 200
MOST_LEVELS = 15
MOST_NAMED = 8  # points of a volcano: the names of more would cover each other
MOST_SLANTED = 6  # names of classes: more stand upright, or they would overlap
LIKE_UNITS = 30  # the most that intervals differ in width, for effects to share an axis
SKEWED = 10  # a maximum so many times the median calls for a log axis
VERDICTS = "Passes the test", "Does not pass"
OTHER = LINE_COLOURS[1]
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread points evenly


def _full_names(names: pd.Index, table: pd.DataFrame | None) -> list[str]:
    if table is None or "full_name" not in table:
        return [""] * len(names)
    known = table["full_name"].reindex(names).fillna("")
    return ["" if full == name else full for name, full in known.items()]


def hover_names(names: pd.Index, table: pd.DataFrame | None) -> list[list[Any]]:
    """Each variable's name as it is, and as text for hovering, with its full name if it has one."""
    return [
        [name, literal(name) + f"<br>{literal(full, 80)}" * bool(full)]
        for name, full in zip(names.tolist(), _full_names(names, table), strict=True)
    ]


def tick_names(names: pd.Index, table: pd.DataFrame | None) -> list[str]:
    """A full name follows the variable's own, which keeps the ticks distinct."""
    return [
        f"{name} {full}".strip()
        for name, full in zip(names, _full_names(names, table), strict=True)
    ]


def ranked_bars(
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
            customdata=hover_names(values.index[part], table),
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
    figure.update_yaxes(
        **name_axis(tick_names(values.index, table)), range=[len(values) - 0.4, -0.6]
    )
    return finish(figure, title, "Variable", 150 + 17 * max(len(values), 8)).update_layout(
        barmode="overlay", showlegend=True
    )


def ranking_figure(table: pd.DataFrame, relevant: Collection[str] = ()) -> go.Figure:
    """Bars for the leading scores of `rank_variables`, with a star on each `relevant` variable.

    A bar's `customdata` is as in `volcano_figure`.
    """
    leaders = table.iloc[:SHOWN]
    return ranked_bars(
        leaders["score"], leaders["selected"].to_numpy(), VERDICTS, relevant, "Score", table
    )


def _volcano_axis(tested: pd.DataFrame) -> tuple[pd.Series, str]:
    """The effect, or the AUC where the variables' units are too unlike to share an axis."""
    contrast, is_log2 = tested.attrs["contrast"], tested.attrs["is_log2"]
    sides = " against ".join(literal(c, 20) for c in contrast or ["highest class", "the rest"])
    narrow, wide = (tested["effect_high"] - tested["effect_low"]).quantile([0.02, 0.98])
    if is_log2 or (wide <= LIKE_UNITS * narrow and "class_shares" not in tested):
        return tested["effect"], f"{'log2 fold change' if is_log2 else 'Difference'}, {sides}"
    is_turned = (tested["effect"] < 0) & bool(contrast)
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
    is_named = len(shown) <= MOST_NAMED
    other_roles = " or ".join(shown["role"][passes & ~is_level].unique())
    by_level = "Passes by level" if other_roles else VERDICTS[0]
    for part, name, marker in (
        (~passes, VERDICTS[1], {"color": NEUTRAL, "size": 6, "opacity": 0.5}),
        (passes & is_level, by_level, {"color": ACCENT, "size": 8, "opacity": 0.8}),
        (passes & ~is_level, f"By {other_roles}", {"color": OTHER, "size": 9, "symbol": "diamond"}),
    ):
        if part.any():
            figure.add_scatter(
                x=x[part].tolist(),
                y=y[part].tolist(),
                mode="markers+text" if is_named else "markers",
                text=[literal(each, 16) for each in shown.index[part]] if is_named else None,
                textposition="top center",
                cliponaxis=False,
                name=name,
                marker=marker,
                customdata=hover_names(shown.index[part], shown),
                hovertemplate="%{customdata[1]}<br>%{x:.3g}<extra></extra>",
            )
    figure.update_xaxes(rangemode="normal" if title.startswith("AUC") else "tozero")
    figure.update_yaxes(rangemode="tozero").update_layout(showlegend=True)
    return finish(figure, title, "Evidence (−log10 raw p)", 400)


def drawn_values(dataset: Dataset, names: Collection[str], table: pd.DataFrame) -> np.ndarray:
    """(samples, names): log2 without the samples' levels where the table's kind says so.

    A category is its code.
    """
    kind, chosen = table.attrs.get("kind", "none"), dataset.X[list(names)]
    categories = categories_of(chosen)
    values = as_codes(chosen, categories).to_numpy(float)
    if kind == "none" and (values == 0).any():
        known = categories_of(dataset.X)
        whole = zeros_as_gaps(
            as_codes(dataset.X, known).to_numpy(float), ~dataset.X.columns.isin(list(known))
        )
        return whole[:, dataset.X.columns.get_indexer(chosen.columns)]
    if kind == "none":
        return values
    numbers = dataset.X.select_dtypes(exclude="category")
    normaliser = Normaliser(kind).fit(X := numbers.to_numpy(float))
    if kind == "spectra":
        logs = np.asarray(normaliser.transform(X))[:, numbers.columns.get_indexer(chosen.columns)]
    else:
        logs = log2_detected(values, kind) - normaliser.levels(X)[:, None]
    return np.where(chosen.columns.isin(list(categories)), values, logs)


def is_drawn_by_level(dataset: Dataset, variable: str, table: pd.DataFrame) -> bool:
    """Whether it is a category, or whole numbers that differ as one."""
    return dataset.X[variable].dtype == "category" or table["role"].get(variable) == "category"


def _on_axis(
    dataset: Dataset, variable: str, table: pd.DataFrame
) -> tuple[np.ndarray, dict[str, Any]]:
    """A variable's values, with NaN for a gap or non-detect, and the axis that suits them."""
    values, kind = drawn_values(dataset, [variable], table)[:, 0], table.attrs.get("kind", "none")
    title = literal(tick_names(pd.Index([variable]), table)[0], 32) + ", normalised" * (
        kind != "none"
    )
    if dtype := categories_of(dataset.X[[variable]]).get(variable):
        scatter = np.random.default_rng(dataset.X.columns.get_loc(variable)).random(len(values))
        return values + 0.6 * (scatter - 0.5), name_axis(dtype.categories, 20) | {"title": title}
    is_amount = kind in ("counts", "intensities")
    values = 2**values if is_amount else values
    seen = values[np.isfinite(values)]
    if not len(seen) or seen.min() <= 0 or not (is_amount or seen.max() > SKEWED * np.median(seen)):
        return values, {"type": "linear", "title": title}
    decades = np.log10(seen.max() / seen.min())
    ticks = None if decades < 0.7 else "D2" if decades < 2.5 else int(decades // 6) + 1
    notation = ".3~s" if seen.min() >= 1 else ".3~g"
    return values, {"type": "log", "title": title, "dtick": ticks, "tickformat": notation}


def _add_points(
    figure: go.Figure, dataset: Dataset, x: np.ndarray, y: np.ndarray, **trace: Any
) -> None:
    shown = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    shown = shown[np.isfinite(x + y)[shown]]
    for r, name in enumerate(np.unique(dataset.y)):
        rows = shown[dataset.y[shown] == name]
        points = class_points(x[rows], y[rows], dataset.X.index[rows], r, name)
        figure.add_trace(points.update(**trace))


def _shares_figure(dataset: Dataset, variable: str, table: pd.DataFrame) -> go.Figure:
    """The classes' shares at each level, or at the commonest levels where there are many."""
    dtype, figure = categories_of(dataset.X[[variable]]).get(variable), go.Figure()
    counts = level_counts(drawn_values(dataset, [variable], table)[:, 0], dataset.y, dtype)
    is_shown = counts.sum(axis=1).rank(method="first", ascending=False) <= MOST_LEVELS
    counts = counts[is_shown.to_numpy()]
    sizes = counts.sum(axis=1)
    for r, (name, count) in enumerate(counts.items()):
        figure.add_bar(
            x=(count / sizes).tolist(),
            orientation="h",
            name=class_title(name),
            marker_color=class_colour(r),
            customdata=[
                f"{literal(v)}: {c:,} of {n:,}"
                for v, c, n in zip(counts.index, count, sizes, strict=True)
            ],
            texttemplate="%{x:.0%}",
            textposition="inside",
            textangle=0,
            hovertemplate="%{customdata}",
        )
    title = "Share of the samples" + f" (the {MOST_LEVELS} commonest levels)" * (not is_shown.all())
    finish(figure, title, literal(tick_names(pd.Index([variable]), table)[0], 32), 400)
    figure.update_layout(barmode="stack", xaxis_tickformat=".0%", legend_traceorder="normal")
    ticks = name_axis([f"{level} ({size:,})" for level, size in sizes.items()])
    return figure.update_yaxes(**ticks, autorange="reversed")


def distribution_figure(dataset: Dataset, variable: str, table: pd.DataFrame) -> go.Figure:
    """One variable by class, as `table` (from `rank_variables`) prepared it.

    Gaps and non-detects lie in a strip of their own, and lines join a subject's classes. A
    category is drawn as the classes' shares at each level.
    """
    if is_drawn_by_level(dataset, variable, table):
        return _shares_figure(dataset, variable, table)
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
    axis["title"] = "Value" if table.attrs.get("kind", "none") == "none" else "Normalised value"
    finish(figure, "Class", None, 400).update_layout(yaxis=axis, showlegend=False)
    add_title(figure, tick_names(pd.Index([variable]), table)[0])
    if np.isnan(values).any():
        heights = np.where(np.isnan(values), np.arange(len(x)) % 5 / 4 - 0.5, np.nan)
        _add_points(figure, dataset, x, heights, yaxis="y2")
        word = "Not<br>detected" if table.attrs.get("is_log2") else "Missing"
        strip = {"tickvals": [0], "ticktext": [word], "range": [-1, 1], "automargin": True}
        figure.update_layout(
            yaxis_domain=[0.17, 1],
            yaxis2=strip | {"domain": [0, 0.12], "zeroline": False, "showgrid": False},
            xaxis_anchor="y2",
        )
    return figure.update_xaxes(
        **name_axis(classes, 20), tickangle=-90 if len(classes) > MOST_SLANTED else None
    )


def pair_figure(dataset: Dataset, first: str, second: str, table: pd.DataFrame) -> go.Figure:
    """Two variables against each other, as `table` prepared them, in the samples that have both."""
    (x, x_axis), (y, y_axis) = (_on_axis(dataset, name, table) for name in (first, second))
    figure = go.Figure()
    _add_points(figure, dataset, x, y)
    return finish(figure, height=400).update_layout(xaxis=x_axis, yaxis=y_axis)
