"""The live experiments of Weihs and Kassner's study, from the tables of `rpcore.study.live`."""

from typing import Any

import numpy as np
import pandas as pd

from rpcore.figures.chart import BAYES_RISK, Chart
from rpcore.figures.style import NEUTRAL, class_colour
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.selection import NO_SELECTOR, SELECTORS

ERROR_AXIS = "Error on new rows (mean ± standard error)"
REFERENCES = ("prior", "Always the largest class (π1)", "dash"), ("bayes_error", BAYES_RISK, "dot")


def _standard_error(rows: pd.DataFrame, column: str) -> dict[str, Any]:
    return {"array": rows[f"{column}_sd"] / np.sqrt(rows["repeats"]), "thickness": 1, "width": 2}


def _titled(title: str, values: pd.Series) -> str:
    return f"{title} (not applicable)" if values.isna().all() else title


def _errors_chart(table: pd.DataFrame, x: pd.Series, mode: str) -> Chart:
    """Draw each classifier but the largest-class rule, which is one of the `REFERENCES`."""
    # The ensemble, which is last in the table, takes the first colour.
    chart, order = Chart(), [name for name in reversed(CLASSIFIERS) if name != "largest"]
    for name, rows in table[table["classifier"] != "largest"].groupby("classifier", sort=False):
        title = _titled(CLASSIFIERS[name].title, rows["error"])
        marks = {"mode": mode, "marker_size": 9, "error_y": _standard_error(rows, "error")}
        chart.add_class(x[rows.index], rows["error"], order.index(name), title, **marks)
    return chart.update_yaxes(rangemode="tozero")


def error_curves_figure(curves: pd.DataFrame) -> Chart:
    """Draw each classifier's error against p."""
    chart, once = _errors_chart(curves, curves["p"], "lines+markers"), curves.drop_duplicates("p")
    for column, title, dash in REFERENCES:
        chart.add_reference(once["p"], once[column], title, dash)
    chart.update_xaxes(type="log", tickvals=once["p"])
    return chart.finish("Number of variables (p)", ERROR_AXIS, 400, "y", legend_rows=1, margin_t=10)


def _situation(row: pd.Series) -> str:
    if row["selector"] != NO_SELECTOR:
        return f"{SELECTORS[row['selector']].title}<br>keeps {row['kept']}"
    return f"All {row['kept']},<br>{'with' if row['n_noise'] else 'without'} noise"


def noise_error_figure(noise: pd.DataFrame) -> Chart:
    """Draw each classifier's error without noise, with it, and after each selection."""
    chart = _errors_chart(noise, noise.apply(_situation, axis=1), "markers")
    chart.for_each_trace(lambda trace: trace.update(offsetgroup=trace.name))
    for column, title, dash in REFERENCES:  # as shapes, since grouping would push traces aside
        line = {"color": NEUTRAL, "dash": dash, "width": 2}
        chart.add_hline(noise[column].iloc[0], line=line, opacity=1, name=title, showlegend=True)
    chart.update_layout(scattermode="group", scattergap=0.35)
    return chart.finish("Variables given to the classifier", ERROR_AXIS, 420, "y", legend_rows=1)


def noise_selection_figure(noise: pd.DataFrame) -> Chart:
    """Draw how many of the influential variables each selector keeps, beside chance."""
    table = noise[noise["selector"] != NO_SELECTOR].drop_duplicates(["selector", "kept"])
    once = table.drop_duplicates("kept")
    chance = once["kept"] * once["p"] / (once["p"] + once["n_noise"])
    chart = Chart().add_bar(x=once["kept"], y=chance, name="Chance", marker_color=NEUTRAL)
    for name, rows in table.groupby("selector", sort=False):
        title = _titled(SELECTORS[name].title, rows["found"])
        bars = {"marker_color": class_colour(list(reversed(SELECTORS)).index(name))}
        ends = _standard_error(rows, "found") | {"color": NEUTRAL, "thickness": 2}
        chart.add_bar(x=rows["kept"], y=rows["found"], name=title, error_y=ends, **bars)
    chart.update_traces(hovertemplate="%{y:.1f} of the %{x} kept").update_xaxes(type="category")
    return chart.finish("Variables kept", "Influential variables among them", 400, barmode="group")
