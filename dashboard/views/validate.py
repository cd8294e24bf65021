"""Score the model on a second, labelled cohort, without refitting it."""

import streamlit as st

from drawing import applying
from drawing.opening import bad_verdict
from drawing.parts import GUIDES, answer, chart, heading, how_to_read, note, say
from drawing.tables import draw_table
from rpcore import figures
from rpcore.evaluation.verdict import measures_note
from rpcore.export.columns import titled
from rpcore.prediction.validation import Validation
from settings.navigation import next_step
from state import session
from state.waiting import failure
from uploading import project, uploads
from uploading.reading import Reading
from uploading.reading_controls import draw_unmatched, label_control, subject_control

SLOT = "cohort"


def draw_result(result: Validation, model_name: str) -> None:
    answer(result.answer)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        draw_table(result.table)
        note(
            measures_note(result),
            f"The label is '{result.label}'. Model: {model_name}.",
            result.working_point.describe(result.classes),
        )
    with right:
        chart(figures.confusion_figure(result.confusion), "cohort confusion", result.confusion)
    note(*result.notes)
    if result.replication_answer:
        heading("Do the effects repeat?")
        say(result.replication_answer)
        table = titled(result.replication)
        if len(result.paired_effects):
            chart(figures.replication_figure(result), "cohort effects", table)
        draw_table(table, height=290)


def role_controls(found: Reading) -> None:
    if found.table:
        label = result.label if result else None
        label_control(SLOT, found.table, label)
        subject_control(SLOT, found.table, label, None)


with st.container(gap="xsmall"):
    using = applying.in_use(with_list=True)
    bad_verdict(using.model if using else None)
    result = using and applying.validation(using)
    saved = project.saved_validations() if session.tab().shown else []
    if using and (result or saved):
        draw_result(result or saved[-1], using.name)
    elif using and uploads.draft_in(SLOT).table is None:
        answer("The real test is a second cohort: labelled samples that the model has never seen.")
        note(f"Model: {using.name}.")
    if session.tab().shown:
        project.warn_of_lost_cohorts([*saved, result] if result else saved)
applying.draw_zones("A second cohort, with its classes or a sample sheet", SLOT)
with st.container():
    applying.draw_reading(SLOT, role_controls, bool(failure(applying.SCORING)))
    if uploads.draft_in(SLOT).labels and (found := uploads.read_draft(SLOT)) and found.table:
        draw_unmatched(found.table)
    if using:
        applying.draw_card(using)
how_to_read(GUIDES["validate"])
if session.tab().shown:
    next_step("take the results away")
