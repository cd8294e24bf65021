"""What differs between the classes: the volcano plot, and the variables themselves by class."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.dataset import Dataset
from rpcore.data.kinds import evenly
from rpcore.data.resampling import subject_numbers
from rpcore.figures import style
from rpcore.figures.chart import Chart
from rpcore.figures.style import ACCENT, NEUTRAL, class_title, full_names, literal, name_axis
from rpcore.preparation.normalising import Normaliser, log2_detected
from rpcore.variables.categories import level_counts
from rpcore.variables.measurements import zeros_as_missing

SHOWN = 20  # variables of a heat map
MOST_POINTS = 2000
MOST_JOINED = 200  # samples, for lines to join those of one subject
MOST_SHARE_BARS = 15
MOST_LABELLED = 8  # points of a volcano: the names of more would cover each other
MOST_SLANTED = 6  # names of classes: more stand upright, or they would overlap
LIKE_UNITS = 30  # the most that intervals differ in width, for effects to share an axis
SKEWED = 10  # a maximum so many times the median calls for a log axis
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread points evenly


def _volcano_axis(tested: pd.DataFrame) -> tuple[pd.Series, str]:
    """Take the effect, or the AUC where the variables' units are too unlike to share an axis."""
    contrast, is_log2 = tested.attrs["contrast"], tested.attrs["is_log2"]
    sides = " against ".join(literal(c, 20) for c in contrast or ["highest class", "the rest"])
    narrow, wide = (tested["effect_high"] - tested["effect_low"]).quantile([0.02, 0.98])
    if is_log2 or (wide <= LIKE_UNITS * narrow and "class_shares" not in tested):
        name = "log2 fold change" if is_log2 else "Difference"
        return tested["effect"].fillna(0), f"{name}, {sides}"
    is_turned = (tested["effect"] < 0) & bool(contrast)
    return tested["auc"].mask(is_turned, 1 - tested["auc"]).fillna(0.5), f"AUC, {sides}"


def volcano_figure(table: pd.DataFrame) -> Chart:
    """Draw each tested variable's effect against its evidence, from a table of `rank_variables`.

    A point's `customdata` is [the variable's name as it is, the text for hovering]. Of a very long
    table, the leaders and an even sample of the others are drawn.
    """
    tested, chart = table[table["role"] != "untested"], Chart()
    others = evenly(max(len(tested) - MOST_POINTS, 0), MOST_POINTS) + MOST_POINTS
    shown = tested.iloc[np.r_[: min(len(tested), MOST_POINTS), others]]
    (x, title), y = _volcano_axis(shown), shown["score"] / np.log(10)
    passes, in_mean = shown["selected"], shown["role"] == "level"
    other_ways = " or ".join(shown["role"][passes & ~in_mean].unique())
    for part, name, colour, symbol, size in (
        (~passes, "Not shown to differ", NEUTRAL, "circle", 6),
        (passes & in_mean, "Differs on average" if other_ways else "Differs", ACCENT, "circle", 8),
        (passes & ~in_mean, f"Differs by {other_ways}", style.SECOND, "diamond", 9),
    ):
        names = shown.index[part]
        marks: dict[str, Any] = {"marker_symbol": symbol, "marker_size": size, "opacity": 0.85}
        marks["customdata"] = style.hover_names(names, shown)
        if len(shown) <= MOST_LABELLED:
            marks |= {"mode": "markers+text", "text": [literal(each, 16) for each in names]}
        if part.any():
            chart.add_points(x[part].tolist(), y[part].tolist(), name, colour, **marks)
    hover = "%{customdata[1]}<br>%{x:.3g}<extra></extra>"
    chart.update_traces(textposition="top center", hovertemplate=hover)
    chart.update_xaxes(rangemode="normal" if title.startswith("AUC") else "tozero")
    return chart.update_yaxes(rangemode="tozero").finish(title, "Evidence (−log10 raw p)", 400)


