"""The live experiments of Weihs and Kassner's study, from the tables of `rpcore.study.live`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.figures.style import (
    NEUTRAL,
    PALETTE,
    PERCENT,
    add_level,
    class_colour,
    class_marker,
    finish,
)
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.published import published_figures
from rpcore.study.selection import SELECTORS
from rpcore.study.trial import NO_SELECTOR

ERROR_AXIS = "Error on new rows (mean ± standard error)"
LEVELS = (
    ("prior", "Always the largest class (π1)", "dash"),
    ("bayes_error", "Lowest possible (Bayes risk)", "dot"),
)


def _standard_error(rows: pd.DataFrame, column: str) -> dict:
    return {"array": rows[f"{column}_sd"] / np.sqrt(rows["repeats"]), "thickness": 1, "width": 2}


def _add_errors(figure: go.Figure, table: pd.DataFrame, x: pd.Series, **options: object) -> None:
    """A trace for each classifier but the largest-class rule, which is drawn as a level."""
    # The newcomer, which is last in the table, takes the first colour.
    styles = [name for name in reversed(CLASSIFIERS) if name != "largest"]
    for name, rows in table[table["classifier"] != "largest"].groupby("classifier", sort=False):
        style = styles.index(name)
        missing = " (not applicable)" if rows["error"].isna().all() else ""
        figure.add_scatter(
            x=x[rows.index],
            y=rows["error"],
            error_y=_standard_error(rows, "error"),
            name=CLASSIFIERS[name].title + missing,
            marker={"color": class_colour(style), "symbol": class_marker(style), "size": 9},
            offsetgroup=name,
            hovertemplate="%{x}: %{y:.1%}<extra>%{fullData.name}</extra>",
            **options,
        )
    figure.update_yaxes(tickformat=PERCENT, rangemode="tozero")


def error_curves_figure(curves: pd.DataFrame) -> go.Figure:
    """Error against p for each classifier."""
    figure = go.Figure()
    curves = curves.sort_values("p", kind="stable")
    _add_errors(figure, curves, curves["p"], mode="lines+markers")
    once = curves.drop_duplicates("p")
    for column, title, dash in LEVELS:
        add_level(figure, title, once["p"].tolist(), once[column].tolist(), dash)
    figure.update_xaxes(type="log", tickvals=once["p"])
    return finish(figure, "Number of variables (p)", ERROR_AXIS, 400, 1).update_layout(margin_t=10)


def _situation(row: pd.Series) -> str:
    if row["selector"] != NO_SELECTOR:
        return f"{SELECTORS[row['selector']].title}<br>keeps {row['kept']}"
    if row["n_noise"]:
        return f"All {row['kept']},<br>with noise"
    return f"The {row['kept']},<br>no noise"


def noise_error_figure(noise: pd.DataFrame) -> go.Figure:
    """Each classifier's error without noise, with it, and after each selection."""
    figure = go.Figure()
    _add_errors(figure, noise, noise.apply(_situation, axis=1), mode="markers")
    for column, title, dash in LEVELS:  # shapes, as grouping would push traces aside
        line = {"color": NEUTRAL, "dash": dash, "width": 2}
        figure.add_hline(noise[column].iloc[0], line=line, opacity=1, name=title, showlegend=True)
    figure.update_layout(scattermode="group", scattergap=0.35)
    return finish(figure, "Variables given to the classifier", ERROR_AXIS, 420, 1)


def noise_selection_figure(noise: pd.DataFrame) -> go.Figure:
    """How many of the influential variables each selector keeps, beside chance."""
    table = noise[noise["selector"] != NO_SELECTOR].drop_duplicates(["selector", "kept"])
    once = table.drop_duplicates("kept")
    figure = go.Figure()
    figure.add_bar(
        x=once["kept"],
        y=once["kept"] * once["p"] / (once["p"] + once["n_noise"]),
        name="Chance",
        marker_color=NEUTRAL,
    )
    for name, rows in table.groupby("selector", sort=False):
        missing = " (not applicable)" if rows["found"].isna().all() else ""
        figure.add_bar(
            x=rows["kept"],
            y=rows["found"],
            error_y=_standard_error(rows, "found") | {"color": NEUTRAL, "thickness": 2},
            name=SELECTORS[name].title + missing,
            marker_color=PALETTE[list(reversed(SELECTORS)).index(name)],
        )
    case = table["case"].iloc[0]
    figure.add_bar(
        x=once["kept"],
        y=[published_figures(case).loc[(f"found_{kept}", ""), "paper"] for kept in once["kept"]],
        name=f"Their RELIEF, over all of Case {case}",
        marker={"color": PALETTE[list(reversed(SELECTORS)).index("relief")], "pattern_shape": "/"},
    )
    figure.update_traces(hovertemplate="%{y:.1f} of the %{x} kept<extra>%{fullData.name}</extra>")
    figure.update_xaxes(type="category")
    return finish(figure, "Variables kept", "Influential variables among them", height=400)
