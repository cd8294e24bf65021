"""A few named variables that classify by themselves."""

import streamlit as st

import current
import measures
from downloads import download
from navigation import next_step
from parts import answer, chart, how_to_read, note
from rpcore import figures
from rpcore.evaluation.verdict import measures_note
from rpcore.storage.model_file import model_bytes
from tables import draw_table
from waiting import of_analysis, required

analysis = current.analysis()
panel, sentence = required(current.panel())
answer(sentence)
if panel:
    left, right = st.columns(2, gap="medium")
    with left:
        chart(figures.panel_figure(panel).update_layout(height=400), "panel", panel.table)
    with right:
        chart(figures.panel_size_figure(panel).update_layout(height=400), "panel size", panel.curve)
    measures.draw_measures(panel.evaluation)
    note(measures_note(panel.evaluation), "Model: the panel's own discriminant.")
    draw_table(panel.table.head(len(panel.variables)).drop(columns="in the panel"), width="content")
    if file := of_analysis(
        "Writing the panel's model", lambda _: model_bytes(analysis.panel_model())
    ):
        download("Save the panel as a model", "panel.rpcore", file)
        note("It needs only these variables. Open it on the Predict or Validate page.")
how_to_read(
    "Each fold chooses its own variables, and their number, without its held-out samples, so the "
    "panel's error pays for the choice. The bars show how often a variable is chosen: a low one "
    "could be swapped for another. The curve is the error at each fixed size. Picking its lowest "
    "point yourself would flatter the error."
)
next_step("where are the mistakes?")
