"""The parts of the Variables page on what adds: bands, shapes, the test's table and groups."""

from typing import Any

import pandas as pd
import streamlit as st

from drawing.parts import chart, heading, note, say
from drawing.tables import draw_table
from rpcore import figures
from rpcore.export.columns import titled
from rpcore.export.findings import leading_groups
from rpcore.importance.grouping import annotations
from rpcore.importance.sentences import EFFECTS_NOTE, groups_answer
from settings import controls
from state import address, current
from state.waiting import of_analysis


def importance(**options: Any) -> pd.DataFrame | None:
    """The test of what adds, once it is finished."""
    test = current.analysis().importance
    return of_analysis("Testing what adds", lambda job: test(progress=job.progress), **options)


def draw_shapes(importance: pd.DataFrame, variable: str) -> None:
    """The chosen variable's curve comes first."""
    curves = current.analysis().effects()
    shown = curves[
        importance["adds"][curves["variable"]].to_numpy() | (curves["variable"] == variable)
    ]
    if len(shown):
        heading("How the prediction moves with each variable")
        shown = shown.sort_values("variable", key=lambda names: names != variable, kind="stable")
        chart(figures.effects_figure(shown), "effect curves", shown.set_index("variable"))
        note(EFFECTS_NOTE)
    with st.expander("The test of what adds, in numbers"):
        draw_table(titled(leading_groups(importance)))
        note("A variable is tested only if it was among the leaders in some training fold.")


def draw_groups() -> None:
    analysis = current.analysis()
    columns = annotations(analysis.data)
    if not columns and not address.is_own():  # results for built-in data are shared, so no upload
        return
    heading("Groups of variables")
    file = address.is_own() and st.file_uploader("Pathways or other sets, as a GMT file", width=500)
    groups: bytes | str | None = file.getvalue() if file else None
    if not file and columns:
        titles = dict(enumerate(columns, 1))
        groups = titles[controls.select("Group them by", titles, "annotation", width=300)]
    if groups is None:
        return
    table = of_analysis(
        "Testing the groups", lambda job: analysis.importance(groups, progress=job.progress), groups
    )
    if table is not None:
        say(groups_answer(table))
        chart(figures.groups_figure(table), "groups", titled(table))
