"""Classify new samples, and take the results away."""

from typing import Any

import results
import streamlit as st
from rpcore.evaluation.findings import Findings
from rpcore.evaluation.prediction import predict_file, prediction_answer

import session
from parts import answer, bullets, download, how_to_read, literal, note
from rpcore.export.report import report_html
from rpcore.export.script import script
from rpcore.export.spreadsheets import csv_archive, csv_bytes, xlsx_bytes
from rpcore.storage.model_file import model_bytes, model_from_bytes
from waiting import finished, result_of

SHOWN_ROWS = 10_000

state = session.state()


def file_control(label: str, key: str) -> None:
    st.file_uploader(label, key=key, on_change=session.hold_upload, args=(key,))
    if (held := getattr(state, key)) and not session.control(key):
        note(f"Using {held.name}.")
        st.button(
            "Forget this file", key=f"forget {key}", on_click=session.hold_upload, args=(key,)
        )


def chosen_model() -> Any:
    if file := state.model_file:
        return result_of("Opening the model", file, lambda _: model_from_bytes(file.data))
    return results.final_model(*results.current())


def draw_predictions() -> None:
    if (model := chosen_model()) is None:
        return
    source = state.model_file.name if state.model_file else results.current()[0].dataset.name
    if (file := state.new_samples) is None:
        with answer_slot:
            answer(
                f"The model of {source} is ready for new samples with the same "
                f"{model.n_features_in_:,} variables."
            )
        return
    table = result_of("Classifying", (model, file), lambda _: predict_file(model, file))
    if table is not None:
        with answer_slot:
            answer(prediction_answer(table))
        note(f"The samples of {file.name}, by the model of {source}.")
        bullets(table.attrs["notes"])
        st.dataframe(table.head(SHOWN_ROWS).round(3), height=280, placeholder="")
        with st.container(horizontal=True):
            download("Predictions as CSV", "predictions.csv", lambda: csv_bytes(table))
            download(
                "Predictions for Excel",
                "predictions.xlsx",
                lambda: xlsx_bytes({"predictions": table}),
            )


def draw_downloads() -> None:
    problem, settings = results.current()
    st.markdown(f"#### Take away the results for {literal(problem.dataset.name)}")
    model = finished(results.FITTING, (problem, settings))
    evaluation = results.required(model and results.outcome(problem, settings)).evaluation
    twins = results.required(results.twins(problem, settings, settings.recipe or model.leader_))
    evaluation = finished(results.SHUFFLING, (problem, settings)) or evaluation
    tested, kept = (
        finished(results.TESTING, problem),
        finished(results.KEEPING, (problem, settings)),
    )
    findings = Findings(problem, settings, evaluation, model, twins.importances(), tested, kept)
    st.markdown(evaluation.verdict)
    with st.container(horizontal=True):
        download("Report", "report.html", lambda: report_html(findings), type="primary")
        download("Model file", "model.rpcore", lambda: model_bytes(model))
        download("Tables for Excel", "tables.xlsx", lambda: xlsx_bytes(findings.tables))
        download("Tables as CSV", "tables.zip", lambda: csv_archive(findings.tables))
        download("Python script", "reproduce.py", lambda: script(findings))
    if not tested:
        note("To have tested variables in the report, run the test on the Variables page first.")


answer_slot = st.container()
left, right = st.columns(2, gap="medium")
with left:
    file_control("New samples to classify", "new_samples")
with right:
    file_control("A saved model, in place of the current one", "model_file")
draw_predictions()
downloads_slot = st.container()
how_to_read(
    "Variables are matched by name, in any order, and extra columns are ignored. A **vote "
    "share** shows how united the ensemble is. It is not a probability, and the winning class "
    "need not have more than half; only Auto's shares are probabilities. The error holds for new "
    "samples that are measured like the old ones. A **model file** can hold your training data: "
    "share it as you would the data."
)
if not state.model_file:  # the sidebar's results say nothing about a saved model
    with downloads_slot:
        draw_downloads()
