"""The next study: a panel, what the variables add to a baseline, and how many samples it takes."""

import streamlit as st

from drawing import measures
from drawing.downloads import download
from drawing.parts import GUIDES, answer, bullets, chart, heading, how_to_read, literal, note, say
from drawing.tables import clickable, draw_table
from rpcore import figures
from rpcore.analysis.outputs import PANEL
from rpcore.evaluation.verdict import measures_note
from rpcore.panel.selection import Panel
from settings import panel_choices
from settings.navigation import next_step
from state import current
from state.waiting import of_analysis, required

HEIGHT = 330

analysis, source = current.analysis(), current.source()


def draw_panel(panel: Panel) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        figure = figures.panel_size_figure(panel).update_layout(height=HEIGHT)
        takes_size = clickable("sizes", lambda point: {"panel_size": round(point["x"])})
        chart(figure, "panel size", panel.curve, **takes_size)
    with right:
        chart(figures.panel_figure(panel).update_layout(height=HEIGHT), "panel", panel.table)
    with st.container(horizontal=True):
        panel_choices.panel(source, analysis, analysis.variables().index.tolist())
    measures.draw_measures(panel.evaluation)
    note(measures_note(panel.evaluation))
    draw_table(panel.table.head(len(panel.variables)).drop(columns="in the panel"), width="content")
    if written := of_analysis(
        "Writing the panel's model",
        lambda _: (PANEL.make(analysis, True), analysis.panel_formula()),
    ):
        if written[1]:
            heading("To work it out by hand")
            bullets(written[1].splitlines())
        download("Save the panel as a model", PANEL.file_name, written[0])
        note("It needs only these variables. Open it on the Predict or Validate page.")


def draw_added_value() -> None:
    heading("What the variables add")
    panel_choices.baseline(source, show=True)
    if not analysis.baseline:
        say("Choose what is known anyway, such as age and sex, to see whether the rest adds to it.")
    elif added := of_analysis(
        "Adding to the baseline", lambda job: analysis.added_value(progress=job.progress)
    ):
        say(added.answer)
        chart(figures.added_value_figure(added), "added value", added.roc)


def draw_learning_curve() -> None:
    heading("How many samples it takes")
    panel_choices.interval_width(source, show=True)
    if curve := of_analysis(
        "Learning from fewer samples", lambda job: analysis.learning_curve(progress=job.progress)
    ):
        say(curve.answer, curve.validation_answer(analysis.choices.interval_width))
        chart(figures.learning_curve_figure(curve), "learning curve", curve.table)


panel, sentence = required(current.panel())
answer(sentence)
if panel:
    draw_panel(panel)
for column, draw in zip(
    st.columns(2, gap="medium"), (draw_added_value, draw_learning_curve), strict=True
):
    with column:
        draw()
note(current.model_note())
how_to_read(GUIDES["panel"], literal(panel.methods_sentence() if panel else ""))
next_step("where are the mistakes?")
