"""How a classifier did on the held-out rows: its confusion matrix and its ROC curve."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rpcore.evaluation.result import Evaluation
from rpcore.figures.style import add_level, class_colour, finish, literal, name_axis


def confusion_figure(counts: pd.DataFrame, height: int = 320) -> go.Figure:
    values = counts.to_numpy()
    heatmap = go.Heatmap(
        z=values / values.sum(axis=1, keepdims=True).clip(1e-9),
        zmin=0,
        zmax=1,
        text=[
            [f"{count:,.{int(len(values) < 6)}f}".removesuffix(".0") for count in row]
            for row in values
        ],
        texttemplate="%{text}",
        textfont={"size": int(np.clip(64 / len(values), 7, 16)), "color": "#222222"},
        colorscale=[[0, "#F1EEFA"], [1, "#AE99EA"]],
        showscale=False,
        hovertemplate="%{z:.0%} of the class<extra></extra>",
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap).update_xaxes(**name_axis(counts.columns, 16))
    figure.update_yaxes(**name_axis(counts.index, 16), autorange="reversed")
    return finish(figure, "Predicted class", "True class", height).update_layout(margin_t=10)


def roc_figure(evaluation: Evaluation) -> go.Figure:
    figure = go.Figure()
    for name, curve in evaluation.roc.groupby("class", sort=False):
        line = {"color": class_colour(list(evaluation.classes).index(name)), "width": 3}
        label = f"Detecting {literal(name, 30)}"
        figure.add_scatter(
            x=curve["false positive rate"],
            y=curve["sensitivity"],
            name=label,
            mode="lines",
            line=line,
        )
    add_level(figure, "Guessing", [0, 1], [0, 1])
    figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")
    return finish(figure, "False alarms (1 − specificity)", "Sensitivity", 320, legend_rows=1.4)