def drawn_values(dataset: Dataset, names: Collection[str], table: pd.DataFrame) -> np.ndarray:
    """Return these variables' columns as they were tested: normalised, and perhaps in log2.

    A category is given by its codes, and a missing or undetected value by NaN.
    """
    covariates = [name for name in table.attrs.get("covariates", ()) if name not in table.index]
    frame = dataset.X.drop(columns=covariates, errors="ignore")
    kind, categories = table.attrs.get("kind", "none"), categories_of(frame)
    X, is_number = as_codes(frame, categories).to_numpy(float), ~frame.columns.isin([*categories])
    columns = frame.columns.get_indexer(list(names))
    if kind == "none":
        return zeros_as_missing(X, is_number)[:, columns]
    normaliser = Normaliser(kind, np.flatnonzero(~is_number).tolist()).fit(X)
    if kind == "spectra":
        return np.asarray(normaliser.transform(X))[:, columns]
    logs = log2_detected(X[:, columns], kind) - normaliser.size_factors(X)[:, None]
    return np.where(is_number[columns], logs, X[:, columns])


def is_drawn_as_category(dataset: Dataset, variable: str, table: pd.DataFrame) -> bool:
    """Tell whether it is a category, or whole numbers that were tested as one."""
    return dataset.X[variable].dtype == "category" or table["role"].get(variable) == "category"


def _on_axis(dataset: Dataset, variable: str, table: pd.DataFrame) -> tuple[np.ndarray, dict]:
    """Return a variable's values, with NaN where it has none, and the axis that suits them."""
    values, kind = drawn_values(dataset, [variable], table)[:, 0], table.attrs.get("kind", "none")
    title = literal(full_names([variable], table)[0], 32)
    if dtype := categories_of(dataset.X[[variable]]).get(variable):
        jitter = np.random.default_rng(dataset.X.columns.get_loc(variable)).random(len(values))
        return values + 0.6 * (jitter - 0.5), name_axis(dtype.categories, 20) | {"title": title}
    title += "" if kind == "none" else ", normalised"
    is_amount = kind in ("counts", "intensities")
    values = 2**values if is_amount else values
    seen = values[np.isfinite(values)]
    if not len(seen) or seen.min() <= 0 or not (is_amount or seen.max() > SKEWED * np.median(seen)):
        return values, {"type": "linear", "title": title}
    decades = np.log10(seen.max() / seen.min())
    ticks = None if decades < 0.7 else "D2" if decades < 2.5 else int(decades // 6) + 1
    notation = ".3~s" if seen.min() >= 1 else ".3~g"
    return values, {"type": "log", "title": title, "dtick": ticks, "tickformat": notation}


def _add_classes(chart: Chart, dataset: Dataset, x: Any, y: Any, **trace: Any) -> Chart:
    """Draw the samples that have both values, or a random part of very many."""
    shown = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    shown = shown[np.isfinite(x + y)[shown]]
    for r, name in enumerate(np.unique(dataset.y)):
        rows = shown[dataset.y[shown] == name]
        trace |= {"text": [*map(literal, dataset.X.index[rows])], "hovertemplate": "Sample %{text}"}
        chart.add_class(x[rows], y[rows], r, class_title(name), **trace)
    return chart


def _shares_figure(dataset: Dataset, variable: str, table: pd.DataFrame) -> Chart:
    """Draw the classes' shares at each level of a category, or at its commonest levels."""
    dtype, chart = categories_of(dataset.X[[variable]]).get(variable), Chart()
    counts = level_counts(drawn_values(dataset, [variable], table)[:, 0], dataset.y, dtype)
    is_shown = counts.sum(axis=1).rank(method="first", ascending=False) <= MOST_SHARE_BARS
    counts = counts[is_shown.to_numpy()]
    sizes = counts.sum(axis=1)
    for r, (name, count) in enumerate(counts.items()):
        bars = {"marker_color": style.class_colour(r), "legendgroup": str(r), "customdata": count}
        chart.add_bar(x=(count / sizes).tolist(), orientation="h", name=class_title(name), **bars)
    labels = {"texttemplate": "%{x:.0%}", "textposition": "inside", "textangle": 0}
    chart.update_traces(labels, hovertemplate="%{customdata:,} samples")
    chart.name_rows([f"{level} ({size:,})" for level, size in sizes.items()])
    which = "" if is_shown.all() else f" (the {MOST_SHARE_BARS} commonest levels)"
    title = literal(full_names([variable], table)[0], 32)
    return chart.finish(f"Share of the samples{which}", title, 400, "x", barmode="stack")


def distribution_figure(dataset: Dataset, variable: str, table: pd.DataFrame) -> Chart:
    """Draw one variable by class, as it was tested for `table` (from `rank_variables`).

    Missing and undetected values lie in a strip of their own, and lines join a subject's paired
    samples. A category, or a column of 0 and 1, is drawn as the classes' shares at each level.
    """
    is_as_read = table.attrs.get("kind", "none") == "none"
    is_yes_or_no = dataset.X[variable].dropna().isin([0, 1]).all()
    if is_drawn_as_category(dataset, variable, table) or (is_yes_or_no and is_as_read):
        return _shares_figure(dataset, variable, table)
    (values, axis), chart = _on_axis(dataset, variable, table), Chart()
    classes, codes = np.unique(dataset.y, return_inverse=True)
    x = codes + (np.arange(len(values)) * GOLDEN_RATIO % 1 - 0.5) * 0.44
    if table.attrs.get("is_paired") and not table.attrs["has_repeats"] and len(x) <= MOST_JOINED:
        subjects = subject_numbers(dataset.groups, len(x))
        order = np.lexsort((codes, subjects))
        breaks = np.flatnonzero(np.diff(subjects[order])) + 1
        across, up = (np.insert(each[order], breaks, np.nan) for each in (x, values))
        chart.add_line(across, up, None, NEUTRAL, line_width=1, opacity=0.5)
    _add_classes(chart.update_traces(hoverinfo="skip"), dataset, x, values)
    # The boxes are hollow and in front, since many points would hide them.
    outline = {"line_color": NEUTRAL, "fillcolor": "rgba(0,0,0,0)", "width": 0.6, "zorder": 1}
    for r, seen in pd.Series(values).dropna().groupby(pd.Series(codes)):
        marks = np.quantile(seen, [[0], [0.25], [0.5], [0.75], [1]])
        box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), marks, strict=True))
        chart.add_box(x=[r], **box, **outline, hoverinfo="skip")
    if np.isnan(values).any():
        heights = np.where(np.isnan(values), np.arange(len(x)) % 5 / 4 - 0.5, np.nan)
        _add_classes(chart, dataset, x, heights, yaxis="y2")
        word = "Not<br>detected" if table.attrs.get("is_log2") else "Missing"
        strip = name_axis([""]) | {"ticktext": [word], "range": [-1, 1], "domain": [0, 0.12]}
        chart.update_layout(yaxis_domain=[0.17, 1], yaxis2=strip, xaxis_anchor="y2")
    axis["title"] = "Value" if is_as_read else "Normalised value"
    chart.update_xaxes(
        name_axis(classes, 20), tickangle=-90 if len(classes) > MOST_SLANTED else None
    )
    chart.update_layout(title={"x": 0.5, "xanchor": "center", "font_size": 15}, yaxis=axis)
    title = literal(full_names([variable], table)[0], 40)
    return chart.finish("Class", height=400, title_text=title, showlegend=False, margin_t=50)


def pair_figure(dataset: Dataset, first: str, second: str, table: pd.DataFrame) -> Chart:
    """Draw two variables against each other, as they were tested for `table`."""
    (x, x_axis), (y, y_axis) = (_on_axis(dataset, name, table) for name in (first, second))
    return _add_classes(Chart(), dataset, x, y).finish(height=400, xaxis=x_axis, yaxis=y_axis)
